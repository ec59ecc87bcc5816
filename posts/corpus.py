"""Public posts, as the ontology builder reads them."""

from collections.abc import Collection, Iterator

from posts.engine.markup import plain_text
from posts.models import Post


class PublicPosts:
    def texts(self, limit: int) -> Iterator[tuple[int, str, str]]:
        rows = Post.objects.listed().values_list("pk", "title", "summary", "html", "transcript")[:limit]
        for pk, title, summary, html, transcript in rows.iterator(200):
            unwrapped = html.replace("\n", " ")  # The builder ends a sentence at a line break.
            yield pk, title, "\n".join((summary, plain_text(unwrapped), transcript))

    def links(self, ids: Collection[int]) -> dict[int, tuple[str, str]]:
        posts = Post.objects.public().filter(pk__in=ids).only("title", "slug", "kind")
        return {post.pk: (str(post), post.get_absolute_url()) for post in posts}

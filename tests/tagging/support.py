from posts.models import Post
from posts.models.post import new_uid
from posts.saving import prepare, save_post
from tagging.assignments import TagChoices
from tests.support.jobs import run_jobs


def tags(post):
    """Each tag's name, with a question mark while no person has confirmed it."""
    return {a.tag.name + ("" if a.is_confirmed else "?") for a in post.assignments.select_related("tag")}


def suggested(post):
    return set(post.suggestions.values_list("concept__name", flat=True))


def edit(post, choices=None, *, run=True, **fields):
    post = Post.objects.get(pk=post.pk)
    for name, value in fields.items():
        setattr(post, name, value)
    save_post(post, post.author, TagChoices(**choices or {}))
    if run:
        run_jobs("tagging.tag")
    post.refresh_from_db()
    return post


HABITS = {
    "Coffee": ["arabica", "beans", "grind", "crema", "roast", "barista"],
    "Beach": ["sand", "waves", "sunburn", "snorkel", "tide", "parasol"],
    "Temple": ["monks", "incense", "stupa", "chanting", "alms", "shrine"],
}


def teach(make_post, each=4):
    """Tagged posts that never name their tag."""
    return [
        make_post(f"{words[n % 6]} {n}", " ".join(words[n % 3 :] + words[: n % 2]), tags=[tag])
        for n in range(each)
        for tag, words in HABITS.items()
    ]


def import_posts(*titles, **fields):
    """Posts as an importer leaves them: never seen by the tagging job."""
    posts = [Post(title=title, slug=new_uid(), status="published", **fields) for title in titles]
    for post in posts:
        prepare(post)
    return Post.objects.bulk_create(posts)

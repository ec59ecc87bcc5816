"""`python -m pages_wagtail.fill POSTS.jsonl` makes the site. Its home page is the index of posts."""

import json
import sys
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command
from django.db import connection, transaction


def add_posts(posts: list[dict[str, Any]]) -> None:
    from pages_wagtail.models import Author, BlogIndexPage, BlogPage, BlogPageTag, BlogTagIndexPage
    from taggit.models import Tag
    from wagtail.models import Page, Site

    index = Page.get_first_root_node().add_child(instance=BlogIndexPage(title="Blog", slug="blog"))
    Site.objects.update(root_page=index)
    index.add_child(instance=BlogTagIndexPage(title="Tags", slug="tags"))
    authors = {name: Author.objects.create(name=name) for name in {post["author"] for post in posts}}
    tags = {name: Tag.objects.create(name=name) for name in {name for post in posts for name in post["tags"]}}
    for position, post in enumerate(posts, start=2):
        page = BlogPage(title=post["title"], slug=post["slug"], date=post["date"])
        page.live, page.intro = post["status"] == "published", post["text"][:220]
        page.body = "".join(f"<p>{paragraph}</p>" for paragraph in post["text"].split("\n\n"))
        # What `add_child` would set, without its queries for each page.
        page.depth, page.locale_id = index.depth + 1, index.locale_id
        page.path = Page._get_path(index.path, page.depth, position)
        page.set_url_path(index)
        page.save_base()
        BlogPage.authors.through.objects.create(blogpage=page, author=authors[post["author"]])
        BlogPageTag.objects.bulk_create(BlogPageTag(content_object=page, tag=tags[name]) for name in post["tags"])
    Page.objects.filter(pk=index.pk).update(numchild=len(posts) + 1)


def main() -> None:
    django.setup()
    from wagtail.signal_handlers import disable_reference_index_auto_update

    call_command("makemigrations", "pages_wagtail", verbosity=0)
    call_command("migrate", verbosity=0)
    with Path(sys.argv[1]).open() as lines, transaction.atomic(), disable_reference_index_auto_update():
        add_posts([json.loads(line) for line in lines])
    connection.cursor().execute("ANALYZE")


if __name__ == "__main__":
    main()

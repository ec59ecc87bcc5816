"""Small exports, built in the shapes that WordPress and Ghost write."""

import io
import json

from PIL import Image

from blogsite.transfer.engine.records import Entry
from blogsite.transfer.engine.sources import find_source


def element(name, value):
    return f"<{name}><![CDATA[{value}]]></{name}>"


def item(post_id=1, title="Rice", content="Boil it.", inner="", link=None, **wp):
    wp = {"post_name": f"post-{post_id}", "status": "publish", "post_type": "post"} | wp
    wp = {"post_id": post_id, "post_date": "2020-05-01 17:00:00", "post_date_gmt": "2020-05-01 10:00:00"} | wp
    return (
        f"<item>{element('title', title)}<link>{link or f'https://old.example/2020/05/post-{post_id}/'}</link>"
        f"<guid>https://old.example/?p=1</guid><dc:creator>cook</dc:creator>{element('content:encoded', content)}"
        f"{''.join(element(f'wp:{name}', value) for name, value in wp.items())}{inner}</item>\n"
    )


def comment(comment_id, content, **wp):
    wp = {"id": comment_id, "content": content, "author": "Reader", "approved": 1, "parent": 0} | wp
    return f"<wp:comment>{''.join(element(f'wp:comment_{name}', value) for name, value in wp.items())}</wp:comment>"


def category(slug, name, parent=""):
    names = {"category_nicename": slug, "cat_name": name, "category_parent": parent}
    return f"<wp:category>{''.join(element(f'wp:{key}', value) for key, value in names.items())}</wp:category>"


def filed(slug, name="", taxonomy="category"):
    return f'<category domain="{taxonomy}" nicename="{slug}">{name or slug}</category>'


def meta(key, value):
    return f"<wp:postmeta>{element('wp:meta_key', key)}{element('wp:meta_value', value)}</wp:postmeta>"


def wxr(folder, *parts):
    path = folder / "blog.xml"
    path.write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n<rss xmlns:wp="http://wordpress.org/export/1.2/" '
        'xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/">\n'
        "<channel><wp:wxr_version>1.2</wp:wxr_version><wp:base_blog_url>https://old.example</wp:base_blog_url>"
        "<wp:author><wp:author_login>cook</wp:author_login><wp:author_email>cook@old.example</wp:author_email>"
        "<wp:author_display_name>The Cook</wp:author_display_name></wp:author>\n"
        f"{''.join(parts)}</channel></rss>"
    )
    return path


def ghost(folder, *posts, **tables):
    base = {"title": "Rice", "status": "published", "published_at": "2023-01-02T03:04:05.000Z"}
    rows = [base | {"id": str(number), "slug": f"post-{number}"} | post for number, post in enumerate(posts, 1)]
    path = folder / "ghost.json"
    path.write_text(
        json.dumps({"db": [{"meta": {"exported_on": 1, "version": "5.80"}, "data": {"posts": rows} | tables}]})
    )
    return path


def jsonl(folder, *records, name="posts.jsonl"):
    path = folder / name
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def tree(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def entries(path):
    return [found for found in find_source(path).items() if isinstance(found, Entry)]


def get_notes(report):
    return {note["reason"]: note["places"] for note in report.notes}


def build_page(title, settings="", text="Text"):
    return f"---\ntitle: {title}\n{settings}\n---\n{text}"


def picture(size=(800, 400)):
    stream = io.BytesIO()
    Image.linear_gradient("L").resize(size).save(stream, "JPEG")
    return stream.getvalue()

"""The report names everything that an import leaves out."""

import pytest

from blogsite.transfer.importing import import_posts
from posts.models import Post
from tests.transfer.samples import build_page, element, filed, get_notes, ghost, item, jsonl, meta, picture, tree, wxr
from tests.transfer.test_importing import command

pytestmark = pytest.mark.django_db
CO_AUTHORS = "Co-authors were left out, as a post has one author"


def test_a_jekyll_site(tmp_path):
    text = '{% include poll.html id=3 %} {{ site.posts }} <script src="/a.js"></script> [Menu](/menu.pdf)'
    settings = "author: [One, Two]\nsubtitle: Steamed\nlayout: post\nimage: {path: /pot.jpg, credit: Three}"
    files = {
        "_config.yml": "header_pages: [about.md]\ndisqus: {shortname: a}",
        "_posts/2020-05-01-a.md": build_page("Rice", settings, text),
        "_data/comments/a/1.yml": "message: Good",
        "_data/comments/a/2.yml": "message: Bad",
        "_data/team.yml": "[]",
        "_recipes/a.md": "Soup",
        "_redirects": "/a /b",
        "pot.jpg": picture(),
        "assets/lid.jpg": picture(),
    }
    place = "_posts/2020-05-01-a.md (Rice)"
    assert get_notes(import_posts(tree(tmp_path, files), dry_run=True)) == {
        CO_AUTHORS: [f"{place}: Two"],
        "Front matter keys were left out": [f"{place}: subtitle, image.credit"],
        "Template tags were left out, and any text inside them kept": [f"{place}: include poll.html"],
        "Template variables were kept as text": [f"{place}: site.posts"],
        "A script was left out": [place],
        "A file is not among the media, so its address is unchanged": [f"{place}: /menu.pdf"],
        "Skipped: comments in data files": ["_data/comments (2 files)"],
        "Skipped: data file": ["_data/team.yml"],
        "Skipped: collection that is neither posts nor pages": ["_recipes (1 file)"],
        "Skipped: redirect rules of the old web server": ["_redirects"],
        "Skipped: menu": ["“header_pages” in the site's settings"],
        "Skipped: comments that another service holds": ["“disqus” in the site's settings"],
        "Skipped: media file that no post uses": ["assets/lid.jpg"],
    }


def test_a_hugo_site(tmp_path):
    files = {
        "hugo.toml": "[languages.en]\n[languages.de]\n[[menus.main]]\nname = 'Home'",
        "content/posts/rice/index.md": build_page("Rice", "date: 2020-05-01"),
        "content/posts/rice/index.de.md": build_page("Reis", "date: 2020-05-01"),
        "content/posts/plot.Rmd": "Plot",
        "data/comments/a.json": "{}",
    }
    assert list(get_notes(import_posts(tree(tmp_path, files))).values()) == [
        ["posts/rice/index.de.md (Reis)"],
        ["posts/plot.Rmd"],
        ["data/comments (1 file)"],
        ["“menus” in the site's settings"],
    ]
    assert dict(Post.objects.values_list("title", "slug")) == {"Rice": "rice", "Reis": "rice-2"}


def test_a_missing_source_directory(tmp_path):
    report = import_posts(tree(tmp_path, {"_config.yml": "source: build", "src/_posts/2020-05-01-a.md": "Rice"}))
    assert (report.notes[0]["places"], "correct that setting" in report.notes[0]["reason"]) == (["build"], True)


def test_a_wordpress_export(tmp_path):
    inner = filed("cap-cook", "cook", "author") + filed("cap-two", "Two", "author") + filed("th", "Thai", "language")
    inner += meta("serves", 4) + meta("_seo_title", "Rice!") + meta("_edit_last", 1)
    menu = f"<wp:term>{element('wp:term_taxonomy', 'nav_menu')}{element('wp:term_name', 'Top')}</wp:term>"
    content = '[poll id=3] [recent-posts] <!-- wp:search /--> <iframe src="https://maps.example/a"></iframe>'
    path = wxr(tmp_path, menu, item(content=content, inner=inner), item(2, "Pot", post_type="product"))
    place = "blog.xml, line 4 (Rice)"
    assert get_notes(import_posts(path, dry_run=True)) == {
        CO_AUTHORS: [f"{place}: Two"],
        "Custom fields were left out": [f"{place}: serves"],
        "Fields of plug-ins and themes were left out": [f"{place}: _seo_title"],
        "Terms of other taxonomies were left out": [f"{place}: language: Thai"],
        "Blocks that WordPress fills in by itself were left out": [f"{place}: search"],
        "The shortcode [poll] was kept as text": [place],
        "The shortcode [recent-posts] was kept as text": [place],
        "An embedded frame is not a YouTube, Vimeo or PeerTube player, so it is now a link": [place],
        "Skipped: menu": ["Top"],
        "Skipped: item of the type “product”": ["blog.xml, line 5 (Pot)"],
    }


def test_a_ghost_backup(tmp_path):
    post = {"authors": [{"name": "One"}, {"name": "Two"}], "canonical_url": "https://a.example/"}
    tables = {"members": [{}, {}], "settings": [{"key": "navigation", "value": '[{"url": "/"}]'}], "products": []}
    ghost(tree(tmp_path, {"members.csv": "email"}), post, users=[{"name": "One", "bio": "Cooks"}], **tables)
    assert get_notes(import_posts(tmp_path, dry_run=True)) == {
        CO_AUTHORS: ["ghost.json, post 1 (Rice): Two"],
        "Fields were left out": ["ghost.json, post 1 (Rice): canonical_url"],
        "Skipped: table other than posts, tags and authors": ["members (2 rows)"],
        "Skipped: menu": ["“navigation” in the site's settings"],
        "Skipped: details of an author or a tag": ["One: bio"],
        "Skipped: file beside the export": ["members.csv"],
    }


def test_the_command_names_every_key_however_many_places_it_shows(tmp_path):
    records = [{"id": index, "date": "2020-05-01", "mood": "calm"} for index in range(1002)]
    path = jsonl(tmp_path, *records, {"id": "z", "date": "2020-05-01", "weather": "wet", "authors": ["One", "Two"]})
    output = command(path, "--dry-run")
    assert "and 1,000 more\n  In all: mood (1,002), weather (1)" in output and "line 1003: Two" in output
    assert command(path, "--dry-run", "-v", "2").count(": mood\n") == 1002

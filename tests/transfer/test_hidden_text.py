import json

import pytest

from blogsite.transfer.engine.records import HIDDEN_TEXT
from blogsite.transfer.importing import import_posts
from posts.models import Post
from tests.transfer.samples import build_page, comment, entries, get_notes, ghost, item, jsonl, tree, wxr

HTML = '<p>Doors open at nine.</p>\n<div style="display:none">The safe word is quince.</div>'
POST = "_posts/2020-05-01-a.md"
SOURCES = {
    "wordpress": lambda directory: wxr(directory, item(content=HTML, inner=comment(1, HTML))),
    "ghost": lambda directory: ghost(directory, {"html": HTML}),
    "lexical": lambda directory: ghost(
        directory, {"lexical": json.dumps({"root": {"children": [{"type": "html", "html": HTML}]}})}
    ),
    "markdown": lambda directory: tree(directory, {POST: build_page("Rice", text=HTML)}),
    "jsonl": lambda directory: jsonl(directory, {"id": 1, "title": "Rice", "text": HTML}),
}


@pytest.mark.django_db
@pytest.mark.parametrize("source", SOURCES)
def test_hidden_text_is_reported_and_kept_only_in_a_revision(tmp_path, client, source):
    report = import_posts(SOURCES[source](tmp_path))
    post = Post.objects.public().get()
    for url in (post.get_absolute_url(), "/", "/feed/", f"/api/v1/posts/{post.pk}/"):
        page = client.get(url).text
        assert "Doors open" in page and "quince" not in page
    assert ["quince" in revision.text for revision in post.revisions.order_by("pk")] == [True, False]
    assert "(Rice)" in get_notes(report)[HIDDEN_TEXT.capitalize()][0]


@pytest.mark.parametrize("source", ["wordpress", "ghost", "markdown"])
def test_the_sites_own_stylesheet_hides_text(tmp_path, source):
    css = "nav .a, .b, .entry-content .staff { display: none } @media (min-width: 9em) { .b { display: block } }"
    text = '<p class="a">One</p><p class="b">Two</p><p class="staff">Secret</p>'
    if source == "wordpress":
        path = wxr(tmp_path, item(content=text), item(2, content=css, post_type="custom_css"))
    elif source == "ghost":
        path = ghost(
            tmp_path, {"html": text}, settings=[{"key": "codeinjection_head", "value": f"<style>{css}</style>"}]
        )
    else:
        path = tree(tmp_path, {POST: build_page("Rice", text=text), "assets/main.scss": f"---\n---\n@use 'a';\n{css}"})
    (entry,) = entries(path)
    assert [word in entry.text for word in ("One", "Two", "Secret")] == [True, True, False]


@pytest.mark.parametrize("source", ["wordpress", "markdown"])
@pytest.mark.parametrize(
    ("markup", "is_shown"),
    [
        ('<div style="max-height: 0; overflow-y: hidden">Word</div>', False),
        ('<p style="clip-path: inset(100%)">Word</p>', False),
        ('<p style="position: absolute; clip: rect(0, 0, 0, 0)">Word</p>', False),
        ('<p style="transform: scaleY(0)">Word</p>', False),
        ('<p style="color: #FFF; background-color: white">Word</p>', False),
        ('<p style="color: rgba(0, 0, 0, 0)">Word</p>', False),
        ("<style>aside { display: none }</style><aside>Word</aside>", False),
        ('<style>[data-role="staff"] { display: none }</style><p data-role="staff">Word</p>', False),
        ("<noembed>Word</noembed>", False),
        ("<datalist><option>Word</option></datalist>", False),
        ('<p style="transform: scale(0.5); color: rgb(9, 9, 0); background: #000">Word</p>', True),
        ('<p style="color: inherit; background: inherit">Word</p>', True),
        ('<p style="color: transparent; background-clip: text">Word</p>', True),
        ("<style>nav p, [data-role=staff] { display: none }</style><p data-role=all>Word</p>", True),
    ],
    ids=range(14),
)
def test_text_is_imported_only_if_a_browser_shows_it(tmp_path, source, markup, is_shown):
    text = f"Open\n\n{markup}"
    files = {POST: build_page("Rice", text=text)}
    (entry,) = entries(wxr(tmp_path, item(content=text)) if source == "wordpress" else tree(tmp_path, files))
    assert ("Open" in entry.text, "Word" in entry.text) == (True, is_shown)


@pytest.mark.django_db
def test_a_second_import_names_posts_that_show_hidden_text(tmp_path):
    path = SOURCES["wordpress"](tmp_path)
    import_posts(path)
    assert import_posts(path).notes == []
    Post.objects.update(text="Doors open at nine.\n\nThe safe word is quince.")
    assert list(get_notes(import_posts(path))) == ["It is public here with text that the old site hid"]


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- Secret\n\nSecret -->",
        "[//]: # (Secret)",
        '<div hidden markdown="1">\n    *Secret*\n</div>',
        "{% if page.is_final %}Secret{% endif %}",
        "{% unless page.title %}Secret{% endunless %}",
        "{% if false %}{% if true %}Secret{% endif %}Secret{% endif %}",
        "{% if site.data.launch.done %}Secret{% else %}Secret{% endif %}",
        "{% assign stage = 'b' %}{% case stage %}{% when 'a' %}Secret{% endcase %}",
        "{% if page.title == 'Rice' or site.time %}{% elsif true %}Secret{% endif %}",
        "{% capture unused %}Secret{% endcapture %}",
        "{{< todo >}}Secret{{< /todo >}}",
        "{{% aside %}}Secret{{% /aside %}}",
        "{{< preview >}}Secret{{< /preview >}}",
    ],
    ids=range(13),
)
def test_what_a_generator_left_off_the_page_is_not_in_the_text(tmp_path, hidden):
    files = {
        POST: build_page("Rice", text=f"Open\n\n{hidden}\n"),
        "layouts/shortcodes/aside.html": "{{ if .Inner }}{{ end }}",
        "themes/plain/layouts/_shortcodes/preview.html": "{{ if hugo.IsServer }}{{ .Inner }}{{ end }}",
    }
    (entry,) = entries(tree(tmp_path, files))
    assert (entry.status, entry.text.strip()) == ("published", "Open")
    assert "Secret" in entry.unredacted_text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{% if page.title contains 'Ri' and site.is_open %}Open{% else %}Shut{% endif %}", "Open"),
        ("{% capture note %}*Open*{% endcapture %}{{ note | markdownify }}", "*Open*"),
        ("{{< note >}}Open{{< /note >}}", "Open"),
        ("Open<!--more--> `<!-- a -->`\n\n```\n<p hidden>b</p>\n```\n\n    <!-- c -->", None),
    ],
    ids=range(4),
)
def test_what_a_generator_showed_is_kept(tmp_path, source, expected):
    (entry,) = entries(tree(tmp_path, {POST: build_page("Rice", text=source), "_config.yml": "is_open: true"}))
    assert entry.text == (expected or source)


@pytest.mark.parametrize("attributes", ["{: .note.hidden}", '{: style="display: none"}', "{.d-none}"])
def test_a_block_that_an_attribute_list_hid_makes_its_post_private(tmp_path, attributes):
    assert entries(tree(tmp_path, {POST: build_page("Rice", text=f"Secret\n{attributes}")}))[0].status == "private"

import json
import re
from datetime import UTC, datetime

import pytest

from blogsite.transfer.engine.ghost import read_ghost
from blogsite.transfer.engine.records import Skipped
from blogsite.transfer.engine.transcoding import DAMAGED
from common.errors import InputError
from tests.transfer.samples import entries, ghost


def test_it_joins_the_tables(tmp_path):
    (post,) = entries(
        ghost(
            tmp_path,
            {
                "html": '<p><a href="__GHOST_URL__/tea/">Tea</a></p>',
                "feature_image": "__GHOST_URL__/content/images/a.png",
            },
            users=[{"id": "u", "slug": "cook", "name": "The Cook"}],
            tags=[{"id": "t", "name": "Food", "slug": "food"}, {"id": "i", "name": "#wide", "visibility": "internal"}],
            posts_tags=[{"post_id": "1", "tag_id": "t"}, {"post_id": "1", "tag_id": "i"}],
            posts_authors=[{"post_id": "1", "author_id": "u"}],
            posts_meta=[{"id": "m", "post_id": "1", "feature_image_alt": "Pot", "meta_description": "On tea"}],
        )
    )
    assert (post.text, post.summary, post.author.name) == ("[Tea](/tea/)", "On tea", "The Cook")
    assert (post.cover, post.cover_alt) == ("/content/images/a.png", "Pot")
    assert [term.name for term in post.terms] == ["Food"]


def test_it_reads_the_first_form_with_no_wrapper_and_dates_in_milliseconds(tmp_path):
    post = {
        "id": 5,
        "title": "About",
        "markdown": "*Hi*",
        "page": 1,
        "status": "published",
        "published_at": 1283780649000,
    }
    (tmp_path / "old.json").write_text(json.dumps({"meta": {"version": "000"}, "data": {"posts": [post]}}))
    (page,) = entries(tmp_path / "old.json")
    assert (page.kind, page.text, page.date) == ("page", "*Hi*", datetime(2010, 9, 6, 13, 44, 9, tzinfo=UTC))


@pytest.mark.parametrize(
    ("post", "tables"),
    [
        ({"visibility": "paid"}, {}),
        ({"visibility": "tiers", "status": "scheduled"}, {}),
        ({"status": "sent"}, {}),
        ({}, {"posts_meta": [{"post_id": "1", "email_only": 1}]}),
        ({}, {"settings": [{"key": "is_private", "value": "true"}]}),
        ({"html": "<!--kg-gated-block:begin nonMember:false --><p>Code</p><!--kg-gated-block:end-->"}, {}),
    ],
)
def test_what_strangers_could_not_read_is_private(tmp_path, post, tables):
    assert entries(ghost(tmp_path, post, **tables))[0].status == "private"


def test_it_reads_mobiledoc(tmp_path):
    document = {
        "markups": [["strong"], ["a", ["href", "/tea/"]]],
        "atoms": [["soft-return", "", {}]],
        "cards": [["markdown", {"markdown": "## Steps"}], ["image", {"src": "/a.png", "caption": "Pot"}], ["nft", {}]],
        "sections": [
            [1, "p", [[0, [0, 1], 2, "Tea"], [1, [], 0, 0], [0, [], 0, "now"]]],
            [3, "ul", [[[0, [], 0, "one"]]]],
            *([10, card] for card in range(3)),
        ],
    }
    (post,) = entries(ghost(tmp_path, {"mobiledoc": json.dumps(document)}))
    figure = '<figure><img src="/a.png" alt=""><figcaption>Pot</figcaption></figure>'
    assert post.text == f"**[Tea](/tea/)**\\\nnow\n\n- one\n\n## Steps\n\n{figure}"
    assert post.notes == ["a card of the type “nft” was left out"]


def test_it_reads_lexical(tmp_path):
    def node(kind, *children, **more):
        return {"type": kind, "children": list(children), **more}

    def words(text, bits=0):
        return {"type": "extended-text", "text": text, "format": bits}

    nested = node("listitem", node("list", node("listitem", words("b")), listType="bullet"))
    root = node(
        "root",
        node("extended-heading", words("Tea"), tag="h2"),
        node("paragraph", words("hot", 1), words(" "), node("link", words("pot", 2), url="/pot/")),
        node("list", node("listitem", words("a")), nested, listType="number"),
        {"type": "codeblock", "code": "1 < 2", "language": "python"},
        {"type": "embed", "url": "https://vimeo.com/1", "html": "<iframe></iframe>"},
    )
    (post,) = entries(ghost(tmp_path, {"lexical": json.dumps({"root": root})}))
    assert (
        post.text == "## Tea\n\n**hot** [*pot*](/pot/)\n\n1. a\n   - b\n\n```python\n1 < 2\n```\n\nhttps://vimeo.com/1"
    )


def test_a_damaged_post_costs_no_other(tmp_path):
    posts = [{"html": "Caf#"}, {"lexical": "{}", "plaintext": "Tea"}, {"published_at": "soon"}, {"page": "maybe"}]
    path = ghost(tmp_path, *posts)
    path.write_bytes(path.read_bytes().replace(b"#", b"\xe9"))
    bad_byte, bad_document, bad_date, skipped = read_ghost(path)
    assert (bad_byte.text, bad_byte.notes) == ("Caf\ufffd", [DAMAGED])
    assert (bad_document.text, bad_document.status) == ("Tea", "draft")
    assert (bad_date.date, bad_date.notes) == (None, ["“published_at” is not a valid date, and was left out"])
    assert skipped == Skipped("ghost.json, post 4 (Rice)", "“page” must be true or false")


def test_nesting_has_a_limit(tmp_path):
    assert entries(ghost(tmp_path, {"more": json.loads("[" * 90 + "]" * 90)}))
    (tmp_path / "deep.json").write_text('{"db":' + "[" * 1_000_000)
    with pytest.raises(InputError, match="nested more than 100"):
        entries(tmp_path / "deep.json")


def test_a_card_that_was_kept_off_the_web_makes_its_post_private(tmp_path):
    card = {"type": "html", "html": "For the newsletter", "visibility": {"showOnWeb": False}}
    assert entries(ghost(tmp_path, {"lexical": json.dumps({"root": {"children": [card]}})}))[0].status == "private"


def test_a_call_to_action_stays_and_a_sign_up_card_goes(tmp_path):
    card = {"type": "call-to-action", "textValue": "<p>Cook</p>", "buttonUrl": "/class/", "buttonText": "Book"}
    sign_up = '<p>Rice</p><div class="kg-card kg-signup-card"><h2>Join</h2><form></form></div>'
    posts = entries(ghost(tmp_path, {"lexical": json.dumps({"root": {"children": [card]}})}, {"html": sign_up}))
    assert [post.text for post in posts] == ["Cook\n\n[Book](/class/)", "Rice"]


def lexical(*children):
    return json.dumps({"root": {"children": list(children)}})


@pytest.mark.parametrize("visibility", [{"emailOnly": True}, {"web": {"nonMember": False, "memberSegment": ""}}])
def test_a_card_for_e_mail_alone_is_never_published(tmp_path, visibility):
    document = lexical({"type": "html", "html": "Secret", "visibility": visibility})
    bare, rendered = entries(ghost(tmp_path, {"lexical": document}, {"lexical": document, "html": "<p>Rice</p>"}))
    assert (bare.status, rendered.status, rendered.text) == ("private", "published", "Rice")


@pytest.mark.parametrize(
    ("card", "text"),
    [
        ({"type": "image", "src": "/a.jpg", "href": "/b/"}, "[![](/a.jpg)](/b/)"),
        ({"type": "image", "src": ""}, ""),
        ({"type": "file", "src": "/a.pdf", "fileTitle": "Menu", "fileCaption": "Lunch"}, "[Menu](/a.pdf)\\\nLunch"),
        ({"type": "bookmark", "url": "/a/", "metadata": {"title": "A"}, "caption": "Read"}, "[A](/a/)\n\nRead"),
        (
            {"type": "header", "header": "Hi", "backgroundImageSrc": "/a.jpg", "buttonUrl": "/off/"},
            "![](/a.jpg)\n\n## Hi",
        ),
        (
            {"type": "product", "productButtonEnabled": True, "productUrl": "/pot/", "productButton": "Buy"},
            "[Buy](/pot/)",
        ),
        ({"type": "callout", "calloutText": '<p dir="ltr"><span style="a: b">Hot</span></p>'}, "> Hot"),
        ({"type": "embed", "url": "https://x.example/1", "html": "<blockquote>Said</blockquote>"}, "> Said"),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_a_card_keeps_its_pictures_links_and_words(tmp_path, card, text):
    assert entries(ghost(tmp_path, {"lexical": lexical(card)}))[0].text == text


def test_links_within_a_post_keep_their_targets(tmp_path):
    link = {"type": "link", "url": "#step-one", "children": [{"text": "up"}]}
    heading = {"type": "extended-heading", "tag": "h2", "children": [{"text": "Step one!"}]}
    note = {"type": "markdown", "markdown": "Rice[^1]\n\n[^1]: Jasmine"}
    (post,) = entries(ghost(tmp_path, {"lexical": lexical(heading, link, note)}))
    assert '<h2 id="step-one">' in post.text
    assert re.search(r'href="#(fn-1)".*<li id="\1">\s*<p>Jasmine', post.text, re.DOTALL)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            '<figure class="kg-code-card"><pre><code>a</code></pre><figcaption>Run</figcaption></figure>',
            "```\na\n```\n\nRun",
        ),
        (
            '<div class="kg-audio-card"><audio src="/a.mp3"></audio><div class="kg-audio-title">One</div>0:00</div>',
            '<figure><audio controls src="/a.mp3"></audio><figcaption>One</figcaption></figure>',
        ),
        (
            '<div class="kg-toggle-card"><h4 class="kg-toggle-heading-text">Why</h4>'
            '<p class="kg-toggle-content">So</div>',
            "<details><summary>Why</summary><p>So</p></details>",
        ),
    ],
    ids=["code", "audio", "toggle"],
)
def test_a_rendered_card_keeps_its_words(tmp_path, markup, text):
    assert entries(ghost(tmp_path, {"html": markup}))[0].text == text


def test_a_cover_keeps_its_credit(tmp_path):
    credit = [{"post_id": "1", "feature_image_caption": '<span>From </span><a href="/farm/">the farm</a>'}]
    (post,) = entries(ghost(tmp_path, {"html": "Rice", "feature_image": "/a.jpg"}, posts_meta=credit))
    assert post.text == "Rice\n\nFrom [the farm](/farm/)"

import random
from html import escape

import pytest
from lxml import html
from markdown_it import MarkdownIt

from blogsite.transfer.engine.html_to_markdown import convert_html, to_markdown
from common.errors import InputError
from posts.engine.markup import plain_text, render

RENDER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<h2>Rice</h2><p>Boil <b>it</b>, <a href='/a b'>now</a>.</p>", "## Rice\n\nBoil **it**, [now](/a%20b)."),
        ("<p>ข้าว<strong>เหนียว</strong>มะม่วง</p>", "ข้าว**เหนียว**มะม่วง"),
        ("<p>2 * 3 and snake_case &lt;b&gt;</p><p>1. May</p>", "2 \\* 3 and snake_case \\<b>\n\n1\\. May"),
        ("<ol start='3'><li>a<ul><li>b</li></ul></li></ol>", "3. a\n   - b"),
        ("<pre class='brush: py'>a &lt; b\n\n```</pre>", "````py\na < b\n\n```\n````"),
        (
            "<p>See<iframe src='//www.youtube.com/embed/abcdefgh_jk?x'></iframe></p>",
            "See\n\nhttps://www.youtube.com/watch?v=abcdefgh_jk",
        ),
        (
            "<figure style='x'><img src='a.png' onload='x'><figcaption>A</figcaption></figure>",
            '<figure><img src="a.png"><figcaption>A</figcaption></figure>',
        ),
        ("<p><a href='#n'>1</a></p><p id='n'>Note</p><p id='m'>Other</p>", '[1](#n)\n\n<p id="n">Note</p>\n\nOther'),
    ],
)
def test_it_writes_markdown_where_markdown_can_say_it(markup, markdown):
    assert to_markdown(markup, []) == markdown


def test_the_classic_editors_newlines_make_paragraphs_and_breaks():
    assert to_markdown("one\ntwo<br />\nthree\n\nfour", [], newlines_break=True) == "one\\\ntwo\\\nthree\n\nfour"


def test_a_script_is_left_out_and_reported():
    notes = []
    assert to_markdown("<p>a<script>alert(1)</script></p>", notes) == "a"
    assert notes == ["a script was left out"]


def test_deep_nesting_is_read_up_to_a_limit_and_never_cut_silently():
    assert to_markdown("<div><span>" * 50 + "deep", []) == "deep"
    with pytest.raises(InputError, match="nested"):
        to_markdown("<div>" * 100_000 + "deep", [])


WORDS = [
    "rice",
    "ข้าว",
    "น้ำ",
    " ",
    " ",
    "*",
    "_",
    "#",
    "1.",
    "- ",
    "[x]",
    "<",
    "&amp;",
    "`",
    "!",
    "(",
    ".",
    "\\",
    "~",
    "=",
    ">",
]


def inline(chance, depth, in_link=False):
    parts = []
    for _ in range(chance.randint(1, 4)):
        tag = chance.choice(["", "", "", "em", "strong", "code", "br"] + ["a"] * (not in_link)) if depth else ""
        if tag in ("", "br"):
            parts.append("<br>" if tag else escape(chance.choice(WORDS)))
        else:
            opening = 'a href="/x"' if tag == "a" else tag
            parts.append(f"<{opening}>{inline(chance, depth - 1, in_link or tag == 'a').replace('<br>', '')}</{tag}>")
    return "".join(parts)


def block(chance, depth):
    tag = chance.choice(["p", "p", "h2", "blockquote", "ul", "ol"] if depth else ["p"])
    if tag in ("ul", "ol"):
        items = "".join(f"<li>x{inline(chance, 2)}{block(chance, depth - 1)}</li>" for _ in range(chance.randint(1, 2)))
        return f"<{tag}>{items}</{tag}>"
    return f"<{tag}>{block(chance, depth - 1) if tag == 'blockquote' else inline(chance, 2)}</{tag}>"


def styled_letters(markup):
    """Each visible character, with the elements around it."""
    found = []
    for text in html.fragment_fromstring(markup, create_parent="p").xpath(".//text()"):
        holder = text.getparent().getparent() if text.is_tail else text.getparent()
        around = {element.tag for element in (holder, *holder.iterancestors())} - {"p", "body", "html"}
        found += [(letter, around) for letter in text if not letter.isspace()]
    return found


def test_rendering_the_markdown_gives_back_every_letter_in_its_style():
    chance = random.Random(7)
    for _ in range(1500):
        markup = block(chance, 2) + block(chance, 2)
        markdown = to_markdown(markup, [])
        assert styled_letters(RENDER(markdown)) == styled_letters(markup), (markup, markdown)


@pytest.mark.parametrize(
    "hidden",
    [
        '<p style="display: none">Secret</p>',
        '<div style="color:red;VISIBILITY:hidden !important"><p>Secret</p></div>',
        "<p hidden>Secret</p>",
        '<p style="position:absolute; left:-9999px">Secret</p>',
        '<p style="font-size:0">Secret</p>',
        '<p style="max-height:0; overflow:hidden">Secret</p>',
        '<p class="note d-none">Secret</p>',
        '<style>#a, .post .b { display: none }</style><p class="b">Secret</p>',
        '<ul class="gallery"><li hidden><img src="Secret.jpg"></li></ul>',
        "<dialog>Secret</dialog>",
    ],
    ids=range(10),
)
def test_hidden_elements_are_only_in_the_unredacted_text(hidden):
    visible_text, unredacted_text = convert_html(f"<p>Open</p>{hidden}", [])
    assert visible_text == "Open"
    assert unredacted_text.startswith("Open") and "Secret" in unredacted_text


@pytest.mark.parametrize(
    "markup",
    [
        '<p style="opacity:0.5; font-size:0.8em; margin-left:-20px">Open</p>',
        '<div style="height:0; overflow:hidden; padding-bottom:56%">Open</div>',
        '<p class="d-none d-md-block">Open</p>',
        '<style>@media print { .a { display: none } }</style><p class="a" aria-hidden="true">Open</p>',
    ],
    ids=range(4),
)
def test_styles_that_hide_nothing_remove_nothing(markup):
    assert convert_html(markup, []) == ("Open", "Open")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (r"<p>So $$\vec{u}_{1} = p*q*r$$ and \(a_{1} &lt; b\)</p>", r"So $$\vec{u}_{1} = p*q*r$$ and \(a_{1} < b\)"),
        (r"<p>$$<br>\vec{u}_{1} = p*q*r<br>$$</p>", r"$$ \vec{u}_{1} = p*q*r $$"),
        ("<p>$a<em>b</em>c$ and [2^10] for $5</p>", "$abc$ and [2^10] for $5"),
    ],
    ids=range(3),
)
def test_formulas_survive_conversion_and_rendering(markup, expected):
    assert plain_text(render(to_markdown(markup, []))) == expected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://player.vimeo.com/video/7?h=9f8e&amp;badge=0", "/video/7?h=9f8e&"),
        ("https://www.youtube.com/embed/videoseries?list=PL_a_", "/embed/videoseries?list=PL_a_&"),
        ("//www.youtube-nocookie.com/embed/_bcdefghij_?start=30", "/embed/_bcdefghij_?start=30&"),
    ],
)
def test_a_frame_becomes_a_player_with_the_same_parameters(url, expected):
    page = html.fromstring(render(to_markdown(f'<iframe src="{url}"></iframe>', [])))
    assert expected in page.xpath("string(//@data-player)")

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html as lxml_html

from common.errors import InputError
from posts.engine.differences import differences
from posts.engine.embeds import parse_embed, player_url
from posts.engine.markup import MAX_NESTING, plain_text, render

PIECES = [
    "<script>alert(1)</script>",
    '<img src=x onerror="alert(1)">',
    "[a](javascript:alert(1))",
    '<a title="<pre><p>" href="https://example.org">',
    '<iframe src="javascript:alert(1)"></iframe>',
    '<iframe src="https://youtu.be/abcdefghijk"></iframe>',
    '<p style="color:red" data-player="javascript:1" hx-get="/">',
    '<pre lang="python"><code>',
    "</code></pre>",
    "<svg><style>",
    "<form><input name=x>",
    "```html\n",
    "\n\n",
    '"',
    "<",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_no_mix_of_markup_gives_active_content(pieces):
    for element in lxml_html.fromstring(f"<div>{render(''.join(pieces))}</div>").iter():
        assert element.tag not in {"script", "style", "iframe", "form", "input", "svg"}
        for name, value in element.items():
            assert name in {"href", "src", "rel", "title", "lang", "class", "loading", "tabindex", "data-player", "alt"}
            assert name == "title" or not value.startswith("javascript:")


def test_code_is_highlighted_and_stays_text():
    html = render('```python\nif a < b: print("<b>")\n```')
    assert '<span class="k">if</span>' in html
    assert plain_text(html) == 'if a < b: print("<b>")'


def test_footnotes_link_to_their_own_anchors():
    page = lxml_html.fromstring(render("Rice[^1]\n\n[^1]: A grain."))
    assert {link[1:] for link in page.xpath("//a/@href")} == set(page.xpath("//@id")) != set()


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("https://www.youtube.com/watch?t=3&v=abcdefghijk", "www.youtube-nocookie.com"),
        ("https://vimeo.com/12345", "player.vimeo.com"),
        ("https://tube.example.org/w/9c9de5e8-0a1e-484a-b099-e80766180a6d", "tube.example.org"),
    ],
)
def test_a_video_address_alone_loads_on_a_click(address, host):
    assert f'data-player="https://{host}/' in render(address)
    assert "data-player" not in render(f"See {address} now")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://player.vimeo.com/video/7?badge=0&h=9f8e", "/video/7?h=9f8e&autoplay=1&dnt=1"),
        ("https://vimeo.com/7/9f8e#t=1m5s", "/video/7?h=9f8e&autoplay=1&dnt=1#t=65s"),
        ("https://vimeo.com/channels/films/7", "/video/7?autoplay=1&dnt=1"),
        ("//www.youtube.com/embed/videoseries?list=PLab", "/embed/videoseries?list=PLab&autoplay=1"),
        ("https://www.youtube.com/embed/abcdefghijk?end=9", "/embed/abcdefghijk?end=9&autoplay=1"),
        ("https://www.youtube.com/playlist?list=PLab", "/embed/videoseries?list=PLab&autoplay=1"),
        ("https://youtu.be/abcdefghijk?t=90&list=PLab&si=x", "/embed/abcdefghijk?list=PLab&start=90&autoplay=1"),
        ("https://www.youtube.com/embed/live_stream?channel=UCab", "/embed/live_stream?channel=UCab&autoplay=1"),
        (f"https://tube.example.org/w/{'a' * 22}?start=1m", "?start=60&autoplay=1&p2p=0"),
    ],
)
def test_a_player_keeps_the_parameters_that_select_what_plays(url, expected):
    assert player_url(url).endswith(expected)
    assert player_url(parse_embed(url).page_url) == player_url(url)


@pytest.mark.parametrize(
    "formula",
    [
        r"$$\vec{u}_{1} + \vec{v}_{2} = p*q*r$$",
        "$$\n\\begin{matrix} a & b \\\\\n- c & d \\end{matrix}\n=\nx\n$$",
        r"$a*b*c$ and $x<y$ or $y>z$, $\{x\}$",
        r"\(a_{1} * b_{2} * c\) and \(x\)",
        r"\[ \sum_{i} x^2 \]",
        "\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}",
    ],
    ids=range(6),
)
def test_a_formula_is_shown_as_typed(formula):
    assert plain_text(render(formula)) == formula
    assert plain_text(render(f"```\n{formula}\n```")) == formula


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("From $5 to *only* $6", "From $5 to only $6"),
        ("**$** or **$$**", "$ or $$"),
        ("Price: $$, *very* good. Price: $$", "Price: $$, very good. Price: $$"),
        (r"\[sic\] and \(see above\)", "[sic] and (see above)"),
        (r"$$\\alpha\_{1}$$", r"$$\alpha_{1}$$"),
        ("`$a` *b* `c$`", "$a b c$"),
    ],
    ids=range(6),
)
def test_prices_and_escapes_are_not_formulas(markdown, expected):
    assert plain_text(render(markdown)) == expected


@pytest.mark.parametrize(
    "markup",
    [
        "<div hidden>\n\nSecret\n\n<div>Secret</div>Secret</div>",
        '<span title="a > b" style="color: red; DISPLAY : None">Secret</span>',
        "<style>h6, div.a { visibility: hidden }</style><div class='b a'>Secret</div>",
        "<ul><li class=d-none>Secret<li></ul>",
    ],
    ids=range(4),
)
def test_the_sanitiser_does_not_reveal_hidden_elements(markup):
    assert plain_text(render(f"Before\n\n{markup}\n\nAfter `<p hidden>`")) == "Before\nAfter <p hidden>"


@pytest.mark.parametrize("name", ["script", "style", "title", "textarea"])
def test_a_tag_named_in_prose_does_not_swallow_the_rest(name):
    assert plain_text(render(f"Use the <{name}> tag.\n\n*End*")) == f"Use the <{name}> tag.\nEnd"


def test_a_drawing_with_many_shapes_is_not_deep_nesting():
    assert plain_text(render(f"Plot\n\n<svg>{'<path/>' * 300}<text>0.5</text></svg>\n\nEnd")) == "Plot\nEnd"


def test_other_addresses_are_not_players():
    assert player_url("https://youtube.com.example.org/watch?v=abcdefghijk") is None


@pytest.mark.parametrize("opening", ["> ", "<div>", "<b>"])
def test_the_nesting_limit(opening):
    assert "deep" in render(opening * (MAX_NESTING - 1) + "deep")
    with pytest.raises(InputError, match="deep"):
        render(opening * 100_000 + "deep")


@given(*[st.lists(st.sampled_from(["a ", "b ", "ข้าว ", "\n"]), max_size=20).map("".join)] * 2)
def test_differences_give_back_both_texts(before, after):
    pieces = differences(before, after)
    sides = ["".join(piece.text for piece in pieces if piece.kind != other) for other in ("added", "removed")]
    assert sides == ([before, after] if before != after else ["", ""])


def test_rendering_gives_its_memory_back():
    text = "Some *emphatic* words and a [link](/).\n\n" * 500
    render(text)
    before = psutil.Process().memory_info().rss
    for _ in range(100):
        render(text)
    assert psutil.Process().memory_info().rss - before < 20 * 2**20

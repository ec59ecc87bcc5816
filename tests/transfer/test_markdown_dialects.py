"""What Hugo and Jekyll show of a text is what its page shows here."""

import pytest
from lxml import html

from blogsite.transfer.importing import import_posts
from posts.engine.markup import render
from posts.models import Post
from tests.transfer.samples import build_page, entries, get_notes, picture, tree

POST = "_posts/2020-05-01-a.md"


def render_post(directory, text, settings=""):
    (entry,) = entries(tree(directory, {POST: build_page("Rice", settings, text)}))
    return html.fragment_fromstring(render(entry.text), create_parent="main")


@pytest.mark.parametrize(
    ("text", "xpath"),
    [
        ('<div class="tip" markdown="1">\n**Stir** it\n</div>\n*Then* wait', "div/p/strong and p/em"),
        ("<div>\n\n    <div markdown=1>\n        - **Stir**\n    </div>\n</div>", "div/div/ul/li/strong"),
        (
            '<details markdown="block"><summary markdown="span">*Why*</summary>\n# So\n</details>',
            ".//summary/em and .//h1",
        ),
        ('<p markdown="1">**Stir**</p>', "p/strong"),
        ('1. Step\n\n   <div markdown="1">\n   **Stir**\n   </div>', "ol/li/div/p/strong"),
        ('{::options parse_block_html="true" /}\n<div>\n**Stir**\n</div>', "div/p/strong"),
        ('```\n<div markdown="1">**a**</div>\n```', "contains(pre, 'markdown=\"1\">**a**')"),
        ("![Pot](big pot.jpg)", "p/img[@src='big%20pot.jpg']"),
        ('{% figure caption:"A *pot*" %}\n![](a.jpg)\n{% endfigure %}', "figure[p/img]/figcaption/em"),
        ("Watch {% youtube abcdefghij_ %} now", "p/a[contains(@data-player, 'abcdefghij_?')]"),
        ('Watch:\n{{< youtube id="abcdefghijk" start="30" >}}\nNow', "p/a[contains(@data-player, 'start=30')]"),
        (
            "Menu\n\nRice\n: A *grain*\n  of Asia\n: A meal\n\n`Tea`\n: A drink\n\nEnd",
            "dl[count(dd)=3][dd/em]/dt/code and p[2]",
        ),
        (
            "```\n\nRice\n: A grain\n\n| a | b |\n\n*[A]: b\n```",
            "not(dl) and contains(pre, '*[A]') and not(contains(pre, '-'))",
        ),
        ("| Rice | 2 |\n| Tea | 3 |", "count(table/tbody/tr/td)=4"),
        ("| Dish | Price |\n|---+---|\n| Tea | 3 |", "table/thead/tr/th='Dish'"),
        ("Use HTML.\n\n*[HTML]: HyperText Markup Language", "normalize-space()='Use HTML.'"),
    ],
    ids=range(16),
)
def test_markup_is_rendered(tmp_path, text, xpath):
    assert render_post(tmp_path, text).xpath(f"boolean({xpath})")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("vimeo: 7654321", "https://player.vimeo.com/video/7654321?"),
        ("youtube_id: abcdefghijk", "/embed/abcdefghijk?"),
        ("video: https://vimeo.com/7/9f8e", "/video/7?h=9f8e"),
        ("header: {video: {id: abcdefghijk, provider: youtube}}", "/embed/abcdefghijk?"),
        ("audio: [/talk.mp3]", "/talk.mp3"),
    ],
)
def test_a_player_in_the_front_matter_plays(tmp_path, settings, expected):
    assert expected in render_post(tmp_path, "", settings).xpath("string(.//@data-player | .//audio/@src)")


def test_an_include_of_markdown_is_expanded_to_a_bounded_depth(tmp_path):
    files = {
        POST: build_page(
            "Rice", text='{% include parts/tip.md word="Stir" %} {% include loop.md %}{% include ../a.md %}'
        ),
        "_includes/parts/tip.md": "*{{ include.word }}* the {{ page.title }}.",
        "_includes/loop.md": "x{% include loop.md %}",
    }
    (entry,) = entries(tree(tmp_path, files))
    assert entry.text == "*Stir* the Rice. xxxxx"
    assert list(entry.omissions.values()) == [["include loop.md", "include ../a.md"]]


@pytest.mark.django_db
def test_a_formula_is_stored_and_shown_as_typed(tmp_path, client):
    formula = r"$$\vec{u}_{1} + \vec{v}_{2} = p*q*r$$"
    report = import_posts(tree(tmp_path, {POST: build_page("Sum", text=formula)}))
    assert Post.objects.get().text == formula and formula in client.get("/posts/a/").text
    assert list(get_notes(report)) == ["Its formulas are shown as text, and are not typeset"]


@pytest.mark.django_db
@pytest.mark.parametrize("name", ["old pot 2.jpg", "pot (1).jpg", "cook's pot.jpg", "Cafe\u0301.JPG"])
def test_a_figure_has_its_picture_and_a_rendered_caption(tmp_path, client, name):
    source = name.replace("e\u0301.JPG", "é.jpg")
    text = f"""{{{{< figure src="{source}" caption="By <a href='/crew/'>us</a>, \\"*June*\\"" >}}}}\n![](<{source}>)"""
    files = {"content/blog/pots/index.md": build_page("Pots", "date: 2020-05-01", text)}
    report = import_posts(tree(tmp_path, files | {f"content/blog/pots/{name}": picture()}))
    page = html.fromstring(Post.objects.get().html)
    assert page.xpath("string(//figcaption)") == 'By us, "June"'
    assert page.xpath("//figcaption[em]/a/@href") == ["/crew/"]
    assert [client.get(url).status_code for url in page.xpath("//img/@src")] == [200, 200]
    assert report.notes == []

"""Markdown, which may hold HTML, to HTML that is safe to show."""

import re
from html import escape, unescape

import nh3
from cmarkgfm.cmark import Options

from common.errors import InputError
from posts.engine import gfm
from posts.engine.embeds import player_url
from posts.engine.formulas import mask_formulas, unmask_formulas
from posts.engine.html_source import OPTIONAL_END_ELEMENTS, VOID_ELEMENTS, find_elements, remove_elements
from posts.engine.visibility import find_hidden_elements

MAX_NESTING = 200
MAX_HIGHLIGHTED_LENGTH = 20_000

TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*)")
UNNESTED = VOID_ELEMENTS | OPTIONAL_END_ELEMENTS
RAW_TEXT_TAG = re.compile("<(iframe|noscript|plaintext|script|style|textarea|title|xmp)>")
IFRAME = re.compile(r"<iframe\b[^<>]*?\bsrc=[\"']([^\"'<>]+)[\"'][^<>]*>(?:[^<]*+</iframe>)?", re.IGNORECASE)
# These two run on sanitised HTML, where "<" is always the start of a tag.
LONE_LINK = re.compile(r'<p><a href="([^"]+)" rel="noopener">((?:https?:)?//[^<]+)</a></p>')
CODE_BLOCK = re.compile(r'<pre lang="([\w+#-]+)"><code>([^<]*)</code></pre>')
BLOCK_END = re.compile(r"</(?:p|h\d|li|div|td|th|pre|figcaption|dd|dt|summary|blockquote)>|<br>")


def _filter_attribute(element: str, name: str, value: str) -> str | None:
    # A prefix keeps a post's own anchors from standing in for the page's.
    if name == "id":
        return f"in-{value}"
    if name == "href" and value.startswith("#") and len(value) > 1:
        return f"#in-{value[1:]}"
    return value if "<" not in value else value.replace("<", "‹")


LAYOUT_CLASSES = {"gallery", "alignleft", "alignright", "aligncenter", "alignwide", "footnotes"}
PLAYER_ATTRIBUTES = {"src", "loop", "muted", "poster", "width", "height"}
CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer", "article"}
    | {"address", "audio", "section", "source", "tfoot", "video"},
    attributes=nh3.ALLOWED_ATTRIBUTES
    | {
        "*": {"dir", "id", "lang", "title"},
        "ol": {"reversed", "start"},
        "audio": PLAYER_ATTRIBUTES,
        "video": PLAYER_ATTRIBUTES,
        "source": {"src", "type"},
    },
    allowed_classes=dict.fromkeys(("div", "figure", "img", "p", "section"), LAYOUT_CLASSES),
    set_tag_attribute_values={
        "img": {"loading": "lazy"},
        "audio": {"controls": ""},
        "video": {"controls": ""},
    },
    attribute_filter=_filter_attribute,
    link_rel="noopener",
)


def convert_markdown(markdown: str) -> str:
    """Return unsanitised HTML."""
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES | Options.CMARK_OPT_GITHUB_PRE_LANG
    masked = mask_formulas(markdown)
    html = gfm.to_html(masked, options, ["table", "autolink", "strikethrough"])
    return html if masked == markdown else unmask_formulas(html)


def render(markdown: str) -> str:
    html = _escape_unclosed_raw_text_tags(convert_markdown(markdown))
    if "<svg" in html:  # the sanitiser would keep only its loose text, and its self-closed tags would count as nesting
        html = remove_elements(html, [element for element in find_elements(html) if element.name == "svg"])
    _check_nesting(html)
    if "<" in markdown:
        html = remove_elements(html, find_hidden_elements(html))
    html = CLEANER.clean(IFRAME.sub(r'<p><a href="\1">\1</a></p>', html))
    html = CODE_BLOCK.sub(_highlight, LONE_LINK.sub(_embed, html))
    return html.replace("<pre", '<pre tabindex="0"')  # so that a keyboard can scroll it


def plain_text(html: str) -> str:
    """The words of HTML that `render` made, a line per block."""
    text = unescape(re.sub(r"<[^>]*>", "", BLOCK_END.sub("\n", html)))
    return "\n".join(line for line in map(str.strip, text.splitlines()) if line)


def _escape_unclosed_raw_text_tags(html: str) -> str:
    """In "use the <script> tag", an HTML parser would take the rest of the post as that element's text."""
    for name in set(RAW_TEXT_TAG.findall(html)):
        closed_length = max((end.end() for end in re.finditer(f"</{name}", html, re.IGNORECASE)), default=0)
        html = html[:closed_length] + html[closed_length:].replace(f"<{name}>", f"&lt;{name}&gt;")
    return html


def _check_nesting(html: str) -> None:
    """HTML parsers take quadratic time on deep nesting."""
    if html.count("<") <= MAX_NESTING:
        return
    open_tags: dict[str, int] = {}
    depth = 0
    for closing, name in TAG.findall(html.lower()):
        if name not in UNNESTED and (not closing or open_tags.get(name)):
            step = -1 if closing else 1
            open_tags[name] = open_tags.get(name, 0) + step
            depth += step
            if depth > MAX_NESTING:
                raise InputError(f"The text nests quotes, lists or HTML more than {MAX_NESTING} deep.")


def _embed(link: re.Match[str]) -> str:
    player = player_url(unescape(link[1]))
    if not player:
        return link[0]
    return f'<p class="embed"><a href="{link[1]}" rel="noopener" data-player="{escape(player)}">{link[2]}</a></p>'


def _highlight(block: re.Match[str]) -> str:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_alias
    from pygments.util import ClassNotFound

    code = block[2]
    if len(code) <= MAX_HIGHLIGHTED_LENGTH:
        try:
            code = highlight(unescape(code), get_lexer_by_alias(block[1]), HtmlFormatter(nowrap=True))
        except ClassNotFound:
            code = block[2]
    return f'<pre class="highlight"><code>{code}</code></pre>'

"""Locating HTML elements in Markdown or HTML source, so that they can be edited without reformatting the rest."""

import re
from collections import Counter
from dataclasses import dataclass
from html import unescape
from itertools import accumulate

from cmarkgfm.cmark import Options

from posts.engine import gfm

VOID_ELEMENTS = frozenset("area br col embed hr img input link meta param source track wbr".split())
OPTIONAL_END_ELEMENTS = frozenset("dd dt li option p td th tr".split())
COMMENT = "!--"
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(/?)([a-zA-Z][a-zA-Z0-9-]*+)((?:=\s*+"[^"]{0,9999}+"|=\s*+'[^']{0,9999}+'|[^<>])*+)>""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_CODE_BLOCK_LINES = re.compile(r'<pre data-sourcepos="(\d+):\d+-(\d+):(\d+)"')
_CODE_SPAN = re.compile(r"\\[<`\\]|(?<!`)(`{1,3}+)(?!`)(?:[^`\n]|\n(?!\s*\n)|(?!\1(?!`))`++){1,1000}+\1(?!`)")


@dataclass(slots=True)
class SourceElement:
    """`start` and `end` enclose the tags, `content_start` and `content_end` the content. All index the source."""

    name: str
    attributes: dict[str, str]
    depth: int
    start: int
    content_start: int
    content_end: int
    end: int


def find_elements(source: str) -> list[SourceElement]:
    """Return the elements and comments in document order. An element with no end tag ends with its parent."""
    elements: list[SourceElement] = []
    stack: list[SourceElement] = []
    open_counts: Counter[str] = Counter()

    def close_element(name: str, start: int, end: int) -> None:
        while True:
            element = stack.pop()
            open_counts[element.name] -= 1
            element.content_end, element.end = start, end if element.name == name else start
            if element.name == name:
                return

    for tag in _TAG.finditer(source):
        name = (tag[2] or COMMENT).lower()
        if tag[1]:
            if open_counts[name]:
                close_element(name, *tag.span())
        elif name == COMMENT or not tag[3].startswith((":", "@", ".")):  # <https://...> is a Markdown link
            if name in OPTIONAL_END_ELEMENTS and stack and stack[-1].name == name:
                close_element(name, tag.start(), tag.start())
            element = SourceElement(name, parse_attributes(tag[3] or ""), len(stack), *tag.span(), tag.end(), tag.end())
            elements.append(element)
            is_self_closed = tag[0].endswith("/>") and (name == "svg" or open_counts["svg"])
            if name != COMMENT and name not in VOID_ELEMENTS and not is_self_closed:
                element.content_end = element.end = len(source)
                stack.append(element)
                open_counts[name] += 1
    return elements


def parse_attributes(source: str) -> dict[str, str]:
    pairs = reversed(_ATTRIBUTE.findall(source))  # the first of two with one name counts
    return {name.lower(): unescape("".join(values)) for name, *values in pairs}


def mask_code(markdown: str) -> str:
    """Replace code blocks, code spans and escaped `<` with as many dots, so that indexes stay valid."""
    html = gfm.to_html(markdown, Options.CMARK_OPT_SOURCEPOS, [])
    line_starts = [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]
    parts, position = [], 0
    for first, last, column in _CODE_BLOCK_LINES.findall(html):
        last_line = min(int(last) - (column == "0"), len(line_starts) - 1)
        start = max(line_starts[min(int(first) - 1, last_line)], position)
        end = max(line_starts[last_line] - 1, start)
        parts += [_mask_code_spans(markdown[position:start]), "." * (end - start)]
        position = end
    return "".join(parts) + _mask_code_spans(markdown[position:])


def _mask_code_spans(markdown: str) -> str:
    return _CODE_SPAN.sub(lambda span: "." * len(span[0]), markdown)


def remove_elements(source: str, elements: list[SourceElement]) -> str:
    parts, position = [], 0
    for element in elements:
        parts.append(source[position : element.start])
        position = max(position, element.end)
    return "".join(parts) + source[position:]

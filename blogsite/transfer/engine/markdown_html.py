"""The raw HTML in imported Markdown: what it hid, what the sanitiser drops, and kramdown's reading of it."""

import re
from textwrap import dedent, indent

from blogsite.transfer.engine.html_tidy import DATA_IMAGE, UNSUPPORTED_ELEMENTS, add_frame_note
from posts.engine.html_source import COMMENT, SourceElement, find_elements, mask_code, remove_elements
from posts.engine.markup import convert_markdown
from posts.engine.visibility import NO_SELECTORS, Selectors, find_hidden_elements

MAX_MARKDOWN_BLOCK_DEPTH = 10
_MARKDOWN_ATTRIBUTE = re.compile(r"""\smarkdown(?:=(?:"\w*"|'\w*'|\w+))?(?=[\s>])""")
_BLOCK_CONTAINERS = set("article aside blockquote center dd details div figure footer header li section td".split())
_RAW_BLOCKS = _BLOCK_CONTAINERS | {"table", "ul", "ol", "dl", "p", "summary", "iframe", "h1", "h2", "h3", "h4"}
_SPAN_CONTAINERS = set("address caption dt figcaption h1 h2 h3 h4 h5 h6 p summary th".split())
_LINK_COMMENT = re.compile(r"""^\[[^\]\n]{0,20}\]: +(?:#|<>) +[("'].*[)"'] *$""", re.MULTILINE)
_TEXT_ON_NEXT_LINE = re.compile(r"[ \t]*+\n[ \t]*+[^\s<]")
_MORE = re.compile(r"<!--\s*more\s*-->")
_DATA_URL = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")
_SPACED_TARGET = re.compile(r"""\]\((?![<\s])([^\s()"'<>]++(?: ++[^\s()"'<>]++)++)(?=\)| +["'])""")


def remove_hidden_text(markdown: str, site_selectors: Selectors = NO_SELECTORS) -> str:
    """Remove hidden elements and comments. The API serves a public post's Markdown, and not only its HTML."""
    if "<" not in markdown and "]: " not in markdown:
        return markdown
    masked = mask_code(markdown)
    comments = [
        element
        for element in (find_elements(masked) if "<!--" in masked else ())
        if element.name == COMMENT and not _MORE.fullmatch(masked, element.start, element.end)
        # Inside a paragraph, an unclosed "<!--" is text.
        if masked.endswith("-->", 0, element.end) or masked[element.start - 1 : element.start] in ("", "\n")
    ]
    comments += [
        SourceElement(COMMENT, {}, 0, *match.span(), match.end(), match.end())
        for match in _LINK_COMMENT.finditer(masked)
    ]
    hidden = sorted(comments + find_hidden_elements(masked, site_selectors), key=lambda element: element.start)
    return remove_elements(markdown, hidden)


def report_unsupported_html(markdown: str, notes: list[str]) -> str:
    """Note what the page will not show. Data URLs are also cut, because they can exceed the limit on a text."""
    if "<" not in markdown and "data:" not in markdown:
        return markdown
    masked = mask_code(markdown)
    for element in find_elements(masked):
        if element.name in UNSUPPORTED_ELEMENTS:
            notes.append(f"{UNSUPPORTED_ELEMENTS[element.name]} was left out")
        elif element.name == "iframe":
            add_frame_note(element.attributes.get("src", ""), notes)
    shortened = _DATA_URL.sub(lambda url: url[0] if masked[url.start()] == "." else "data:,", markdown)
    if shortened != markdown:
        notes.append(DATA_IMAGE)
    return shortened


def convert_kramdown(markdown: str, parses_block_html: bool = False, depth: int = 0) -> str:
    """Rewrite `markdown="1"`, indented HTML and link targets with spaces so that CommonMark reads them alike."""
    if depth == 0 and _SPACED_TARGET.search(markdown):
        masked = mask_code(markdown)
        markdown = _SPACED_TARGET.sub(
            lambda target: target[0] if masked[target.start()] == "." else f"](<{target[1]}>", markdown
        )
    if "<" not in markdown or depth > MAX_MARKDOWN_BLOCK_DEPTH:
        return markdown
    markdown = _unindent_html_blocks(markdown, parses_block_html)
    parts, position = [], 0
    for element in find_elements(mask_code(markdown)):
        if element.start >= position and _holds_markdown(element, parses_block_html):
            parts += [markdown[position : element.start], _convert_element(markdown, element, parses_block_html, depth)]
            position = element.end
    return "".join(parts) + markdown[position:]


def _holds_markdown(element: SourceElement, parses_block_html: bool) -> bool:
    mode = element.attributes.get("markdown", "1" if parses_block_html else "0")
    return mode != "0" and element.name in _BLOCK_CONTAINERS | _SPAN_CONTAINERS and element.end > element.content_end


def _unindent_html_blocks(markdown: str, parses_block_html: bool) -> str:
    """In kramdown an HTML block lasts to its end tag. In CommonMark, indented HTML after a blank line is code."""
    masked = mask_code(markdown)
    parts, position = [], 0
    for element in find_elements(masked):
        is_block = element.name in _RAW_BLOCKS and markdown[element.start - 1 : element.start] in ("", "\n")
        if element.start < position or not is_block or element.end == element.content_end:
            continue
        block = markdown[element.start : element.end]
        if not _holds_markdown(element, parses_block_html) and not re.search("<pre|```|~~~", block):
            block = re.sub(r"\n(?:[ \t]*+\n)++(?=[ \t]++<)", "\n", block)
        parts += [markdown[position : element.start], block, _get_separator(markdown, element)]
        position = element.end
    return "".join(parts) + markdown[position:]


def _convert_element(markdown: str, element: SourceElement, parses_block_html: bool, depth: int) -> str:
    start_tag = _MARKDOWN_ATTRIBUTE.sub("", markdown[element.start : element.content_start])
    end_tag = markdown[element.content_end : element.end]
    preceding = markdown[max(element.start - 40, 0) : element.start].rpartition("\n")[2]
    margin = preceding if element.depth == 0 and not preceding.strip() else ""  # in a list item
    first_line, _, rest = markdown[element.content_start : element.content_end].partition("\n")
    content = f"{first_line.lstrip()}\n{dedent(rest)}".strip("\n").rstrip()
    if element.name in _SPAN_CONTAINERS or element.attributes.get("markdown") == "span":
        return start_tag + convert_inline_markdown(content) + end_tag
    content = convert_kramdown(content, parses_block_html, depth + 1)
    return f"{start_tag}\n\n{indent(f'{content}\n\n{end_tag}', margin)}{_get_separator(markdown, element)}"


def _get_separator(markdown: str, element: SourceElement) -> str:
    """Only a blank line ends an HTML block, so one must come between the element and Markdown on the next line."""
    return "\n" if _TEXT_ON_NEXT_LINE.match(markdown, element.end) else ""


def convert_inline_markdown(markdown: str) -> str:
    """Return HTML on one line, with no paragraph around it."""
    html = convert_markdown(" ".join(markdown.split())).strip()
    return html[3:-4] if html.startswith("<p>") and html.endswith("</p>") else html.replace("\n", " ")

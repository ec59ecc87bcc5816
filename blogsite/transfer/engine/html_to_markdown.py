"""HTML as Markdown that an author can go on editing. What Markdown cannot say stays HTML, which CommonMark allows."""

import re
from html import escape

from lxml.etree import XPath
from lxml.html import HtmlElement

from blogsite.transfer.engine.html_tidy import EMBED, format_autolink, parse, remove_hidden, serialise, tidy
from posts.engine.formulas import find_formulas
from posts.engine.visibility import NO_SELECTORS, Selectors

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_WRAPPERS = {"p", "div", "section", "article", "main", "header", "footer", "aside", "center", "nav", "figcaption", "li"}
_KEPT_BLOCKS = {"figure", "table", "dl", "details", "address"}
_BLOCKS = _HEADINGS | _WRAPPERS | _KEPT_BLOCKS | {"ul", "ol", "blockquote", "pre", "hr", "audio", "video"}
_MARKS = {"em": "*", "i": "*", "strong": "**", "b": "**"}
_KEPT_INLINE = {
    *_MARKS,
    "a",
    "abbr",
    "cite",
    "code",
    "del",
    "ins",
    "kbd",
    "mark",
    "q",
    "s",
    "small",
    "sub",
    "sup",
    "u",
    "var",
}
_RENAMED = {"strike": "s", "tt": "code", "acronym": "abbr", "samp": "code"}
_SPECIAL = re.compile(r"[\\*`\[\]<~|^]|\$(?!\d)|&(?=#?\w+;)|_(?![^\W_])|(?<![^\W_])_")
_MAY_BE_SPECIAL = re.compile(r"[\\*`\[\]<~|&_^$]")  # many times quicker to search for
_BLOCK_START = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[#>+=:-]))", re.MULTILINE)
_SPACE = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
_NEEDS_HTML = XPath("@id | @dir | @reversed | li/@id")
_SHOWN_APART = XPath(f".//{EMBED} | pre")  # these are played or highlighted only as blocks of their own
_ADDRESS = re.compile(r"https?://[^\s<>]+")


def to_markdown(markup: str, notes: list[str], *, newlines_break: bool = False) -> str:
    """`newlines_break` is for WordPress's classic editor, where a blank line ends a paragraph and a newline a line."""
    return convert_html(markup, notes, newlines_break=newlines_break)[0]


def convert_html(
    markup: str, notes: list[str], site_selectors: Selectors = NO_SELECTORS, *, newlines_break: bool = False
) -> tuple[str, str]:
    """Return the Markdown of what a browser shows, and the Markdown of that together with the hidden elements."""
    body = parse(markup)
    has_hidden_elements = remove_hidden(body, site_selectors)
    visible_text = _write_markdown(body, notes, newlines_break)
    return visible_text, _write_markdown(parse(markup), [], newlines_break) if has_hidden_elements else visible_text


def _write_markdown(body: HtmlElement, notes: list[str], newlines_break: bool) -> str:
    tidy(body, notes)
    for line_break in body.xpath(".//p[contains(., '$$') or contains(., '\\[') or contains(., '\\begin')]/br"):
        line_break.tail = "\n" + (line_break.tail or "") if newlines_break else " " + (line_break.tail or "")
        line_break.drop_tag()  # a formula must be in one text node to be recognised
    return "\n\n".join(_Writer(newlines_break).blocks(body))


class _Writer:
    """In inline text a newline stands for a line break, and a blank line for the end of a paragraph."""

    def __init__(self, newlines_break: bool) -> None:
        self.newlines_break = newlines_break
        self.last_list: tuple[HtmlElement, bool] | None = None  # and whether it had the other marker

    def blocks(self, parent: HtmlElement) -> list[str]:
        done: list[str] = []
        run = [self.words(parent.text)]
        for child in parent:
            if child.tag in _BLOCKS or (child.tag != "a" and len(child) and _holds_block(child)):
                done += _paragraphs("".join(run)) + self.block(child)
                run = []
            else:
                self.append(run, child)
            run.append(self.tail(child))
        return done + _paragraphs("".join(run))

    def block(self, element: HtmlElement) -> list[str]:
        tag = element.tag
        if tag in ("audio", "video"):
            element.set("controls", "")
            return [f"<figure>{_kept(element)}</figure>"]
        if tag == "figure":
            return self.figure(element)
        if tag in _KEPT_BLOCKS or ((element.attrib or tag in ("ul", "ol")) and _NEEDS_HTML(element)):
            return [_kept(element)]
        if tag in _HEADINGS:
            words = " ".join(self.inline(element).split())
            return ["#" * int(tag[1]) + " " + re.sub("#$", r"\\#", words)] if words else []
        if tag in ("ul", "ol"):
            return self.items(element)
        if tag == "blockquote":
            quoted = "\n\n".join(self.blocks(element))
            return ["\n".join(f"> {line}" if line else ">" for line in quoted.split("\n"))] if quoted else []
        if tag == "pre":
            return [_fenced(element)]
        return ["* * *"] if tag == "hr" else self.blocks(element)

    def figure(self, element: HtmlElement) -> list[str]:
        only_wraps = element.find(".//figcaption") is None and not element.get("class")
        return self.blocks(element) if only_wraps or _SHOWN_APART(element) else [_kept(element)]

    def items(self, element: HtmlElement) -> list[str]:
        if (element.text or "").strip() or any(item.tag != "li" or (item.tail or "").strip() for item in element):
            return [_kept(element)]
        start = element.get("start", "")
        # Two lists in a row would run into one if they had the same marker.
        other = self.last_list == (element.getprevious(), False) and _follows_list(element)
        written = []
        for number, item in enumerate(element, start=int(start) if re.fullmatch("[0-9]{1,8}", start) else 1):
            marker = f"{number}{')' if other else '.'} " if element.tag == "ol" else "+ " if other else "- "
            blocks = self.blocks(item)
            tight = len(blocks) == 2 and re.match(r"(-|1\.) \S", blocks[1]) and not blocks[0].startswith("<")
            text = ("\n" if tight else "\n\n").join(blocks)
            written.append(marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), text))
        self.last_list = (element, other)
        return ["\n".join(written)] if written else []

    def words(self, text: str | None) -> str:
        if not text:
            return ""
        if _MAY_BE_SPECIAL.search(text):
            text = _escape_markdown(text)
        return "\n".join(map(_one_line, text.split("\n"))) if self.newlines_break else _one_line(text)

    def tail(self, element: HtmlElement) -> str:
        words = self.words(element.tail)
        return words.lstrip(" ").removeprefix("\n") if element.tag == "br" else words

    def inline(self, parent: HtmlElement) -> str:
        run = [self.words(parent.text)]
        for child in parent:
            self.append(run, child)
            run.append(self.tail(child))
        return "".join(run)

    def append(self, run: list[str], element: HtmlElement) -> None:
        before = next((part[-1] for part in reversed(run) if part), "")
        span = self.span(element, before)
        if before == "!" and span.startswith("["):
            while not run[-1]:
                run.pop()
            run[-1] = run[-1][:-1] + "\\!"
        run.append(span)

    def span(self, element: HtmlElement, before: str) -> str:
        tag = _RENAMED.get(element.tag, element.tag)
        if tag == "br":
            return "\n"
        if tag == EMBED:
            return f"\n\n{self.words(element.text)}\n\n"
        if tag == "img":
            plain = not element.get("class")
            return (
                f"![{_one_line(self.words(element.get('alt')))}]({_target(element, 'src')})"
                if plain
                else _kept(element)
            )
        if (
            tag == "code"
            and not len(element)
            and before != "`"
            and re.fullmatch(r"[^`\s]([^`\n]*[^`\s])?", element.text or "")
        ):
            return f"`{element.text}`"
        inner = self.inline(element)
        core = inner.strip()
        if tag not in _KEPT_INLINE or (not core and not element.get("id")):
            return f" {inner} " if tag in _BLOCKS else inner
        lead, trail = inner[: len(inner) - len(inner.lstrip())], inner[len(inner.rstrip()) :] if core else ""
        if tag == "a" and element.get("href") and not element.get("id"):
            return f"{lead}[{_one_line(core)}]({_target(element, 'href')}){trail}"
        if tag in _MARKS and _can_mark(element, core, lead or before, trail or element.tail):
            return f"{lead}{_MARKS[tag]}{core}{_MARKS[tag]}{trail}"
        attributes = "".join(f' {name}="{escape(_one_line(value))}"' for name, value in element.items())
        return inner if tag == "a" and not attributes else f"{lead}<{tag}{attributes}>{core}</{tag}>{trail}"


def _escape_markdown(text: str) -> str:
    """Formulas are not escaped, because the renderer shows them as typed."""
    parts, position = [], 0
    for start, end in find_formulas(text):
        parts += [_SPECIAL.sub(r"\\\g<0>", text[position:start]), " ".join(text[start:end].split())]
        position = end
    return "".join(parts) + _SPECIAL.sub(r"\\\g<0>", text[position:])


def _can_mark(element: HtmlElement, core: str, before: str, after: str | None) -> bool:
    """Asterisks work only beside a letter, or with a space on their outer side."""
    if "*" in core or "\n" in core or before == "*":
        return False
    parent_is_block = element.getparent().tag in _BLOCKS or element.getparent().tag == "body"
    opens = core[0].isalnum() or before.isspace() or (not before and parent_is_block)
    following = element.getnext()
    last = not after and (parent_is_block if following is None else following.tag == "br")
    return opens and (core[-1].isalnum() or last or bool(after and (after[0].isspace() or after[0] in ".,;:")))


def _holds_block(element: HtmlElement) -> bool:
    return any(inner.tag in _BLOCKS for inner in element.iterdescendants())


def _follows_list(element: HtmlElement) -> bool:
    previous = element.getprevious()
    return previous.tag == element.tag and not (previous.tail or "").strip()


def _one_line(text: str) -> str:
    return _SPACE.sub(" ", text) if "  " in text or not text.isprintable() else text


def _paragraphs(run: str) -> list[str]:
    done = []
    for paragraph in re.split(r"\n[^\S\n]*\n", run):
        lines = [stripped for line in paragraph.split("\n") if (stripped := line.strip())]
        if len(lines) == 1 and _ADDRESS.fullmatch(lines[0]):
            done.append(format_autolink(re.sub(r"\\(.)", r"\1", lines[0])))
        elif len(lines) == 1 and re.fullmatch("<[^<>]*>", lines[0]):
            done.append(f"<p>{lines[0]}</p>")
        elif lines:
            done.append(_BLOCK_START.sub(r"\g<0>\\", "\\\n".join(lines)))
    return done


def _target(element: HtmlElement, attribute: str) -> str:
    address = re.sub(
        r"[\s()<>\\]",
        lambda found: f"%{ord(found[0]):02X}" if found[0].isascii() else found[0],
        element.get(attribute, "").strip(),
    )
    title = re.sub(r'["\\]', r"\\\g<0>", _one_line(element.get("title", "")))
    return f'{address} "{title}"' if title and address else address


def _fenced(element: HtmlElement) -> str:
    for line_break in element.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    code = element.text_content().replace("\r\n", "\n").strip("\n")
    language = re.search(r"language-(\S+)", " ".join(element.xpath("descendant-or-self::*/@class")))
    fence = fence_for(code)
    return f"{fence}{language[1] if language else ''}\n{code}\n{fence}"


def fence_for(code: str) -> str:
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])


def _kept(element: HtmlElement) -> str:
    """The element as HTML. A blank line would end a CommonMark HTML block, so none is left."""
    for address in element.iter(EMBED):
        address.tag = "a"
        address.set("href", address.text or "")
    markup = serialise(element)
    if element.find(".//pre") is not None:
        return re.sub(r"\n(?=[ \t]*\n)", "&#10;", markup)
    return re.sub(r"\n\s+", "\n", markup)

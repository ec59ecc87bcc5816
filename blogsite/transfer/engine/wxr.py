"""The elements of a WordPress export (WXR), one at a time, so that memory does not grow with the file."""

import re
from collections.abc import Iterator
from functools import cache
from html.entities import html5

from lxml import etree

from blogsite.transfer.engine.transcoding import REPLACEMENT, TranscodedFile
from common.errors import InputError

MAX_ITEM_BYTES = 256 * 2**20
# WordPress copies control characters from posts into its exports, though XML forbids them.
_CONTROLS = bytes(set(range(32)) - {9, 10, 13})
_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_CDATA_START, _CDATA_END = "<![CDATA[", "]]>"
_OTHER_REFERENCE = r"&(?!(?:amp|lt|gt|quot|apos);)(?:(#[0-9]{1,8}|#x[0-9a-fA-F]{1,8}|[a-zA-Z0-9]{1,32});)?"
_HAS_OTHER_REFERENCE = re.compile(_OTHER_REFERENCE)
_CDATA_OR_REFERENCE = re.compile(rf"<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+|{_OTHER_REFERENCE}")
_UNFINISHED_TOKEN = re.compile(r"(?:&[#\w]*|<[!\[A-Z]*|\]\]?)\Z")
_WANTED = (
    "item",
    "link",
    "language",
    "{*}wxr_version",
    "{*}base_blog_url",
    "{*}author",
    "{*}category",
    "{*}tag",
    "{*}term",
)


def channel_elements(file: TranscodedFile) -> Iterator[etree._Element]:
    """The children of <channel> that matter. Each is emptied when the next is asked for."""
    parser = etree.XMLPullParser(
        ["end"], tag=_WANTED, resolve_entities=False, no_network=True, remove_comments=True, huge_tree=True
    )
    name, item_bytes = file.path.name, 0
    try:
        for index, text in enumerate(_repair_references(file.read_chunks())):
            chunk = text.replace("\ufffe", REPLACEMENT).replace("\uffff", REPLACEMENT).encode().translate(_TO_SPACES)
            parser.feed(chunk if index else _clean_prolog(chunk, name))
            item_bytes += len(chunk)
            for element in _finished(parser):
                item_bytes = 0
                yield element
            if item_bytes > MAX_ITEM_BYTES:
                raise InputError(f"{name}: an item is larger than the limit of {MAX_ITEM_BYTES // 2**20} MB.")
        parser.close()
    except etree.XMLSyntaxError as error:
        first = next(iter(parser.feed_error_log.filter_from_errors()), None)
        line, said = (first.line, first.message) if first else (error.lineno, error.msg.rsplit(", line", 1)[0])
        reason = said.replace("Opening and ending tag mismatch", "mismatched tag")
        raise InputError(f"{name}, line {line}: the XML is damaged ({reason.strip()}).") from error
    yield from _finished(parser)


def _clean_prolog(head: bytes, name: str) -> bytes:
    """Blank out the XML declaration, whose encoding no longer applies, and the warnings that PHP prints before it."""
    if b"<!ENTITY" in head.partition(b"<channel")[0]:
        raise InputError(f"{name}: the file declares XML entities, which no WordPress export does.")
    start = head.partition(b"<rss")[0].find(b"<?xml ")
    end = head.find(b"?>", start) + 2 if start >= 0 else 0
    return b"\n" * head.count(b"\n", 0, end) + _declare_prefixes(head[end:])


def _repair_references(chunks: Iterator[str]) -> Iterator[str]:
    """Outside CDATA, rewrite what plug-ins write and XML forbids: a bare `&`, `&nbsp;`, or `&#11;`."""
    remainder, is_in_cdata = "", False
    for chunk in chunks:
        text = remainder + chunk
        unfinished = _UNFINISHED_TOKEN.search(text, max(len(text) - 40, 0))
        text, remainder = (text[: unfinished.start()], unfinished[0]) if unfinished else (text, "")
        prefix = _CDATA_START * is_in_cdata
        text = prefix + text
        is_in_cdata = text.rfind(_CDATA_START) > text.rfind(_CDATA_END)
        if _HAS_OTHER_REFERENCE.search(text):
            text = _CDATA_OR_REFERENCE.sub(_repair_reference, text)
        yield text[len(prefix) :]
    yield remainder


def _repair_reference(match: re.Match[str]) -> str:
    if match[0].startswith("<"):
        return match[0]
    name = match[1] or ""
    if not name.startswith("#"):
        characters = html5.get(f"{name};")
        return "".join(f"&#{ord(character)};" for character in characters) if characters else f"&amp;{match[0][1:]}"
    code = int(name[2:], 16) if name.startswith("#x") else int(name[1:])
    if code < 32 and code in _CONTROLS:
        return " "
    return REPLACEMENT if 0xD800 <= code <= 0xDFFF or code in (0xFFFE, 0xFFFF) or code > 0x10FFFF else match[0]


def _declare_prefixes(head: bytes) -> bytes:
    """Some versions of WordPress use these prefixes without declaring them."""
    start = head.partition(b"<channel")[0]
    missing = [prefix for prefix in (b"atom", b"excerpt", b"media", b"wfw") if b"xmlns:" + prefix not in start]
    return head.replace(b"<rss", b"<rss" + b"".join(b' xmlns:%s="urn:%s"' % (one, one) for one in missing), 1)


def _finished(parser: etree.XMLPullParser) -> Iterator[etree._Element]:
    for _, element in parser.read_events():
        channel = element.getparent()
        if channel is not None and channel.tag == "channel":
            yield element
            element.clear()
            while element.getprevious() is not None:
                del channel[0]


@cache
def name_of(tag: str) -> str:
    """A tag without its namespace, whose address varies between exports. Only the excerpt needs it to be told apart."""
    namespace, _, name = tag.rpartition("}")
    if name == "encoded":
        return "excerpt" if "excerpt" in namespace else "content"
    return name if not namespace or "wordpress.org" in namespace or name == "creator" else tag


def fields_of(element: etree._Element) -> dict[str, str]:
    return {name_of(child.tag): (child.text or "").strip() for child in element.iterchildren(etree.Element)}


def has_damaged_text(element: etree._Element) -> bool:
    return REPLACEMENT in etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def meta_of(element: etree._Element) -> list[tuple[str, str]]:
    pairs = map(fields_of, element.iterchildren("{*}postmeta", "{*}termmeta"))
    return [(pair.get("meta_key", ""), pair.get("meta_value", "")) for pair in pairs]

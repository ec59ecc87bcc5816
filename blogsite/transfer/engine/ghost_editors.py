"""The documents of Ghost's editors, Mobiledoc (1.0 to 5) and Lexical (5 on), as HTML. Both hold the same cards."""

from html import escape
from typing import Any
from urllib.parse import quote

from cmarkgfm.cmark import Options

from blogsite.transfer.engine import html_tidy as build
from posts.engine import gfm
from posts.engine.formulas import mask_formulas, unmask_formulas

_MARKDOWN = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES | Options.CMARK_OPT_HARDBREAKS
_MARKDOWN |= Options.CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE
_TEXT_FORMATS = ("strong", "em", "s", "u", "code", "sub", "sup", "mark")  # Lexical's format bits, lowest first
_ELEMENTS = {"paragraph": "p", "quote": "blockquote", "aside": "blockquote", "listitem": "li"}


def mobiledoc_html(document: Any, notes: list[str]) -> str:
    parts = []
    for kind, *section in document["sections"]:
        if kind == 1:
            tag = "blockquote" if section[0] == "aside" else section[0]
            parts.append(_block(tag, _markers(document, section[1])))
        elif kind == 2:
            parts.append(build.figure(build.image(section[0])))
        elif kind == 3:
            items = "".join(f"<li>{_markers(document, item)}</li>" for item in section[1])
            parts.append(f"<{section[0]}>{items}</{section[0]}>")
        else:
            name, payload = document["cards"][section[0]][:2]
            parts.append(_card(name.removeprefix("card-"), payload, notes))
    return "".join(parts)


def _markers(document: Any, markers: Any) -> str:
    parts, opened = [], []
    for is_atom, starts, ends, value in markers:
        for index in starts:
            tag, *rest = document["markups"][index]
            attributes = dict(zip(rest[0][::2], rest[0][1::2], strict=True)) if rest else {}
            parts.append(f'<a href="{escape(attributes.get("href", ""))}">' if tag == "a" else f"<{tag}>")
            opened.append(tag)
        if is_atom:
            name, words = document["atoms"][value][:2]
            parts.append("<br>" if name == "soft-return" else escape(words))
        else:
            parts.append(escape(value))
        parts += [f"</{opened.pop()}>" for _ in range(ends)]
    return "".join(parts)


def lexical_html(document: Any, notes: list[str]) -> str:
    return _node(document["root"], notes)


def _node(node: Any, notes: list[str]) -> str:
    kind = node.get("type", "root").removeprefix("extended-")
    if kind == "linebreak":
        return "<br>"
    if "text" in node and "children" not in node:
        words = escape(node["text"])
        for bit, tag in enumerate(_TEXT_FORMATS):
            if (node.get("format") or 0) >> bit & 1:
                words = f"<{tag}>{words}</{tag}>"
        return words
    if "children" not in node:
        return _card(kind, node, notes)
    inner = "".join(_node(child, notes) for child in node["children"])
    if kind in ("link", "autolink"):
        return f'<a href="{escape(node["url"])}">{inner}</a>'
    if kind == "list":
        # Lexical gives a nested list an item of its own; it belongs to the item before.
        inner = inner.replace("</li><li><ul>", "<ul>").replace("</li><li><ol ", "<ol ")
        numbered = node.get("listType") == "number"
        return f'<ol start="{int(node.get("start") or 1)}">{inner}</ol>' if numbered else f"<ul>{inner}</ul>"
    element = node["tag"] if kind == "heading" else _ELEMENTS.get(kind)
    return _block(element, inner) if element else inner


def _block(tag: str, inner: str) -> str:
    """Ghost gives each heading an id, which links in the text may name."""
    anchor = f' id="{quote(build.urlised(build.plain_text(inner)))}"' if tag.startswith("h") else ""
    return f"<{tag}{anchor}>{inner}</{tag}>"


def _card(name: str, card: Any, notes: list[str]) -> str:
    def get(key: str) -> str:
        return card.get(key) or ""

    def picture(key: str) -> str:
        return f"<p>{build.image(get(key))}</p>"

    def button(is_shown: object, address: str = "buttonUrl", words: str = "buttonText") -> str:
        return f"<p>{build.link(get(address), get(words))}</p>" if is_shown and get(address) else ""

    match name:
        case "markdown":
            return unmask_formulas(gfm.to_html(mask_formulas(get("markdown")), _MARKDOWN, ["table", "strikethrough"]))
        case "html":
            return get("html")
        case "hr" | "horizontalrule":
            return "<hr>"
        case "code" | "codeblock":
            code = f'<pre class="language-{escape(get("language"))}">{escape(get("code"))}</pre>'
            return build.figure(code, get("caption"))
        case "image":
            return build.figure(build.image(get("src"), get("alt"), get("href")), get("caption"))
        case "gallery":
            pictures = [build.image(one["src"], one.get("alt") or "") for one in card.get("images") or []]
            return build.figure("".join(pictures), get("caption"), "gallery")
        case "video" | "audio":
            return build.figure(build.player(name, get("src")), get("caption") or escape(get("title")))
        case "embed":
            is_quoted = not get("url") or get("html").startswith("<blockquote")  # a tweet brings its words
            return build.figure(get("html") if is_quoted else build.embed(get("url")), get("caption"))
        case "bookmark":
            about = card.get("metadata") or {}
            shown = build.described_link(get("url"), about.get("title") or "", about.get("description") or "")
            return f"{shown}<div>{get('caption')}</div>"
        case "button":
            return button(True)
        case "file":
            return build.described_link(get("src"), get("fileTitle") or get("fileName"), get("fileCaption"))
        case "callout":
            return f"<blockquote>{escape(get('calloutEmoji'))} {get('calloutText')}</blockquote>"
        case "toggle":
            return build.toggle(get("heading"), get("content"))
        case "header":
            words = f"<h2>{get('header')}</h2><p>{get('subheader')}</p>"
            return picture("backgroundImageSrc") + words + button(get("buttonEnabled"))
        case "call-to-action":
            words = f"<div>{get('textValue')}</div>"
            label = f"<div>{get('sponsorLabel')}</div>" if get("hasSponsorLabel") else ""
            return label + picture("imageUrl") + words + button(card.get("showButton", True))
        case "product":
            words = f"<h3>{get('productTitle')}</h3><div>{get('productDescription')}</div>"
            return (
                picture("productImageSrc") + words + button(get("productButtonEnabled"), "productUrl", "productButton")
            )
    if name != "paywall":
        notes.append(f"a card of the type “{name}” was left out")
    return ""

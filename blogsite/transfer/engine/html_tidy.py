"""Other systems' HTML, reduced to the plain forms that Tagvine shows: figures, galleries, and addresses for embeds."""

import re
from html import escape
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from common.errors import InputError
from posts.engine.embeds import parse_embed
from posts.engine.visibility import NO_SELECTORS, UNRENDERED_ELEMENTS, Selectors, is_hidden, parse_hiding_selectors

EMBED = "embed-address"  # our own element: its text is an address that gets a paragraph to itself
_PARSER = HTMLParser(remove_comments=True, remove_pis=True)
_NOT_XML = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*(?:[0-8]|1[124-9]|2\\d|3[01])|[xX]0*(?:[0-8bcefBCEF]|1[\\da-fA-F]));"
)
DATA_IMAGE = "a picture that was pasted in as data was left out"
UNSUPPORTED_ELEMENTS = {
    "script": "a script",
    "form": "a form",
    "object": "a plug-in object",
    "applet": "a plug-in object",
    "svg": "an inline SVG drawing or icon",
    "canvas": "a canvas drawing",
    "math": "the layout of a MathML formula",
}
_DROPPED = ("script", "form", "object", "applet", "svg", "canvas")
_SILENT = ("style", "input", "select", "textarea", "template", "link", "meta", "head", "title", "noscript")
_LONG_DATA_URL = re.compile(r"(data:[\w/+.-]+;base64,)[\w+/=]{100000,}")  # it could exceed the parser's limit
_MAY_BE_HIDDEN = etree.XPath(
    f".//*[@style or @class or @id or @hidden or self::{' or self::'.join(('dialog', *UNRENDERED_ELEMENTS))}]"
    "[not(ancestor::svg)]"
)
_KEPT_ATTRIBUTES = {
    *("href", "src", "alt", "title", "width", "height", "colspan", "rowspan", "scope", "start", "reversed"),
    *("controls", "poster", "type", "cite", "datetime", "open", "lang", "dir", "id", "class"),
}
_KEPT_CLASS = re.compile(r"gallery|align(left|right|center)|language-[\w+#-]+")
_GALLERIES = {"wp-block-gallery", "kg-gallery-card", "tiled-gallery", "wp-block-jetpack-tiled-gallery", "gallery"}


def parse(markup: str) -> HtmlElement:
    """The markup's body element."""
    markup = _NOT_XML.sub(" ", markup).replace("<![CDATA[", "&lt;![CDATA[")  # or it would pass for a comment
    markup = _LONG_DATA_URL.sub(r"\1", markup)
    body = document_fromstring(f"<html><body>{markup}</body></html>", parser=_PARSER).body
    if any(error.level == etree.ErrorLevels.FATAL for error in _PARSER.error_log):
        raise InputError("the HTML is nested more than 250 deep, or has a text of more than 10 MB.")
    return body


def plain_text(markup: str) -> str:
    """The words of a title or an excerpt, on one line."""
    if re.search("[<&]", markup):
        remove_hidden(body := parse(markup))
        etree.strip_elements(body, "script", "style", with_tail=False)
        markup = body.text_content()
    return " ".join(markup.split())


def remove_hidden(body: HtmlElement, site_selectors: Selectors = NO_SELECTORS) -> bool:
    """Remove the elements that a browser does not show, and return whether there were any."""
    selectors = parse_hiding_selectors([style.text or "" for style in body.iter("style")])
    candidates = body.iterdescendants(etree.Element) if selectors else _MAY_BE_HIDDEN(body)
    hidden = [element for element in candidates if is_hidden(element.tag, element.attrib, selectors, site_selectors)]
    for element in hidden:
        element.drop_tree()
    return bool(hidden)


def add_frame_note(url: str, notes: list[str]) -> None:
    if not parse_embed(url):
        notes.append("an embedded frame is not a YouTube, Vimeo or PeerTube player, so it is now a link")


def format_autolink(url: str) -> str:
    """Markdown leaves trailing punctuation out of a bare URL, and a video's id may end in `_`."""
    return f"<{url}>" if url.endswith(tuple("_*~.,:!?")) else url


def urlised(words: str) -> str:
    """Words as blog programs put them in an address or an anchor."""
    return re.sub(r"\s+", "-", re.sub(r"[!-,/:-@\[-^`{-~]", "", words).strip()).lower()


def figure(inner: str, caption: str = "", css_class: str = "") -> str:
    opening = f'<figure class="{escape(css_class)}">' if css_class else "<figure>"
    return f"{opening}{inner}{f'<figcaption>{caption}</figcaption>' if caption.strip() else ''}</figure>"


def image(address: str, alt: str = "", target: str = "") -> str:
    picture = f'<img src="{escape(address)}" alt="{escape(alt)}">' if address else ""
    return f'<a href="{escape(target)}">{picture}</a>' if picture and target else picture


def player(tag: str, address: str) -> str:
    return f'<{tag} controls src="{escape(address)}"></{tag}>'


def link(address: str, words: str) -> str:
    return f'<a href="{escape(address)}">{escape(words or address)}</a>'


def described_link(address: str, words: str, description: str) -> str:
    return f"<p>{link(address, words)}<br>{escape(description)}</p>"


def toggle(heading: str, content: str) -> str:
    return f"<details><summary>{heading}</summary>{content}</details>"


def embed(address: str) -> str:
    return f"<{EMBED}>{escape(address)}</{EMBED}>"


def tidy(body: HtmlElement, notes: list[str]) -> None:
    for frame in body.iter("iframe", "embed"):
        add_frame_note(_get_frame_url(frame), notes)
    for element in list(body.iter("iframe", "embed", "div", "figure", "ul", "pre")):
        _simplify(element)
    lost = dict.fromkeys(UNSUPPORTED_ELEMENTS[element.tag] for element in body.iter(*UNSUPPORTED_ELEMENTS))
    notes += [f"{description} was left out" for description in lost]
    for element in list(body.iter(*_DROPPED, *_SILENT)):
        element.drop_tree()
    for picture in body.xpath(".//img[starts-with(@src, 'data:') or (not(@src) and @data-src)]"):
        _replace_data_picture(picture, notes)
    anchors = {address[1:] for address in body.xpath(".//a/@href") if address.startswith("#")}
    for element in body.iterdescendants():
        if element.attrib:
            _prune_attributes(element, anchors)
    for wrapper in body.xpath(".//span[not(@*)]"):
        wrapper.tag = "bare-span"
    etree.strip_tags(body, "bare-span")


def _simplify(element: HtmlElement) -> None:
    classes = set(element.get("class", "").split())
    if element.tag in ("iframe", "embed"):
        _replace(element.getparent() if element.getparent().tag == "object" else element, _frame(element))
    elif element.tag == "pre":
        language = element.get("data-enlighter-language") or element.get("lang")
        said = f"language-{language}" if language else element.get("class", "")
        if found := re.search(r"(?:brush:\s*|lang(?:uage)?[-:])([\w+#-]+)", said):
            element.set("class", f"language-{found[1]}")
    elif classes & _GALLERIES:
        _replace(element, _gallery(element))
    elif "wp-block-embed__wrapper" in classes and not len(element):
        _replace(element, embed((element.text or "").strip()))
    elif classes and (simple := _ghost_card(element, classes)):
        _replace(element, simple)
    elif "wp-block-file" in classes:
        for button in element.find_class("wp-block-file__button") if len(element.findall("a")) > 1 else ():
            button.drop_tree()
    elif background := re.search(r"""background-image:\s*url\(["']?([^"'()]+)""", element.get("style", "")):
        if background[1] not in element.xpath("img/@src"):
            element.addprevious(parse(f"<p>{image(background[1])}</p>")[0])  # a cover block's picture
    elif "kg-signup-card" in classes:
        element.tag = "form"  # its heading invites readers to a form that cannot come along
    elif "kg-callout-card" in classes:
        element.tag = "blockquote"
    elif "wp-caption" in classes:
        element.tag = "figure"
        for caption in element.find_class("wp-caption-text"):
            caption.tag = "figcaption"


def _ghost_card(card: HtmlElement, classes: set[str]) -> str:
    def words(*names: str) -> str:
        return " ".join(part.text_content().strip() for name in names for part in card.find_class(f"kg-{name}"))

    if classes & {"kg-bookmark-card", "kg-file-card"}:
        title, about = words("bookmark-title", "file-card-title"), words("bookmark-description", "file-card-caption")
        return described_link(card.xpath("string(.//a/@href)"), title, about) + _caption(card)
    if classes & {"kg-video-card", "kg-audio-card"}:
        tag = "video" if "kg-video-card" in classes else "audio"
        return figure(player(tag, card.xpath(f"string(.//{tag}/@src)")) + _caption(card), escape(words("audio-title")))
    if "kg-toggle-card" in classes:
        return toggle(
            escape(words("toggle-heading-text")), "".join(map(serialise, card.find_class("kg-toggle-content")))
        )
    return ""


def _replace_data_picture(picture: HtmlElement, notes: list[str]) -> None:
    if address := picture.get("data-src") or picture.get("data-lazy-src"):  # a placeholder for lazy loading
        picture.set("src", address)
    else:
        notes.append(DATA_IMAGE)
        picture.drop_tree()


def _get_frame_url(element: HtmlElement) -> str:
    return re.sub("^//", "https://", (element.get("data-src") or element.get("src", "")).strip())


def _frame(element: HtmlElement) -> str:
    url = _get_frame_url(element)
    player = parse_embed(url)
    return embed(player.page_url if player else url)


def _gallery(element: HtmlElement) -> str:
    figures = []
    for picture in element.iter("img"):
        holder = next(picture.iterancestors("figure", "li", "dl"), element)
        caption = "" if holder is element or len(list(islice(holder.iter("img"), 2))) > 1 else _caption(holder)
        address = picture.get("src", "")
        # A gallery shows small, cropped pictures, so each leads to the whole one.
        whole = f'<a href="{escape(address)}" title="{escape(address.rpartition("/")[2])}">'
        figures.append(figure(f"{whole}{image(address, picture.get('alt', ''))}</a>{caption}"))
    return (
        figure("\n" + "\n".join(figures) + "\n" + _caption(element), css_class="gallery")
        if figures
        else serialise(element)
    )


def _caption(element: HtmlElement) -> str:
    return "".join(serialise(caption) for caption in element.findall("figcaption"))


def _replace(element: HtmlElement, markup: str) -> None:
    if element.getparent() is None:
        return
    new = parse(markup)
    element.clear(keep_tail=True)
    element.extend(new)
    element.drop_tag()


def _prune_attributes(element: HtmlElement, anchors: set[str]) -> None:
    if element.get("name") in anchors:
        element.set("id", element.get("name"))
    kept = {name: value for name, value in element.items() if name in _KEPT_ATTRIBUTES}
    if kept.get("dir") == "ltr" and not element.xpath("ancestor::*[@dir]"):  # editors put it on every paragraph
        del kept["dir"]
    if kept.get("id") not in anchors:
        kept.pop("id", None)
    if classes := " ".join(filter(_KEPT_CLASS.fullmatch, kept.pop("class", "").split())):
        kept["class"] = classes
    if len(kept) != len(element.attrib) or "class" in kept:
        element.attrib.clear()
        element.attrib.update(kept)


def serialise(element: HtmlElement) -> str:
    return etree.tostring(element, encoding="unicode", method="html", with_tail=False)

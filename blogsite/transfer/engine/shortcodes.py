"""WordPress's [shortcodes] as HTML."""

import re
from dataclasses import dataclass, field
from html import escape, unescape

from blogsite.transfer.engine import html_tidy as build

_LANGUAGES = {"bash", "cpp", "csharp", "css", "html", "java", "javascript", "js", "php", "python", "ruby", "sql", "xml"}
_WRAPPING = {
    "caption",
    "wp_caption",
    "embed",
    "audio",
    "video",
    "youtube",
    "embedyt",
    "sourcecode",
    "code",
    *_LANGUAGES,
}
_NAMES = "|".join(sorted({*_WRAPPING, "gallery", "playlist", "vimeo", "wpvideo"}))
_BUILDERS = r"/?(?:vc|et_pb|fusion)_\w++"  # the page builders WPBakery, Divi and Avada
_OPENING = re.compile(rf"(?<!\[)\[({_NAMES}|{_BUILDERS})(?![\w-])([^\[\]]{{0,4000}})\]")
_UNKNOWN = re.compile(
    r"\[(?=/[\w-]++\]|[a-z][\w-]* +[\w-]+=|[a-z]++[_-][a-z_-]++ ?/?\])/?([a-z][\w-]*+)[^\[\]]{0,4000}\]"
)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_CODE = re.compile(r"<(pre|code)\b[^<>]*+>[^<]*+")
_ADDRESS = re.compile(r"https?://[^\s\"'<>|,]+")
_PICTURE_FILE = re.compile(r"\.(jpe?g|png|gif|webp|avif)$", re.IGNORECASE)
_PICTURE = re.compile(r"\s*((?:<a [^>]*>\s*)?<img [^>]*>(?:\s*</a>)?)(.*)", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Attachment:
    address: str
    alt: str
    caption: str
    order: int


@dataclass
class Attachments:
    by_id: dict[str, Attachment] = field(default_factory=dict)
    by_post: dict[str, list[Attachment]] = field(default_factory=dict)


def attributes_of(written: str) -> dict[str, str]:
    return {found[1].lower(): found[2] or found[3] or found[4] or "" for found in _ATTRIBUTE.finditer(written)}


def expand(markup: str, post_id: str, attachments: Attachments, notes: list[str]) -> str:
    parts, position = [], 0
    unclosed: set[str] = set()
    while found := _OPENING.search(markup, position):
        name, inner, end = found[1], "", found.end()
        if name in _WRAPPING - unclosed:
            closing = markup.find(f"[/{name}]", end)
            if closing < 0:
                unclosed.add(name)
            elif markup.find(f"[{name}", end, closing) < 0:
                inner, end = markup[end:closing], closing + len(name) + 3
        if name in ("gallery", "playlist"):
            replacement = _gallery(attributes_of(found[2]), post_id, attachments, notes)
        elif re.fullmatch(_BUILDERS, name):
            replacement = _builder_part(attributes_of(found[2]), attachments, notes)
        else:
            replacement = _shortcode(name, found[2], inner)
        parts += [markup[position : found.start()], replacement or markup[found.start() : end]]
        position = end
    expanded = "".join(parts) + markup[position:]
    prose = _CODE.sub("", expanded)
    notes += [f"the shortcode [{name}] was kept as text" for name in dict.fromkeys(_UNKNOWN.findall(prose))]
    return expanded


def _shortcode(name: str, written: str, inner: str) -> str:
    attributes = attributes_of(written)
    if name in ("caption", "wp_caption"):
        picture = _PICTURE.fullmatch(inner)
        shown, caption = (picture[1], picture[2].strip()) if picture else (inner, "")
        return build.figure(shown, caption or attributes.get("caption", ""), attributes.get("align", ""))
    if name in ("code", "sourcecode", *_LANGUAGES):
        language = name if name in _LANGUAGES else escape(attributes.get("language") or attributes.get("lang", ""))
        return f'<pre class="language-{language}">{escape(unescape(inner))}</pre>' if inner else ""
    if name == "wpvideo":
        return build.embed(f"https://videopress.com/v/{written.split()[0]}") if written.split() else ""
    if name == "vimeo" and (number := re.match(r"\s+(\d+)\b", written)):
        return build.embed(f"https://vimeo.com/{number[1]}")
    attributes.pop("poster", None)
    named = [attributes[key] for key in ("src", "mp4", "mp3", "webm", "m4a", "ogg", "ogv", "wav") if key in attributes]
    addresses = named or _ADDRESS.findall(f"{written} {inner}")
    if not addresses:
        return ""
    address = unescape(addresses[0])
    is_file = name in ("audio", "video") and not re.search(r"youtu\.?be|vimeo\.com", address)
    return build.player(name, address) if is_file else build.embed(address)


def _builder_part(attributes: dict[str, str], attachments: Attachments, notes: list[str]) -> str:
    """Rows and columns go. What they hold stays, as do the headings, pictures and links in their settings."""
    get = attributes.get
    if (note := "a page builder's layout was left out, and its text, pictures and links kept") not in notes:
        notes.append(note)
    ids = re.split(r"\s*,\s*", get("images") or get("gallery_ids") or get("image", ""))
    files = [attachments.by_id[key] for key in ids if key in attachments.by_id]
    parts = [build.figure(build.image(file.address, file.alt)) for file in files]
    for address in _ADDRESS.findall(unescape(get("src") or get("image") or get("link", "")))[:1]:
        parts.append(build.figure(build.image(address)) if _PICTURE_FILE.search(address) else build.embed(address))
    if address := get("button_url"):
        parts.append(f"<p>{build.link(unescape(address), unescape(get('button_text', '')))}</p>")
    heading = get("title") or get("heading") or get("text")
    return "".join([f"<h3>{heading}</h3>" if heading else "<p></p>", *parts])


def _gallery(attributes: dict[str, str], post_id: str, attachments: Attachments, notes: list[str]) -> str:
    if wanted := re.findall(r"\d+", attributes.get("ids") or attributes.get("include", "")):
        files = [attachments.by_id[key] for key in wanted if key in attachments.by_id]
    else:
        files = sorted(attachments.by_post.get(attributes.get("id", post_id), []), key=lambda file: file.order)
    if len(files) < max(len(wanted), 1):
        notes.append("a gallery names files that are not in the export")
    pictures = [file for file in files if _PICTURE_FILE.search(file.address)]
    others = [f"<p>{build.link(file.address, '')}</p>" for file in files if wanted and file not in pictures]
    figures = "".join(build.figure(build.image(file.address, file.alt), file.caption) for file in pictures)
    return (build.figure(figures, css_class="gallery") if figures else "") + "".join(others)

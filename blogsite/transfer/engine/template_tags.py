"""What single shortcodes and Liquid tags stand for. Themes name their own, so many are known by their arguments."""

import re
from collections.abc import Callable
from html import escape
from urllib.parse import urlencode

from blogsite.transfer.engine import html_tidy as build
from blogsite.transfer.engine.markdown_html import convert_inline_markdown
from posts.engine.embeds import parse_embed

_PLAYERS = {"youtube": "https://www.youtube.com/watch?v={}", "vimeo": "https://vimeo.com/{}"}
_ELSEWHERE = {
    "x": "https://x.com/{}/status/{}",
    "instagram": "https://www.instagram.com/p/{}/",
    "gist": "https://gist.github.com/{}/{}",
}
_FILES = {
    "img": re.compile(r"[^\n=]+\.(?:jpe?g|png|gif|webp|avif|svg)(?:[?#]\S*)?", re.IGNORECASE),
    "video": re.compile(r"[^\n=]+\.(?:mp4|webm|mov|m4v)(?:[?#]\S*)?", re.IGNORECASE),
    "audio": re.compile(r"[^\n=]+\.(?:mp3|m4a|ogg|wav)(?:[?#]\S*)?", re.IGNORECASE),
}
_ARGUMENT = re.compile(
    r"""(?:([\w-]++)(?:\s*+=\s*+|:\s*+(?=["'])))?(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|`([^`]*+)`|(\S++))""", re.DOTALL
)
_CAPTION_KEYS = ("title", "caption", "description", "attr", "alt")


def known_tag(name: str, written: str, address_of: Callable[[str], str]) -> str | None:
    """The tag as Markdown, or None if it is not understood."""
    named, words = _arguments(written)
    if name in ("ref", "relref", "post_url", "link") and (name != "link" or not named):
        return address_of(named.get("path", words[0]))
    if name in _PLAYERS:
        return build_player(name, named.get("id", words[0]), named)
    if name in ("youtube_playlist", "youtube-playlist", "youtubepl", "ytplaylist"):
        return build_player("youtube", f"videoseries?list={named.get('id', words[0])}", named)
    player = re.search("youtube|vimeo", f"{name} {words[0]} {named.get('provider')}".lower())
    if player and "id" in named:
        return build_player(player[0], named["id"], named)
    if name in ("x", "tweet", "twitter"):
        return f"\n{_ELSEWHERE['x'].format(named.get('user', 'i'), named.get('id', words[-1]))}\n"
    if name in _ELSEWHERE:
        return f"\n{_ELSEWHERE[name].format(*'/'.join(words).split('/'), '')}\n"
    if name == "figure" and "src" in named:
        return _figure("img", named["src"], named)
    candidates = (value for key, value in named.items() if key not in ("poster", *_CAPTION_KEYS))
    for value in (named.get("src", ""), *candidates, *words):
        if media := build_media(value, named):
            return media
    return None


def build_player(provider: str, video: str, arguments: dict[str, str]) -> str:
    """`video` is an id, perhaps with a query, or a whole URL."""
    url = video if "//" in video else _PLAYERS[provider].format(video)
    if query := urlencode({key: value for key, value in arguments.items() if key in ("start", "end", "list", "h")}):
        url += f"{'&' if '?' in url else '?'}{query}"
    embed = parse_embed(url)
    return f"\n{build.format_autolink(embed.page_url if embed else url)}\n"


def build_media(url: str, arguments: dict[str, str]) -> str | None:
    """Return a player or a figure, or None if `url` is neither a video's page nor a media file."""
    if embed := parse_embed(url):
        return f"\n{build.format_autolink(embed.page_url)}\n"
    kind = next((kind for kind, pattern in _FILES.items() if pattern.fullmatch(url)), None)
    return _figure(kind, url, arguments) if kind else None


def build_caption(written: str) -> str:
    return _build_caption(_arguments(written)[0])


def remains_of(written: str) -> str:
    """What a reader saw of a tag that is not understood: its title, and where it led."""
    get = _arguments(written)[0].get
    title = f"**{words}**\n\n" if (words := get("summary") or get("title")) else ""
    return title + (
        f"<{address}> " if re.fullmatch(r"https?://[^\s<>]+", address := get("href") or get("url", "")) else ""
    )


def _arguments(written: str) -> tuple[dict[str, str], list[str]]:
    named, positional = {}, []
    for key, double_quoted, *others in _ARGUMENT.findall(written):
        value = double_quoted.replace('\\"', '"') + "".join(others)
        if key:
            named[key.lower()] = value
        else:
            positional.append(value)
    return named, positional or [""]


def _build_caption(arguments: dict[str, str]) -> str:
    """Hugo renders `caption` and `attr` as Markdown, and `title` as plain text."""
    caption, description, credit = (
        convert_inline_markdown(arguments.get(key, "")) for key in ("caption", "description", "attr")
    )
    if credit and (url := arguments.get("attrlink")):
        credit = f'<a href="{escape(url)}">{credit}</a>'
    return " ".join(filter(None, (escape(arguments.get("title", "")), caption, description, credit)))


def _figure(kind: str, address: str, named: dict[str, str]) -> str:
    caption = _build_caption(named)
    shown = (
        build.image(address, named.get("alt", ""), named.get("link", ""))
        if kind == "img"
        else build.player(kind, address)
    )
    return f"\n{build.figure(shown, caption)}\n"

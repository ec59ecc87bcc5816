"""Players on other sites."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_YOUTUBE = re.compile(
    r"(?:www\.|m\.)?(?:youtube(?:-nocookie)?\.com/(?:(?:embed|shorts|live|v)/([\w-]{11})|watch|playlist|embed)"
    r"|youtu\.be/([\w-]{11}))(?:/.*)?",
    re.ASCII,
)
_VIMEO = re.compile(
    r"(?:www\.|player\.)?vimeo\.com/(?:video/|channels/[\w-]+/|(?:groups|album|showcase)/[\w-]+/videos?/)?"
    r"(\d+)(?:/([0-9a-f]+))?(?:/.*)?",
    re.ASCII,
)
# PeerTube runs on any host, so it is known by its paths and its two forms of id.
_PEERTUBE = re.compile(
    rf"([a-z0-9-]+(?:\.[a-z0-9-]+)+)/(?:w|videos/watch|videos/embed)/({UUID}|[1-9A-HJ-NP-Za-km-z]{{22}})(?:/.*)?"
)
_URL = re.compile(r"(?:https?:)?//([^\s?&#]+)[?&]?([^\s#]*)#?(\S*)")
_DURATION = re.compile(r"(?:(\d{1,3})h)?(?:(\d{1,4})m)?(?:(\d{1,6})s?)?", re.ASCII)
_ID = re.compile(r"[\w,-]{1,600}", re.ASCII)


@dataclass(frozen=True)
class Embed:
    """Both URLs keep the parameters that select what plays: a private key, a playlist, a start and an end."""

    page_url: str
    player_url: str


def parse_embed(url: str) -> Embed | None:
    """Parse the URL of a YouTube, Vimeo or PeerTube page or player."""
    if not (parts := _URL.fullmatch(url.strip())):
        return None
    location, pairs = parts[1], parse_qsl(parts[3]) + parse_qsl(parts[2].replace("?", "&"))
    query = {name: value for name, value in pairs if _ID.fullmatch(value)}
    start = _parse_seconds(query.get("start") or query.get("t", ""))
    if match := _YOUTUBE.fullmatch(location):
        return _build_youtube_embed(match[1] or match[2] or query.get("v", ""), query, start)
    if match := _VIMEO.fullmatch(location):
        key, fragment = match[2] or query.get("h", ""), f"#t={start}s" if start else ""
        return Embed(
            f"https://vimeo.com/{match[1]}{f'/{key}' if key else ''}{fragment}",
            f"https://player.vimeo.com/video/{match[1]}{_build_query(h=key, autoplay=1, dnt=1)}{fragment}",
        )
    if match := _PEERTUBE.fullmatch(location):
        times = {"start": start, "stop": _parse_seconds(query.get("stop", ""))}
        return Embed(
            f"https://{match[1]}/w/{match[2]}{_build_query(**times)}",
            f"https://{match[1]}/videos/embed/{match[2]}{_build_query(**times, autoplay=1, p2p='0')}",
        )
    return None


def player_url(address: str) -> str | None:
    """The embeddable player for a YouTube, Vimeo or PeerTube address."""
    embed = parse_embed(address)
    return embed.player_url if embed else None


def _build_youtube_embed(video_id: str, query: dict[str, str], start: int) -> Embed | None:
    player = "https://www.youtube-nocookie.com/embed/"
    selection = {name: query.get(name, "") for name in ("list", "index", "playlist")}
    selection |= {"start": str(start or ""), "end": str(_parse_seconds(query.get("end", "")) or "")}
    # "videoseries" and "live_stream" have the length of a video's id.
    if video_id == "live_stream":
        url = f"{player}live_stream{_build_query(channel=query.get('channel'))}"
        return Embed(url, f"{url}&autoplay=1") if "channel" in query else None
    if len(video_id) == 11 and video_id != "videoseries":
        page = f"watch{_build_query(v=video_id, **selection)}"
    elif selection["list"]:
        video_id, page = "videoseries", f"playlist{_build_query(**selection)}"
    else:
        return None
    return Embed(f"https://www.youtube.com/{page}", f"{player}{video_id}{_build_query(**selection, autoplay=1)}")


def _parse_seconds(duration: str) -> int:
    """Parse `90`, `90s` or `1m30s`. Anything else is 0."""
    match = _DURATION.fullmatch(duration)
    return sum(int(part or 0) * unit for part, unit in zip(match.groups(), (3600, 60, 1), strict=True)) if match else 0


def _build_query(**parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value}, safe=",")
    return f"?{query}" if query else ""

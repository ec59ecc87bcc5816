"""The front matter keys that themes use for one thing under many names, and the keys that are not imported."""

from collections.abc import Iterator
from typing import Any

from blogsite.transfer.engine.markdown_access import scalar
from blogsite.transfer.engine.records import Person
from blogsite.transfer.engine.site_settings import Settings, section, texts
from blogsite.transfer.engine.template_tags import build_media, build_player
from common import values

_DATE_KEYS = {
    "date": ("date",),
    "publishdate": ("publishdate", "pubdate", "published", "publish_date"),
    "lastmod": ("lastmod", "last_modified_at", "updated", "modified"),
    "expirydate": ("expirydate", "unpublishdate", "expiry_date", "expires", "expiration_date", "expirationdate"),
}
_COVER_KEYS = (
    *("cover", "image", "featured_image", "featuredimage", "featureimage", "feature_image", "cover_image", "cover-img"),
    *("header-img", "images", "thumbnail", "header"),
)
_COVER_URL_KEYS = ("image", "path", "src", "feature", "overlay_image")
_PLAYER_KEYS = {f"{host}{suffix}": host for host in ("youtube", "vimeo") for suffix in ("", "id", "_id", "-id", "_url")}
_MEDIA_KEYS = ("video", "videos", "video_url", "videourl", "audio", "audio_url", "podcast")
# Keys that are imported whenever they are present, or that only select a template.
_IMPORTED_KEYS = {
    *"title slug url permalink aliases redirect_from author authors layout type params translationkey".split(),
    *"tag tags category categories series draft published private headless hidden unlisted password".split(),
    *("build", "_build"),
}


class FrontMatterFields:
    """Reads `settings`, and records each key that it uses, so that the others can be reported."""

    def __init__(self, settings: Settings, site_config: Settings) -> None:
        self.settings, self._site_config = settings, site_config
        self._used_keys = set(_IMPORTED_KEYS)
        self._unused_subkeys: list[str] = []

    def get_text(self, *keys: str) -> str:
        """Return the first of `keys` that holds text."""
        key = next((key for key in keys if _is_text(self.settings.get(key))), "")
        self._used_keys.add(key)
        return values.line(scalar(self.settings.get(key)), key)

    def is_off(self, key: str) -> bool:
        is_boolean = _is_boolean(self.settings.get(key))
        self._used_keys.update([key] * is_boolean)
        return is_boolean and not values.flag(self.settings[key], key)

    def get_date_value(self, name: str) -> Any:
        """Return the unparsed value. Hugo's `frontmatter` setting can name further keys for each date."""
        configured = [key.lower() for key in texts(section(self._site_config, "frontmatter").get(name))]
        for key in (*configured, *_DATE_KEYS[name]):
            value = self.settings.get(key)
            if value and not _is_boolean(value):  # Hugo's `published` is a date, and Jekyll's a boolean
                self._used_keys.add(key)
                return value
        return None

    def get_authors(self) -> list[Person]:
        keys = ("authors", "author", "coauthors", "co-authors", "coauthor")
        self._used_keys.update(keys)
        authors = (author for key in keys for author in values.listed(self.settings.get(key)))
        names = (scalar(author.get("name") if isinstance(author, dict) else author) for author in authors)
        return [Person(name, name) for name in dict.fromkeys(values.line(name, "author") for name in names) if name]

    def get_cover(self) -> tuple[str, str]:
        """Return the cover's URL and alt text."""
        for key in _COVER_KEYS:
            first, *others = values.listed(self.settings.get(key)) or [None]
            fields = first if isinstance(first, dict) else {} if key == "header" else {"image": first}
            url_key = next((name for name in _COVER_URL_KEYS if _is_text(fields.get(name))), None)
            if url_key:
                self._used_keys.add(key)
                unused = (name for name, value in fields.items() if value and name not in (url_key, "alt", "video"))
                self._unused_subkeys += [f"{key}.{name}" for name in unused] + [f"{key} after the first"] * bool(others)
                return values.line(fields[url_key], key), values.line(scalar(fields.get("alt")), key)
        return "", ""

    def build_players(self) -> Iterator[str]:
        """Yield Markdown for the videos and audio that the theme showed above the text."""
        fields = self.settings | {"header.video": section(self.settings, "header").get("video")}
        for key in (*_PLAYER_KEYS, *_MEDIA_KEYS, "header.video"):
            for value in values.listed(fields.get(key)):
                if player := _build_player(value, _PLAYER_KEYS.get(key)):
                    self._used_keys.add(key)
                    yield player.strip()

    def get_unused_keys(self, own_settings: Settings) -> list[str]:
        keys = (key for key, value in own_settings.items() if value not in (None, "", [], {}))
        return [key for key in keys if key not in self._used_keys] + self._unused_subkeys


def _is_boolean(value: Any) -> bool:
    """YAML's booleans are read as text."""
    return isinstance(value, str | int) and str(value).lower() in ("true", "false", "yes", "no", "on", "off", "0", "1")


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and value.lower() not in ("", "true", "false")


def _build_player(value: Any, provider: str | None) -> str | None:
    if isinstance(value, dict):
        provider = provider or str(scalar(value.get("provider"))).lower()
        value = value.get("id") or value.get("url") or value.get("src")
    if not isinstance(value, str | int) or (video := values.line(str(value), "video")).lower() in ("", "true", "false"):
        return None
    if provider in ("youtube", "vimeo"):
        return build_player(provider, video, {})
    return build_media(video, {})

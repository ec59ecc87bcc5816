"""The settings of a Hugo or Jekyll site, from wherever the generator looks for them."""

import re
from pathlib import Path
from typing import Any

from blogsite.transfer.engine import front_matter
from common import values

Settings = dict[str, Any]
_SYNTAXES = ("toml", "yaml", "yml", "json")
_HUGO_NAMES = ("hugo", "config")


def jekyll_settings(top: Path, encoding: str) -> Settings | None:
    file = _first(top, "_config")
    return _read(file, encoding) if file else None


def hugo_settings(top: Path, encoding: str) -> Settings | None:
    """In the `config` folder a file may hold one section: `permalinks.toml`, or `languages.th.toml`."""
    main = _first(top, *_HUGO_NAMES)
    files = [main] if main else []
    for environment in ("_default", "production"):
        files += sorted(file for syntax in _SYNTAXES for file in top.glob(f"config/{environment}/*.{syntax}"))
    settings: Settings = {}
    for file in files:
        name, _, language = file.stem.lower().partition(".")
        if name in _HUGO_NAMES:
            settings |= _read(file, encoding)
        elif name == "languages" and language:
            settings[name] = section(settings, name) | {language: _read(file, encoding)}
        elif name in ("languages", "permalinks", "cascade", "module", "frontmatter"):
            own = _read(file, encoding)
            settings[name] = own.get(name, own)
    return settings if files else None


def section(settings: Settings, *names: str) -> Settings:
    """The table under these names, with its keys in lower case. Anything else there counts as an empty one."""
    for name in names:
        settings = values.folded_keys(settings[name]) if isinstance(settings.get(name), dict) else {}
    return settings


def is_on(settings: Settings, name: str) -> bool:
    """YAML's values are read as text."""
    return settings.get(name) in (True, "true")


def default_language(settings: Settings) -> str:
    return str(settings.get("defaultcontentlanguage", "en")).lower()


def tables(value: Any) -> list[Settings]:
    return [values.folded_keys(table) for table in values.listed(value) if isinstance(table, dict)]


def texts(value: Any) -> list[str]:
    return [text for text in values.listed(value) if isinstance(text, str)]


def globs(pattern: str) -> list[str]:
    """Hugo's `{/a,/b}/**` as patterns that fnmatch knows."""
    choice = re.fullmatch(r"([^{]*)\{([^{}]*)\}(.*)", pattern.lower())
    if not choice:
        return [pattern.lower()]
    rest = re.sub(r"\{.*\}", "*", choice[3])
    return [choice[1] + one + rest for one in choice[2].split(",")]


def _first(top: Path, *names: str) -> Path | None:
    return next((file for name in names for syntax in _SYNTAXES if (file := top / f"{name}.{syntax}").is_file()), None)


def _read(file: Path, encoding: str) -> Settings:
    with values.at(file.name):
        return front_matter.parse_settings(front_matter.read_text(file, encoding), file.suffix[1:])

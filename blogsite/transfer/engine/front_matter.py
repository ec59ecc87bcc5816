"""The settings at the top of a Markdown file: YAML, TOML or JSON."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

import yaml

from common.errors import InputError
from common.files import decode_record, read_input
from common.values import folded_keys

MAX_FILE_BYTES = 64 * 2**20
MAX_DEPTH = 32
_FENCED = {
    "yaml": re.compile(r"\s*---(?:ya?ml)?[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE),
    "toml": re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE),
}


class _TextLoader(yaml.CSafeLoader):
    """Keeps values as they were typed, so that the tags `no` and `1.10` are not a boolean and a number."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(":null")]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }


def read_text(path: Path, encoding: str = "") -> str:
    return decode_record(read_input(path, MAX_FILE_BYTES), encoding).replace("\r\n", "\n").replace("\r", "\n")


def split(content: str) -> tuple[dict[str, Any] | None, str]:
    """The front matter, with its keys in lower case, or None if there is none; and the rest of the file."""
    for syntax, pattern in _FENCED.items():
        if found := pattern.match(content):
            return parse_settings(found[1], syntax), content[found.end() :]
    if re.match(r"\s*(---|\+\+\+)[ \t]*\n[\w-]+ *[:=]", content):
        raise InputError("the front matter has no closing line.")  # it may say that the post is a draft
    if re.match(r'\s*\{\s*"', content):
        try:
            settings, end = json.JSONDecoder().raw_decode(content.lstrip())
        except (ValueError, RecursionError) as error:
            raise InputError(f"the JSON front matter is damaged ({error}).") from error
        return folded_keys(settings), content.lstrip()[end:]
    return None, content


def parse_settings(written: str, syntax: str) -> dict[str, Any]:
    try:
        settings = {"toml": tomllib.loads, "json": json.loads}.get(syntax, _load_yaml)(written)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise InputError(f"the {syntax.upper()} settings are damaged ({' '.join(str(error).split())}).") from error
    if not isinstance(settings, dict | None):
        raise InputError("the settings must be names with values, such as “title: Rice”.")
    return folded_keys(settings or {})


def _load_yaml(written: str) -> Any:
    depth = 0
    for event in yaml.parse(written, _TextLoader):  # the loader itself recurses in C, with no limit
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"the settings are nested more than {MAX_DEPTH} deep.")
    try:
        return yaml.load(written, _TextLoader)
    except (AttributeError, LookupError) as error:  # how PyYAML fails on `!!timestamp x` and `!!bool x`
        raise InputError("a value in the settings is not of the type that its “!!” tag names.") from error


def join(settings: dict[str, Any], text: str) -> str:
    return f"---\n{yaml.dump(settings, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False)}---\n{text}"

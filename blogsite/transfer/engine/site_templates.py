"""A site's own templates: whether a Hugo shortcode shows what it encloses, Jekyll's includes, and CSS."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from blogsite.transfer.engine.front_matter import read_text
from common import values
from posts.engine.visibility import find_hidden_elements

MAX_TEMPLATE_BYTES = 2**16
MAX_STYLESHEET_BYTES = 2**20
_UNSTYLED_DIRECTORIES = ("content", "node_modules", "public", "resources", "_site")
_SCSS_LINE_COMMENT = re.compile(r"^[ \t]*+(?://.*|---)$", re.MULTILINE)
_TEMPLATE_NAME = r"[\w-]{1,60}(?:/[\w-]{1,60}){0,5}"
_HIDING_NAME = re.compile(r"(?:comments?|hide|hidden|private|draft|todo|ignore|internal|members?(?:[_-]?only)?)")
_NO_OUTPUT = re.compile(r"\{\{-?\s*(?:/\*[^{}]*|if\b[^{}]*|\$_?\s*:?=[^{}]*)\}\}")
_PREVIEW_ONLY = re.compile(r"IsServer|IsDevelopment|IsProduction|hugo\.Environment|BuildDrafts|getenv", re.IGNORECASE)


def read_stylesheets(site_directory: Path) -> Iterator[str]:
    """Yield the site's and its themes' stylesheets. Those in `content` belong to single posts' own pages."""
    for directory, subdirectories, names in site_directory.walk():
        subdirectories[:] = [name for name in subdirectories if name[0] != "." and name not in _UNSTYLED_DIRECTORIES]
        for path in (directory / name for name in names if name.endswith((".css", ".scss")) and "print" not in name):
            if path.is_file() and not path.is_symlink():
                with path.open("rb") as stream:
                    yield _SCSS_LINE_COMMENT.sub("", stream.read(MAX_STYLESHEET_BYTES).decode(errors="replace"))


class SiteTemplates:
    def __init__(self, site_directory: Path, includes_directory: Path, encoding: str) -> None:
        self._site_directory, self._includes_directory, self._encoding = site_directory, includes_directory, encoding
        self.hides_content = cache(self._hides_content)
        self.read_include = cache(self._read_include)

    def _read_include(self, name: str) -> str | None:
        """Only Markdown is an author's text. An HTML include is a part of the theme."""
        if not re.fullmatch(rf"{_TEMPLATE_NAME}\.(?:md|markdown)", name):
            return None
        path = self._includes_directory / name
        if not path.is_file() or not path.resolve().is_relative_to(self._site_directory.resolve()):
            return None
        with values.at(name):
            return read_text(path, self._encoding)

    def _hides_content(self, name: str) -> bool:
        template = self._read_template(name)
        if template is None:
            return bool(_HIDING_NAME.fullmatch(name))
        output = _NO_OUTPUT.sub("", template)
        if ".Inner" not in output:
            return not re.search(r"\bpartial", template)  # a partial is handed the content with the context
        hidden_parts = (output[element.start : element.end] for element in find_hidden_elements(output))
        return bool(_PREVIEW_ONLY.search(template)) or (
            bool(_HIDING_NAME.fullmatch(name)) and any(".Inner" in part for part in hidden_parts)
        )

    def _read_template(self, name: str) -> str | None:
        if not re.fullmatch(_TEMPLATE_NAME, name):
            return None
        for layouts in ("layouts", "themes/*/layouts"):
            for path in sorted(self._site_directory.glob(f"{layouts}/*shortcodes/{name}.html")):
                if path.is_file() and not path.is_symlink():
                    with path.open("rb") as stream:
                        return stream.read(MAX_TEMPLATE_BYTES).decode(errors="replace")
        return None

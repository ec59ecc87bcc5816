r"""TeX formulas in Markdown. They are shown as typed, so Markdown must not interpret their `*`, `_` or `\`."""

import re
from collections.abc import Iterator
from html import escape

_ENVIRONMENTS = r"\{(?:equation|align|alignat|eqnarray|gather|multline)\*?\}"
# Each body stops at the next delimiter of its own kind, which keeps the scan linear.
_CHARACTER = r"[^\\`\n$]|\n(?![ \t>]*\n)"
_TOKEN = re.compile(
    r"(?=[$\\h\]<])(?:"
    rf"\$\$(?P<display>(?:{_CHARACTER}|\\[^`]|\$(?!\$))++)\$\$"
    r"|(?<![A-Za-z0-9/$])\$(?![\s*_~])(?P<inline>(?:[^\\`\n$]|\\[^`\n])++)(?<![\s_~])(?<![^^][*])\$(?![A-Za-z0-9$])"
    rf"|\\\((?P<parentheses>(?:{_CHARACTER}|\\[^`()])++)\\\)"
    rf"|\\\[(?P<brackets>(?:{_CHARACTER}|\\[^`\[\]])++)\\\]"
    rf"|(?P<environment>\\begin{_ENVIRONMENTS}(?:{_CHARACTER}|\\(?!(?:begin|end){_ENVIRONMENTS})[^`])++\\end\{{\w+\*?\}})"
    r"|\\.|https?://[^\s<>]++|\]\([^\s()]++|</?[a-zA-Z][^<>]*+>)"
)
_DELIMITER = re.compile(r"\$|\\[(\[b]")
_COMMAND = re.compile(r"\\[a-zA-Z]")
_SCRIPT = re.compile(r"[\w})]\^|(?<!\\)_\{")
_MARKDOWN_ESCAPE = re.compile(r"\\[_*]|\\\\[a-zA-Z]{2}")
_OTHER_MARKUP = re.compile(r"</[a-zA-Z]|<br\b|<img\b|\]\((?:https?:|/)|~~~|\|[ \t]*\n[ \t]*\|")

# While Markdown is parsed, Unicode noncharacters take the place of a formula's punctuation.
_PLACEHOLDERS = {character: chr(0xFDD0 + index) for index, character in enumerate("\\*_<[]~|+-=#")}
_MASK = str.maketrans(_PLACEHOLDERS)
_UNMASK = str.maketrans({placeholder: escape(character) for character, placeholder in _PLACEHOLDERS.items()})


def find_formulas(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end index of each formula, delimiters included."""
    position = 0 if _DELIMITER.search(text) else len(text)
    while token := _TOKEN.search(text, position):
        position = token.end()
        if token.lastgroup and _is_formula(token.lastgroup, token[token.lastgroup]):
            yield token.span()
        elif token.lastgroup:
            position = token.start() + 2


def _is_formula(kind: str, body: str) -> bool:
    """Dollar signs are also prices, and a backslash before a bracket is also a Markdown escape."""
    has_command = bool(_COMMAND.search(body.replace("\\\\", "")))
    if _OTHER_MARKUP.search(body) or (_MARKDOWN_ESCAPE.search(body) and not has_command):
        return False
    if has_command or kind in ("inline", "environment") or _SCRIPT.search(body):
        return True
    if kind == "brackets":
        return body.startswith(("\n", " ")) and "=" in body
    if kind == "parentheses":
        return len(body.strip()) == 1 or bool(re.search(r"[=_*+<]", body))
    return "=" in body or body.startswith("\n") or not re.search(r"[^\W\d_]{3}|\|", body)


def mask_formulas(markdown: str) -> str:
    parts, position = [], 0
    for start, end in find_formulas(markdown):
        parts += [markdown[position:start], markdown[start:end].translate(_MASK)]
        position = end
    return "".join(parts) + markdown[position:]


def unmask_formulas(html: str) -> str:
    return html.translate(_UNMASK)

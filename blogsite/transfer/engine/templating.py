"""Hugo's {{< shortcodes >}} and Jekyll's {% Liquid %} as plain Markdown."""

import re
from collections.abc import Callable, Mapping
from html import escape
from typing import Any

from blogsite.transfer.engine.html_tidy import figure, urlised
from blogsite.transfer.engine.html_to_markdown import fence_for
from blogsite.transfer.engine.liquid import UNKNOWN, Block, Scope
from blogsite.transfer.engine.site_templates import SiteTemplates
from blogsite.transfer.engine.template_tags import build_caption, known_tag, remains_of
from common.errors import InputError
from posts.engine.html_source import mask_code, parse_attributes
from posts.engine.visibility import Selectors, is_hidden

MAX_BLOCK_DEPTH = 100
MAX_INCLUDE_DEPTH = 5
MAX_SUBSTITUTED_CHARACTERS = 1_000_000
_CODE = "highlight|codeblock|mermaid"
_ARGUMENTS = r"(?:[^{}]|\{\{[^{}<%]*+\}\})*?"
_TAG = re.compile(
    r"(?P<raw>\{%-?\s*raw\s*-?%\})"
    r"|(?P<comment>\{::comment\}|\{\{[<%]\s*+comment\s*+[>%]\}\})|(?P<fence>^[ \t]*(?:```|~~~)|`)"
    r"|\{\{[<%]/\*(?P<quoted>[^{}]*?)\*/[>%]\}\}"
    rf"|(?:\{{\{{[<%]|\{{%-?)\s*+(?P<code>{_CODE})\b(?P<language>[^{{}}]*?)(?:[>%]\}}|%)\}}"
    rf"|\{{\{{[<%]\s*+(?P<hugo>/?\s*+[\w./-]++)(?P<arguments>{_ARGUMENTS})[>%]\}}\}}"
    rf"|\{{%-?\s*+(?P<liquid>\w++)(?P<rest>{_ARGUMENTS})-?%\}}"
    r"|\{\{(?P<value>[^{}]*)\}\}"
    r"|^#{1,6} (?=(?P<heading>.*))|\{:? ?#(?P<anchor>[\w-]++) ?\}[ \t]*+$"
    # kramdown's table of contents, and its attribute lists, which only style
    r"""|^(?:[*-]|1\.) .*+\n\{:\s*+toc\s*+\}|\{:\s*+(?:[.#:/]|[\w-]++=["']|toc\b)[^{}\n]*+\}""",
    re.MULTILINE,
)
_PAIRS = {
    "raw": re.compile(r"\{%-?\s*endraw\s*-?%\}"),
    "comment": re.compile(r"\{%-?\s*endcomment\s*-?%\}|\{:/(?:comment)?\}|\{\{[<%]\s*+/\s*+comment\s*+[>%]\}\}"),
    "code": re.compile(rf"\{{%-?\s*end(?:{_CODE})\s*-?%\}}|\{{\{{[<%]\s*+/\s*+(?:{_CODE})\s*+[>%]\}}\}}"),
}
_LOCK = re.compile(r"\{\{[<%]\s*+/\s*+[\w-]{0,20}(?:encrypt|protect|secret)")
_QUOTED = re.compile(r"(\{\{[<%])/\*|\*/([>%]\}\})|\{%-?\s*(?:end)?raw\s*-?%\}\n?")
_URL_FILTER = re.compile(r"relative_url|absolute_url|prepend:\s*site\.(?:url|baseurl|github\.url)")
_NEUTRAL_FILTERS = {"markdownify", "strip", "escape", "smartify"}
_END_TAG = re.compile(r"\{\{[<%]\s*+/\s*+([\w./-]++)|\{%-?\s*+end(\w++)")
_ATTRIBUTE_LIST = re.compile(r"(?<!\{)\{(?::|(?=\.|class=|style=))([^{}\n]*+)\}")


def has_locked_part(text: str) -> bool:
    """Some Hugo themes encrypt what a shortcode encloses."""
    return bool(_LOCK.search(text))


def has_hiding_attribute_list(text: str, site_selectors: Selectors) -> bool:
    """Whether a `{: .hidden}` or `{style="display:none"}` applies to some block or span."""
    for attribute_list in _ATTRIBUTE_LIST.findall(mask_code(text)) if _ATTRIBUTE_LIST.search(text) else ():
        attributes = parse_attributes(attribute_list)
        classes = [attributes.get("class", ""), *(name.replace(".", " ") for name in attributes if name[0] == ".")]
        if is_hidden("p", attributes | {"class": " ".join(classes)}, site_selectors):
            return True
    return False


class Template:
    """Expands one text. With `shows_hidden`, the text of comments and of branches not taken is kept.

    `address_of` gives the old address of a file that the text names. `variables` has Liquid's `site` and `page`.
    """

    def __init__(
        self,
        address_of: Callable[[str], str],
        variables: Mapping[str, Mapping[str, Any]],
        templates: SiteTemplates,
        *,
        shows_hidden: bool = False,
    ) -> None:
        self.address_of, self.templates, self.shows_hidden = address_of, templates, shows_hidden
        self.scope = Scope(dict(variables))
        self.notes: list[str] = []
        self.unknown_tags: list[str] = []
        self.unknown_variables: list[str] = []
        self.has_hidden_text = False
        self._blocks = [Block("")]
        self._enclosing_names: set[str] = set()
        self._printed_names: set[str] = set()
        self._substituted_length = 0

    def expand(self, text: str) -> str:
        self._expand_text(text)
        while len(self._blocks) > 1:
            self._close_block()
        return "".join(self._blocks[0].parts)

    def _expand_text(self, text: str, include_depth: int = 0) -> None:
        position = 0
        unclosed: set[str] = set()
        anchors = set(re.findall(r"\]\(#([^\s()]++)", text))
        self._enclosing_names |= {hugo or liquid for hugo, liquid in _END_TAG.findall(text)}
        self._printed_names |= set(re.findall(r"\{\{-?\s*+([\w-]++)", text))
        while found := _TAG.search(text, position):
            self._write(text[position : found.start()])
            position = found.end()
            pair = next((name for name in _PAIRS if found[name]), "comment" if found["liquid"] == "comment" else None)
            if found["fence"]:
                position = _end_of_code(text, found)
                self._write(_unquote(text[found.start() : position]))
            elif found["heading"] is not None:  # the generators give every heading an id
                self._write(found[0] + (_anchor(name) if (name := urlised(found["heading"])) in anchors else ""))
            elif pair and pair not in unclosed:
                if end := _PAIRS[pair].search(text, position):
                    inner = text[position : end.start()]
                    self._write(_code(found, inner) if pair == "code" else inner, is_shown=pair != "comment")
                    position = end.end()
                else:
                    unclosed.add(pair)
            elif include_depth < MAX_INCLUDE_DEPTH and (included := self._read_include(found)) is not None:
                self._expand_text(included, include_depth + 1)
            elif not self._apply_block_tag(found):
                self._write(_separate_block(self._replace(found), found))
        self._write(text[position:])

    def _read_include(self, tag: re.Match[str]) -> str | None:
        if tag["liquid"] not in ("include", "include_cached") or not tag["rest"].strip():
            return None
        name, *arguments = tag["rest"].split(maxsplit=1)
        if (included := self.templates.read_include(name)) is not None:
            self._count_substitution(included)
            self._assign("include", parse_attributes("".join(arguments)))
        return included

    def _count_substitution(self, text: str) -> None:
        self._substituted_length += len(text)
        if self._substituted_length > MAX_SUBSTITUTED_CHARACTERS:
            raise InputError(f"variables and includes expand to over {MAX_SUBSTITUTED_CHARACTERS:,} characters.")

    def _write(self, text: str, is_shown: bool = True) -> None:
        if (is_shown and self._blocks[-1].is_shown) or self.shows_hidden:
            self._blocks[-1].parts.append(text)
        elif text.strip():
            self.has_hidden_text = True

    def _apply_block_tag(self, tag: re.Match[str]) -> bool:
        """Open, continue or close a block, and return whether `tag` does one of those."""
        name = "".join((tag["hugo"] or tag["liquid"] or "").split())
        argument, block = (tag["arguments"] or tag["rest"] or "").strip(), self._blocks[-1]
        if block.name and name in (f"end{block.name}", f"/{block.name}"):
            self._close_block()
        elif tag["liquid"] and name in ("elsif", "else", "when") and block.name in ("if", "unless", "case"):
            condition = {"else": "true", "when": f"{block.argument} == {argument}"}.get(name, argument)
            block.enter_branch(self._evaluate(condition))
        elif tag["liquid"] and name == "assign":
            variable, _, expression = argument.partition("=")
            is_certain = all(block.is_shown for block in self._blocks)
            self._assign(variable, self.scope.get_value(expression.strip()) if is_certain else UNKNOWN)
        elif name in self._enclosing_names and not argument.endswith("/"):
            return self._open_block(Block(name, argument), is_liquid=bool(tag["liquid"]))
        else:
            return False
        return True

    def _open_block(self, block: Block, is_liquid: bool) -> bool:
        if is_liquid and block.name in ("if", "unless"):
            condition = self._evaluate(block.argument)
            block.enter_branch(condition if block.name == "if" or condition is None else not condition)
        elif is_liquid and block.name in ("for", "tablerow"):
            self.unknown_tags.append(block.name)
            block.is_shown = False  # without its items, a loop's body is only markup and variables
        elif (is_liquid and block.name == "case") or self.templates.hides_content(block.name):
            block.is_shown = False
        elif not (is_liquid and block.name in ("capture", "figure")) or known_tag(block.name, block.argument, str):
            return False
        if len(self._blocks) > MAX_BLOCK_DEPTH:
            raise InputError(f"template tags are nested more than {MAX_BLOCK_DEPTH} deep.")
        self._blocks.append(block)
        return True

    def _close_block(self) -> None:
        block = self._blocks.pop()
        content = "".join(block.parts)
        if block.name == "capture":
            is_certain = all(outer.is_shown for outer in self._blocks)
            self._assign(block.argument, content if is_certain else UNKNOWN)
            if not is_certain or block.argument not in self._printed_names:
                self._write(content, is_shown=False)
        elif block.name == "figure" and block.is_shown:
            self._write(f"\n{figure(f'\n\n{content.strip()}\n\n', build_caption(block.argument))}\n")
        else:
            self._write(content)

    def _assign(self, variable: str, value: Any) -> None:
        if (name := variable.strip().lower()) not in ("site", "page"):
            self.scope.variables[name] = value

    def _evaluate(self, condition: str) -> bool | None:
        result = self.scope.evaluate_condition(condition)
        if result is None:
            self.notes.append("a Liquid condition cannot be evaluated, so its text counts as hidden")
        return result

    def _replace(self, found: re.Match[str]) -> str:
        if found["quoted"] is not None:
            return _unquote(found[0])
        if found["value"] is not None:
            return self._value(found[0])
        if found["anchor"]:
            return _anchor(found["anchor"])
        if not (name := found["hugo"] or found["liquid"]) or name.startswith(("/", "end")):
            return ""
        written = (found["arguments"] or found["rest"] or "").strip()
        written = re.sub(r"\{\{[^{}]*\}\}", lambda value: self._value(value[0]), written).removesuffix("/")
        if name == "param":
            return self._value(f"{{{{ page.{written.strip('"')} }}}}")
        replacement = known_tag(name.removesuffix("_simple"), written, self.address_of)
        if replacement is None:
            is_include = name.startswith("include") and written
            self.unknown_tags.append(f"{name} {written.split()[0]}" if is_include else name)
        return remains_of(written) if replacement is None else replacement

    def _value(self, whole: str) -> str:
        name, *filters = map(str.strip, whole[2:-2].strip("-").split("|"))
        if name in ("site.url", "site.baseurl", "site.github.url"):
            return ""
        value = self.scope.get_value(name)
        filters = [filter_name for filter_name in filters if filter_name not in _NEUTRAL_FILTERS]
        if isinstance(value, str) and all(map(_URL_FILTER.fullmatch, filters)):
            self._count_substitution(value)
            return "/" + value.lstrip("/") if filters and "://" not in value else value
        if self._blocks[-1].is_shown:
            self.unknown_variables.append(name)
        return whole


def _separate_block(replacement: str, tag: re.Match[str]) -> str:
    """A player or a figure, which comes between newlines, needs a blank line on each side."""
    if not (replacement.startswith("\n") and replacement.endswith("\n")) or tag["value"] is not None:
        return replacement
    text, start, end = tag.string, tag.start(), tag.end()
    before = "" if text[start - 1 : start] in ("", "\n") else "\n"
    after = "" if text[end : end + 1] in ("", "\n") else "\n"
    return before + replacement + after


def _end_of_code(text: str, opening: re.Match[str]) -> int:
    fence, start = opening["fence"], opening.end()
    is_block = len(fence.strip()) > 1
    closing = text.find("\n" + fence, start) if is_block else text.find(fence, start, start + 500)
    return closing + len(fence) + is_block if closing >= 0 else start


def _code(opening: re.Match[str], inner: str) -> str:
    code = _unquote(inner)
    if "\n" not in code:
        return f"<code>{escape(code.strip())}</code>" if "`" in code else f"`{code.strip()}`"
    named = re.search(r"lang:(\S+)", opening["language"]) or re.search(r"([\w+#-]+)", opening["language"])
    language = "mermaid" if opening["code"] == "mermaid" else named[1] if named else ""
    fence, last_line = fence_for(code), code.rpartition("\n")[2]
    indent = "" if last_line.strip() else last_line  # in a list, the fence must stand where the closing tag did
    return "\n".join([fence + language, code.strip("\n").rstrip(), indent + fence])


def _anchor(name: str) -> str:
    return f'<a id="{escape(name)}"></a>'


def _unquote(code: str) -> str:
    return _QUOTED.sub(lambda found: found[1] or found[2] or "", code)

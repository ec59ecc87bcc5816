"""Which HTML elements a browser hides. The sanitiser drops styles, which would otherwise reveal them."""

import re
from collections.abc import Iterable, Iterator, Mapping

from posts.engine.html_source import SourceElement, find_elements

MAX_SELECTORS = 100  # of one rule, and for one class or id, so that matching stays linear
_ZERO = r"0*\.?0+(?:px|pt|r?em|%)?(?:!important)?(?:;|$)"
_HIDING_STYLE = re.compile(
    r"(?:^|;)(?:display:none|(?:content-)?visibility:(?:hidden|collapse)|(?:transform:)?scale[xy]?[(:]0(?:,0)?(?![.\d])"
    r"|clip-path:(?:inset\((?:50|100)%\)|circle\(0(?:px|%)?\))|clip:rect\((?:[01](?:px)?,?){4}\)"
    rf"|(?:opacity|font-size):{_ZERO}|(?:left|top|right|text-indent|margin-left):-(?:\d{{4}}|999))"
)
_COLLAPSED_BOX = re.compile(rf"(?:^|;)(?:max-)?(?:height|width):{_ZERO}")
_CLIPPED_OVERFLOW = re.compile(r"overflow(?:-[xy])?:(?:hidden|clip)")
_TRANSPARENT = re.compile(r"transparent|(?:rgb|hsl)a?\((?:[^,/]*+,[^,]*+,[^,]*+,|[^/]*+/)0%?\)|#\w{3}0|#\w{6}00")
_COLOR_ALIASES = {"white": "#ffffff", "rgb(255,255,255)": "#ffffff", "black": "#000000", "rgb(0,0,0)": "#000000"}
_CSS_KEYWORDS = ("inherit", "initial", "revert", "unset")
UNRENDERED_ELEMENTS = ("datalist", "noembed", "noframes", "template", "title")
_HIDING_CLASSES = frozenset("hidden hide d-none is-hidden invisible display-none u-hidden".split())
_RESPONSIVE_CLASS = re.compile(r"(?:d-(?:sm|md|lg|x+l)-|(?:sm|md|lg|\d?xl):)(?:block|inline|flex|grid|table)")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CSS_TOKEN = re.compile(r"([^{}]*+)([{}]|\Z)")
_SELECTOR_PART = r"[.#][\w-]++|\[[\w-]++(?:=[\w-]++)?\]"
_LAST_SELECTOR = re.compile(rf"(?:^|[\s>])([\w-]*+(?:{_SELECTOR_PART})++|^\w++)$")
_POST_CONTAINERS = re.compile(
    r"(?:(?:body|main|article|[.#][\w-]*(?:post|entry|content|article|prose)[\w-]*+)[\s>]*+){0,4}"
)
_RELEVANT_PROPERTY = re.compile("display|visibility|opacity|size|color|left|top|right|indent|overflow|clip|scale")
_SHOWING_STYLE = re.compile(r"display\s*:\s*+(?!none)|visibility\s*:\s*visible|opacity\s*:\s*1")
_HINT = re.compile(rf"style|class|hidden|<(?:dialog|{'|'.join(UNRENDERED_ELEMENTS)})", re.IGNORECASE)

type Selectors = Mapping[str, list[frozenset[str]]]
NO_SELECTORS: Selectors = {}


def is_hidden(name: str, attributes: Mapping[str, str], *selector_sets: Selectors) -> bool:
    """`selector_sets` come from `parse_hiding_selectors`."""
    if "hidden" in attributes or name in UNRENDERED_ELEMENTS or (name == "dialog" and "open" not in attributes):
        return True
    if (style := attributes.get("style")) and _is_hiding_style(style, name):
        return True
    classes = attributes.get("class", "").split()
    if not _HIDING_CLASSES.isdisjoint(classes) and not any(map(_RESPONSIVE_CLASS.match, classes)):
        return True
    if not any(selector_sets):
        return False
    own = {name, f"#{attributes.get('id', '')}", *(f".{class_name}" for class_name in classes)}
    own.update(part for key, value in attributes.items() for part in (f"[{key}]", f"[{key}={value}]"))
    return any(rule <= own for selectors in selector_sets for part in own for rule in selectors.get(part, ()))


def _is_hiding_style(style: str, name: str = "") -> bool:
    style = "".join(_CSS_COMMENT.sub("", style).lower().split())
    if name in ("img", "hr"):  # lazy loaders fade images in, and neither element has text to colour
        style = re.sub("opacity|color|font-size", "", style)
    # A responsive video's wrapper has no height either, but gets one from its padding.
    is_clipped = _CLIPPED_OVERFLOW.search(style) and "padding" not in style and _COLLAPSED_BOX.search(style)
    return bool(is_clipped or _HIDING_STYLE.search(style) or _has_invisible_color(style))


def _has_invisible_color(style: str) -> bool:
    """Whether the text is transparent, or has the colour of its own background."""
    if "color:" not in style or "background-clip:text" in style:  # there the background paints the letters
        return False
    declarations = dict(part.removesuffix("!important").partition(":")[::2] for part in style.split(";"))
    color = _normalize_color(declarations.get("color", ""))
    background = _normalize_color(declarations.get("background-color") or declarations.get("background", ""))
    is_literal = color.startswith(("#", "rgb", "hsl")) or (color.isalpha() and color not in _CSS_KEYWORDS)
    return bool(_TRANSPARENT.fullmatch(color)) or (is_literal and color == background)


def _normalize_color(color: str) -> str:
    return _COLOR_ALIASES.get(color) or re.sub(r"^#(\w)(\w)(\w)$", r"#\1\1\2\2\3\3", color)


def parse_hiding_selectors(stylesheets: Iterable[str], *, is_site_wide: bool = False) -> Selectors:
    """Return the selectors of top-level rules that hide, as sets of parts, indexed by their last part.

    A site-wide rule counts only if it names a class or an id, its ancestors are a post's containers, and no other
    rule displays its element.
    """
    selectors: dict[str, list[frozenset[str]]] = {}
    displayed_parts: set[str] = set()
    for selector, declarations, is_top_level in _parse_rules(stylesheets):
        if not (match := _LAST_SELECTOR.search(selector := re.sub("[\"']", "", selector))):
            continue
        parts = re.findall(rf"{_SELECTOR_PART}|[\w-]+", match[1])
        applies_to_posts = not is_site_wide or (
            re.search("[.#]", match[1]) and _POST_CONTAINERS.fullmatch(selector[: match.start()])
        )
        if is_top_level and applies_to_posts and _is_hiding_style(declarations):
            selectors.setdefault(parts[-1], []).append(frozenset(parts))
        elif is_site_wide and _SHOWING_STYLE.search(declarations):
            displayed_parts.update(parts)
    return {part: rules[:MAX_SELECTORS] for part, rules in selectors.items() if part not in displayed_parts}


def _parse_rules(stylesheets: Iterable[str]) -> Iterator[tuple[str, str, bool]]:
    """Yield each selector of each innermost rule, its declarations, and whether the rule is at the top level."""
    for stylesheet in stylesheets:
        depth, prelude = 0, ""
        for text, brace in _CSS_TOKEN.findall(_CSS_COMMENT.sub("", stylesheet)):
            if brace == "{":
                depth, prelude = depth + 1, text.rpartition(";")[2]
                continue
            if _RELEVANT_PROPERTY.search(text):
                selectors = (selector.strip() for selector in prelude.split(",", MAX_SELECTORS)[:MAX_SELECTORS])
                yield from ((selector, text, depth == 1) for selector in selectors if 0 < len(selector) < 200)
            depth, prelude = max(depth - 1, 0), ""


def find_hidden_elements(source: str, site_selectors: Selectors = NO_SELECTORS) -> list[SourceElement]:
    if "<" not in source or not (site_selectors or _HINT.search(source)):
        return []
    elements = find_elements(source)
    styles = (element for element in elements if element.name == "style" and element.end > element.content_end)
    stylesheets, position = [], 0
    for style in styles:
        if style.start >= position:
            stylesheets.append(source[style.content_start : style.content_end])
            position = style.end
    selectors = parse_hiding_selectors(stylesheets), site_selectors
    return [
        element
        for element in elements
        if is_hidden(element.name, element.attributes, *selectors)
        and (element.end > element.content_end or element.name != "title")  # prose may mention "the <title> tag"
    ]

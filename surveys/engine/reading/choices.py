"""Multiple choices that an export has joined into one cell."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from surveys.engine.columns import Column, answer_key, is_missing
from surveys.engine.kinds import Answer, Kind, answer_text
from surveys.engine.reading.headers import Heading

SEPARATORS = (";", "\n", "|", ",", "、")
MAX_CHARACTERS = 5_000
SAMPLE_ANSWERS = 2_000
CODE_LIST = re.compile(r"[1-9]\d{0,8}(,[1-9]\d{0,8})*")
MAX_LIKELY_CODE = 30
FRACTIONS = {5, 25, 75}
XML_NAME = re.compile(r"[a-z0-9_.-]+")
MULTIPLE_CHOICE_TITLE = re.compile(
    r"all that appl|(select|tick|check|choose|mark) (all|up to|any that)|multiple (answers|responses|selections)"
    r"|plusieurs réponses|mehrfach(nennung|antwort|auswahl)|tod[oa]s? (l[oa]s? )?(opciones )?que (corresponda|aplique)"
    r"|มากกว่า 1 ข้อ|หลายข้อ|複数(回答|選択)"
)
Splits = dict[str, tuple[str, ...]]


def find_separator(counts: Mapping[str, int]) -> str:
    """What joins the options, if the column looks like ticked boxes and not like sentences with commas; else ""."""
    sample = dict(islice(counts.items(), SAMPLE_ANSWERS))
    present = (separator for separator in SEPARATORS if any(separator in text for text in sample))
    return next((separator for separator in present if _are_ticks(_split(sample, separator), sample)), "")


def asks_for_several(heading: Heading) -> bool:
    return not heading.is_typed and bool(MULTIPLE_CHOICE_TITLE.search(answer_key(heading.title)))


def classify_commas(texts: Sequence[str], heading: Heading) -> str:
    """Whether commas between digits, as in "1,3", join "ticks" or mark "decimals". Return "" if both fit."""
    if not any("," in text for text in texts):
        return "decimals"
    lists = []
    for text in texts:
        if CODE_LIST.fullmatch(text):
            lists.append([int(code) for code in text.split(",")])
        elif not (is_missing(text) or text in ("0", "-99")):
            return "decimals"
    lists = [codes for codes in lists if len(codes) > 1]
    if not lists or heading.is_typed or any(len(set(codes)) < len(codes) for codes in lists):
        return "decimals"
    if heading.is_choice or asks_for_several(heading) or any(len(codes) > 2 and codes[-1] < 100 for codes in lists):
        return "ticks"
    is_ascending = all(codes == sorted(codes) and codes[-1] <= MAX_LIKELY_CODE for codes in lists)
    return "" if is_ascending and not {codes[-1] for codes in lists} <= FRACTIONS else "decimals"


def split_at_spaces(column: Column) -> Column:
    """The column as a multiple choice, if it holds option names joined by spaces, as XForm tools write them."""
    counts = column.answered()
    splits = {text: tuple(dict.fromkeys(text.split())) for text in islice(counts, SAMPLE_ANSWERS)}
    names = {name for options in splits.values() for name in options}
    are_xml_names = all(map(XML_NAME.fullmatch, names))
    if column.kind == Kind.MULTIPLE:
        is_list = are_xml_names or names <= counts.keys()
    else:  # "very" is never an answer on its own
        is_list = len(names & counts.keys()) >= (0.7 if are_xml_names else 1) * len(names) and _are_ticks(
            splits, counts
        )
    if not (is_list and any(len(options) > 1 for options in splits.values())):
        return column
    column = column.map(lambda answer: "" if is_missing(answer) else tuple(dict.fromkeys(answer_text(answer).split())))
    return replace(column, kind=Kind.MULTIPLE)


def as_multiple(column: Column) -> Column:
    """The column with a tuple for each answer."""
    counts = column.answered()
    splits = _split(counts, find_separator(counts) or (";" if any(";" in text for text in counts) else ","))

    def ticks(answer: Answer) -> Answer:
        if isinstance(answer, tuple):
            return answer
        return (answer,) if answer in column.options else "" if is_missing(answer) else splits.get(answer, "")

    return column.map(ticks)


def _split(counts: Mapping[str, int], separator: str) -> Splits:
    if separator == "," and all(CODE_LIST.fullmatch(text) or text == "0" for text in counts) and "," in "".join(counts):
        # Qualtrics can write 0 for no ticks.
        return {text: tuple(dict.fromkeys(text.split(","))) if text != "0" else () for text in counts}
    pieces = {text: _pieces(text, separator) for text in counts}
    if separator not in ",、":
        return {text: tuple(dict.fromkeys(piece.strip() for piece in parts)) for text, parts in pieces.items()}
    keys = {piece: answer_key(piece) for parts in pieces.values() for piece in parts}
    alone: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for text, parts in pieces.items():
        alone.update(dict.fromkeys((keys[piece] for piece in parts), counts[text]))
        together.update(dict.fromkeys(pairwise(keys[piece] for piece in parts), counts[text]))
    # Two pieces that hardly ever part are one option with a comma in it.
    glued = {(a, b) for (a, b), rows in together.items() if rows >= 0.95 * max(alone[a], alone[b])}
    splits = {}
    for text, parts in pieces.items():
        options = parts[:1]
        for before, piece in pairwise(parts):
            if (keys[before], keys[piece]) in glued:
                options[-1] += separator + piece
            else:
                options.append(piece)
        splits[text] = tuple(dict.fromkeys(option.strip() for option in options))
    return splits


def _pieces(text: str, separator: str) -> list[str]:
    """Cut at the separator, except inside brackets and in numbers such as 30,000."""
    if len(text) > MAX_CHARACTERS:
        return [text]
    cut = re.escape(separator) + (r"(?!(?<=\d,)\d{3}(?!\d))" if separator == "," else "")
    outside_brackets = r"(?![^()（）]{0,200}[)）])"
    return [piece for piece in re.split(cut + outside_brackets, text) if piece.strip()]


def _are_ticks(splits: Splits, counts: Mapping[str, int]) -> bool:
    """Real options recur, and one that follows another also comes first for someone. "Yes, often" does not."""
    mentions: Counter[str] = Counter()
    later: Counter[str] = Counter()
    first = set()
    for text, options in splits.items():
        keys = [answer_key(option) for option in options]
        mentions.update(dict.fromkeys(keys, counts[text]))
        later.update(dict.fromkeys(keys[1:], counts[text]))
        first.update(keys[:1])
    several = sum(counts[text] for text, options in splits.items() if len(options) > 1)
    recurring = sum(rows for _, rows in mentions.most_common(60) if rows > 1)
    leading = sum(rows for key, rows in later.items() if key in first)
    return (
        several >= max(2, 0.03 * sum(counts.values()))
        and recurring >= 0.8 * mentions.total()
        and leading >= 0.4 * later.total()
    )

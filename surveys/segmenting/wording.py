"""A profile's figures in plain words."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from surveys.models.segments import MAX_NAME_LENGTH

BARE_ANSWERS = {"yes", "no", "true", "false", "oui", "non", "sí", "nein", "other", "none", "ใช่", "ไม่ใช่"}
SENTENCES = 3
NAME_SEPARATOR = " · "


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def figure(row: dict[str, Any], value: float | None) -> str:
    if value is None:
        return "–"
    if row["form"] not in ("number", "rank"):
        return percent(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}" if abs(value) >= 1 else f"{value:.2g}"


def short(title: str, length: int) -> str:
    """In a grid's title the row, at the end, says more than the question that all its rows share."""
    stem, part = _grid_parts(title)
    if len(title) <= length or not stem:
        return _clipped(title, length)
    room = length - len(part) - 3
    return f"{_clipped(stem, room)} [{part}]" if room >= 20 else _clipped(part, length)


def _grid_parts(title: str) -> tuple[str, str]:
    """ "Rate [Food]" gives "Rate" and "Food". Any other title gives "" and itself."""
    stem, _bracket, part = title.rpartition(" [")
    return (stem, part[:-1]) if stem and part.endswith("]") else ("", title)


def _clipped(text: str, length: int) -> str:
    """Cut between words, where the script has spaces."""
    if len(text) <= length:
        return text
    whole_words = text[:length].rpartition(" ")[0].rstrip(",:;")
    return (whole_words if len(whole_words) > length / 2 else text[: length - 1]) + "…"


@dataclass(frozen=True)
class Trait:
    """One way in which a segment differs from everyone."""

    key: str
    question: str
    row: dict[str, Any]
    segment: int

    @property
    def value(self) -> float:
        return float(self.row["values"][self.segment])

    @property
    def is_share(self) -> bool:
        return self.row["form"] not in ("number", "rank")

    @property
    def is_higher(self) -> bool:
        return bool(self.row["marks"][self.segment] > 0)

    @property
    def holds_for_most(self) -> bool:
        return not self.is_share or (self.value >= 0.5) == self.is_higher

    @property
    def p(self) -> float:
        return float(self.row["p"][self.segment])

    @property
    def answer(self) -> str:
        """The answer, or on a scale the step nearest to the segment's average."""
        return str(self.row["steps"][round(self.value) - 1] if self.row["steps"] else self.row["label"])

    @property
    def heading(self) -> str:
        return _clipped(self.answer if self.is_share else _grid_parts(self.question)[1], 70)

    @property
    def context(self) -> str:
        if self.is_share:
            return short(self.question, 80)
        return " · ".join(filter(None, [_clipped(_grid_parts(self.question)[0], 60), self.answer or _("Average")]))

    @property
    def own(self) -> str:
        return figure(self.row, self.value)

    @property
    def overall(self) -> str:
        return figure(self.row, self.row["overall"])

    @property
    def significance(self) -> str:
        return "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"

    @property
    def stars(self) -> str:
        return "*" * (1 + (self.p < 0.01) + (self.p < 0.001))

    @property
    def tag(self) -> str:
        """A few words for a segment's name."""
        question, answer = _clipped(_grid_parts(self.question)[1], 40).rstrip("?:"), _clipped(self.answer, 40)
        if not self.is_share:
            return (_("%(question)s: high") if self.is_higher else _("%(question)s: low")) % {"question": question}
        is_bare = (
            (len(answer) < 3 and answer.isascii())
            or answer.lower() in BARE_ANSWERS
            or not any(map(str.isalpha, answer))
        )
        if not self.is_higher:
            return _("Not %(answer)s") % {"answer": f"{question}: {answer}" if is_bare else answer}
        return f"{question}: {answer}" if is_bare else answer[:1].upper() + answer[1:]

    @property
    def sentence(self) -> str:
        parts = {"question": short(self.question, 90), "answer": _clipped(self.answer, 70)}
        is_concept = self.row["form"] == "word"
        parts["answer"] = (_("“%(answer)s” or the like") if is_concept else "“%(answer)s”") % parts
        return self._pattern() % parts

    def _pattern(self) -> str:
        if not self.is_share:
            return (
                _("They are above average on “%(question)s”.")
                if self.is_higher
                else _("They are below average on “%(question)s”.")
            )
        if not self.is_higher:
            return _("Fewer than usual answer %(answer)s to “%(question)s”.")
        if self.value > 0.9:
            return _("Nearly all answer %(answer)s to “%(question)s”.")
        if self.value > 0.5:
            return _("Most answer %(answer)s to “%(question)s”.")
        return _("More than usual answer %(answer)s to “%(question)s”.")


def traits_of(profile: dict[str, Any], segment: int) -> list[Trait]:
    places = profile["segments"][segment]["traits"]
    found = ((profile["questions"][question], row) for question, row in places)
    return [Trait(question["key"], question["title"], question["rows"][row], segment) for question, row in found]


def description(traits: list[Trait]) -> str:
    return " ".join(trait.sentence for trait in traits[:SENTENCES]) or _("No answer clearly sets them apart.")


def _unfitness_for_a_name(trait: Trait) -> tuple[bool, bool]:
    return not (trait.row["form"] == "word" and trait.is_higher), "…" in trait.tag


def generated_names(profile: dict[str, Any]) -> list[str]:
    """The two strongest traits that most members have. Their own words lead, as these name them best."""
    if len(profile["segments"]) == 1:
        return [_("Everyone")]
    names: list[str] = []
    for segment in range(len(profile["segments"])):
        true_of_most = [trait for trait in traits_of(profile, segment) if trait.holds_for_most]
        traits = sorted(true_of_most[:4], key=_unfitness_for_a_name)
        traits[:2] = sorted(traits[:2], key=lambda trait: (trait.row["form"] != "word", int(trait.key)))
        tags = list(dict.fromkeys(trait.tag for trait in traits))
        plain = _("Segment %(number)d") % {"number": segment + 1}
        counts = (1, 2, 3) if len("".join(tags[:2])) > 60 else (2, 3)
        candidates = [_clipped(NAME_SEPARATOR.join(tags[:count]), MAX_NAME_LENGTH) for count in counts]
        names.append(next((name for name in candidates if name and name not in names), plain))
    return names

"""Options have ids, and stored answers refer to them, so an option's text can change without changing an answer."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from surveys.engine.kinds import Answer

# An option's id or a respondent's own text; for a multiple choice, a sequence of those.
StoredPart = int | str
StoredAnswer = StoredPart | Sequence[StoredPart]


@dataclass
class Option:
    """`Question.option_records` stores these fields by name."""

    id: int
    text: str
    former_digests: list[str] = field(default_factory=list)  # of earlier texts, which forms and files may still send
    merged_ids: list[int] = field(default_factory=list)
    is_off_scale: bool = False
    value: float | None = None  # on a scale whose steps are all numbers
    file_id: int | None = None  # the import that added it
    is_quoted: bool = False  # `text` was copied from answers, and is erased with the last of them


def normalize_text(text: str) -> str:
    from surveys.engine.columns import answer_key  # imported late, because it loads NumPy

    return answer_key(text)


def compute_digest(text: str) -> str:
    """Identify a text without storing it."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def list_parts(answer: StoredAnswer) -> Sequence[StoredPart]:
    return answer if isinstance(answer, list | tuple) else [answer]  # type: ignore[list-item]


class OptionIndex:
    """Converts between texts and stored answers for one question."""

    def __init__(self, options: Iterable[Option]) -> None:
        self.options = list(options)
        self.by_id = {id: option for option in self.options for id in (option.id, *option.merged_ids)}
        self.by_text = {option.text: option for option in self.options}

    @cached_property
    def _by_digest(self) -> dict[str, Option]:
        former = {digest: option for option in self.options for digest in option.former_digests}
        return former | {compute_digest(normalize_text(option.text)): option for option in reversed(self.options)}

    def find_option(self, part: StoredPart) -> Option | None:
        """Look up by id, by exact text, by normalized text, then by a former text."""
        if not isinstance(part, str):
            return self.by_id.get(part)
        if not part or not self.options:
            return None
        return self.by_text.get(part) or self._by_digest.get(compute_digest(normalize_text(part)))

    def encode_answer(self, answer: StoredAnswer) -> StoredAnswer:
        """Replace each text that names an option with the option's id."""
        parts = [option.id if (option := self.find_option(part)) else part for part in list_parts(answer)]
        return tuple(dict.fromkeys(parts)) if isinstance(answer, list | tuple) else parts[0]

    def decode_answer(self, answer: StoredAnswer) -> Answer:
        """Replace each id with its option's current text."""
        if isinstance(answer, str):
            return answer
        if isinstance(answer, list | tuple):
            return tuple(dict.fromkeys(str(text) for part in answer if (text := self.decode_answer(part))))
        return option.text if (option := self.by_id.get(answer)) else ""  # type: ignore[arg-type]

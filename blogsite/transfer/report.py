"""What an import did, or would do."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from blogsite.transfer.engine.records import Entry
from common import values

PLACES_KEPT = 1000  # for each reason, in a stored report
PUBLIC_STATUSES = ("published", "scheduled")
SAMPLES = 10
MAX_NAME_LENGTH = 200


@dataclass
class Report:
    format: str
    posts: int = 0
    pages: int = 0
    already_here: int = 0
    doubtful: int = 0  # posts and pages of which the source cannot tell whether they were public
    comments: int = 0
    tags: int = 0
    authors: int = 0
    files: int = 0
    statuses: dict[str, int] = field(default_factory=dict)
    samples: list[dict[str, Any]] = field(default_factory=list)
    notes: list[dict[str, Any]] = field(default_factory=list)

    def count(self, entry: Entry, status: str) -> None:
        self.pages += entry.kind == "page"
        self.posts += entry.kind != "page"
        self.doubtful += bool(entry.doubt)
        self.comments += len(entry.comments)
        self.statuses[status] = self.statuses.get(status, 0) + 1
        if len(self.samples) < SAMPLES:
            date = entry.date and entry.date.date().isoformat()
            self.samples.append({"title": entry.title, "kind": entry.kind, "status": status, "date": date})

    @property
    def public_count(self) -> int:
        return count_public(self.statuses)

    def lines(self, is_preview: bool) -> Iterator[str]:
        statuses = ", ".join(f"{count:,} {status}" for status, count in Counter(self.statuses).most_common())
        verb = "Would import" if is_preview else "Imported"
        added = f"{verb} {_counted(self.posts, 'post')} and {_counted(self.pages, 'page')}"
        yield f"{added} from {self.format}{f': {statuses}' if statuses else ''}."
        if total := self.posts + self.pages:
            scheduled = f" ({count:,} at a later date)" if (count := self.statuses.get("scheduled")) else ""
            yield f"{'Would become' if is_preview else 'Now'} public: {self.public_count:,} of {total:,}{scheduled}."
        yield f"Comments: {self.comments:,}. Tags: {self.tags:,}. Authors: {self.authors:,}. Files: {self.files:,}."
        if self.already_here:
            yield f"Already here, and left as they are: {self.already_here:,}."


def count_public(statuses: dict[str, int]) -> int:
    """The posts and pages that anyone can read, now or from their scheduled date."""
    return sum(statuses.get(status, 0) for status in PUBLIC_STATUSES)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class Notes:
    """All that was skipped or changed, by reason."""

    def __init__(self, max_places: int | None = PLACES_KEPT) -> None:
        self.max_places = max_places
        self.by_reason: dict[str, dict[str, Any]] = {}
        self.name_counts: dict[str, Counter[str]] = {}

    def add(self, reason: str, place: str, names: Sequence[str] = ()) -> None:
        """`names` are what was left out there, such as keys. They are also counted over the whole source."""
        note = self.by_reason.setdefault(reason, {"reason": reason[0].upper() + reason[1:], "count": 0, "places": []})
        note["count"] += 1
        names = [values.line(name[:MAX_NAME_LENGTH], "name") for name in names]
        self.name_counts.setdefault(reason, Counter()).update(names)
        if self.max_places is None or note["count"] <= self.max_places:
            note["places"].append(f"{place}: {', '.join(names[: self.max_places])}" if names else place)

    def as_list(self) -> list[dict[str, Any]]:
        return [note | {"names": self._list_names(reason)} for reason, note in self.by_reason.items()]

    def _list_names(self, reason: str) -> list[dict[str, Any]]:
        return [{"name": name, "count": count} for name, count in self.name_counts[reason].most_common(self.max_places)]

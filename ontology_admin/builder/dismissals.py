"""The state of inbox entries that an undo restores."""

from collections.abc import Iterable, Mapping

from ontology_admin.bulk import batches
from ontology_admin.models import Candidate
from ontology_admin.usage import Receipt, Usage

# The key in `Change.receipts` for the entries that a change dismissed or restored.
DISMISSALS = "inbox_dismissals"


def set_dismissed(values: Iterable[tuple[int, bool]]) -> list[tuple[int, bool]]:
    """Set `is_dismissed` by entry id. Return the previous value of each entry that changed."""
    return [
        (pk, not value)
        for pk, value in values
        if Candidate.objects.filter(pk=pk, is_dismissed=not value).update(is_dismissed=value)
    ]


class CandidateUsage(Usage):
    """An entry is deleted with its concept, never moved."""

    def move(self, successors: Mapping[int, int | None]) -> Receipt:
        return {}

    def create_snapshot(self, successors: Mapping[int, int | None]) -> Receipt:
        rows = [row for batch in batches(successors) for row in self.of(batch).filter(is_dismissed=True).values()]
        return {"snapshot": rows} if rows else {}

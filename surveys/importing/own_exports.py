"""Knowing a survey's respondents again in an export that the survey made."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta

from django.utils import timezone

from surveys.engine.columns import Column
from surveys.engine.kinds import NOT_OFFERED_SUFFIX, Kind, answer_text
from surveys.engine.reading.survey import SurveyFile
from surveys.engine.waves import exported_row, hash_respondent_number
from surveys.models import ImportedFile, Respondent, Survey

UTC_OFFSETS = frozenset(timedelta(minutes=minutes) for minutes in range(-12 * 60, 14 * 60 + 1, 15))


def record_erased_respondent(respondent: Respondent) -> None:
    """Store the hashes by which `rows_from_here` recognises a deleted respondent."""
    number, time = str(respondent.pk), respondent.answered_at.astimezone(UTC).isoformat()
    respondent.survey.erased.create(fingerprint=hash_respondent_number(number), source=exported_row(number, time))


def rows_from_here(survey: Survey, read: SurveyFile, file: ImportedFile | None = None) -> list[bool]:
    """Whether each row is a respondent that the survey has, or had. Those that `file` itself added do not count."""
    index = _RespondentIndex(survey, file)
    titles = {heading.kind: heading.title for heading in read.sheet.headings if heading.is_added}
    numbers, times = (
        list(map(answer_text, read.named(titles[kind])[0].answers())) for kind in (Kind.ID, Kind.TIMESTAMP)
    )
    # For each row: whether it matches in the site's current time zone, and in any.
    matches = list(map(index.match_row, numbers, times, strict=True))
    # The site's time zone may have changed since the export. Another site's row can match in some zone by chance,
    # but most of its rows cannot.
    allows_any_zone = 2 * sum(in_any_zone for _, in_any_zone in matches) > sum(map(index.has_number, numbers))
    return [in_site_zone or (in_any_zone and allows_any_zone) for in_site_zone, in_any_zone in matches]


class _RespondentIndex:
    """A survey's stored and deleted respondents, by their number and UTC time."""

    def __init__(self, survey: Survey, file: ImportedFile | None) -> None:
        stored = survey.respondents.exclude(file=file) if file else survey.respondents.all()
        self.stored_times = {str(pk): time for pk, time in stored.values_list("pk", "answered_at").iterator()}
        erased = list(survey.erased.filter(file=None).values_list("fingerprint", "source"))
        self.erased_hashes = {number_hash: row_hash for number_hash, row_hash in erased if number_hash}
        # Before 0.4.0 there was no hash of the number, and the time was local, as in that release's exports.
        self.local_time_hashes = {row_hash for number_hash, row_hash in erased if not number_hash}
        self.site_zone = timezone.get_current_timezone()

    def has_number(self, number: str) -> bool:
        return number in self.stored_times or self._get_erased_hash(number) is not None

    def match_row(self, number: str, text: str) -> tuple[bool, bool]:
        in_any_zone = False
        for time in _parse_readings(text):
            if self.local_time_hashes and exported_row(number, time.isoformat()) in self.local_time_hashes:
                return True, True
            minute = time.replace(second=0)
            if answered_at := self._find_utc_time(number, minute):
                if answered_at.astimezone(self.site_zone).replace(second=0, microsecond=0, tzinfo=UTC) == minute:
                    return True, True
                has_same_second = number not in self.stored_times or time.second in (0, answered_at.second)
                in_any_zone |= has_same_second and minute - answered_at.replace(second=0, microsecond=0) in UTC_OFFSETS
        return False, in_any_zone

    def _get_erased_hash(self, number: str) -> int | None:
        return self.erased_hashes.get(hash_respondent_number(number)) if self.erased_hashes else None

    def _find_utc_time(self, number: str, local_time: datetime) -> datetime | None:
        if number in self.stored_times or (row_hash := self._get_erased_hash(number)) is None:
            return self.stored_times.get(number)
        candidates = (local_time - offset for offset in UTC_OFFSETS)
        return next((time for time in candidates if exported_row(number, time.isoformat()) == row_hash), None)


def find_not_offered_columns(read: SurveyFile) -> dict[str, Column]:
    """Return the columns that list the options that each respondent was not offered, by their question's title."""
    if not read.sheet.added_titles:
        return {}
    titles = {column.title for column in read.columns}
    stems = ((column.title.removesuffix(NOT_OFFERED_SUFFIX), column) for column in read.sheet.columns)
    return {stem: column for stem, column in stems if stem != column.title and stem in titles}


def _parse_readings(text: str) -> Iterator[datetime]:
    """Yield the local time labelled as UTC, and then the same with its day and month swapped.

    A spreadsheet may save 2027-01-02 as 02/01/2027, and one day's answers do not show which comes first.
    """
    for reading in (text, text[:4] + text[7:10] + text[4:7] + text[10:]):
        with suppress(ValueError):
            if MINYEAR < (time := datetime.fromisoformat(reading)).year < MAXYEAR:  # an offset must not overflow
                yield time.replace(tzinfo=UTC)

"""When each row of an imported file was answered."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, tzinfo

from django.db import connection
from django.utils import timezone

from surveys.engine.columns import Column, answer_key, encode
from surveys.engine.kinds import Kind, answer_text
from surveys.engine.reading.survey import SurveyFile
from surveys.engine.reading.time_zones import extract_zone_suffix, parse_zone

MIN_YEAR = 1990


def compute_answer_times(read: SurveyFile, uploaded_at: datetime) -> list[object]:
    """Return each row's time as a database value, from the first date column whose dates could be a survey's."""
    adapt = connection.ops.adapt_datetimefield_value
    for column in read.columns:
        if column.kind != Kind.TIMESTAMP or "birth" in answer_key(column.title):
            continue
        local_times = [_parse_local_time(answer_text(level), uploaded_at.year + 1) for level in column.levels]
        if sum(time is not None for time in local_times) >= len(local_times) / 2:
            codes, pairs = encode(zip(column.codes.tolist(), _list_row_zones(read, column), strict=True))
            values = [
                adapt(time.replace(tzinfo=zone) if (time := local_times[code]) else uploaded_at) for code, zone in pairs
            ]
            return [values[code] for code in codes.tolist()]
    return [adapt(uploaded_at)] * len(read.sheet)


def _parse_local_time(text: str, max_year: int) -> datetime | None:
    with suppress(ValueError):
        if MIN_YEAR <= (time := datetime.fromisoformat(text)).year <= max_year:
            return time
    return None


def _list_row_zones(read: SurveyFile, column: Column) -> Sequence[tzinfo]:
    """A normalised date has no zone, which keeps row fingerprints stable, so this reads the original cells."""
    site_zone = timezone.get_current_timezone()
    for heading, original in zip(read.sheet.headings, read.sheet.columns, strict=True):
        if heading.title == column.title:
            default_zone = parse_zone(heading.time_zone) or site_zone
            zones = [parse_zone(extract_zone_suffix(answer_text(cell))) or default_zone for cell in original.levels]
            return [zones[code] for code in original.codes.tolist()]
    return [site_zone] * len(read.sheet)

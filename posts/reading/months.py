"""How many posts each month holds, in the site's time zone."""

from dataclasses import dataclass
from datetime import date, datetime

from django.db import connection
from django.db.models.expressions import RawSQL
from django.utils import timezone

from posts.models import Post

# Python cannot move the first and last years of its calendar between time zones.
YEARS = range(2, 9999)


@dataclass(slots=True)
class Month:
    first_day: date
    posts: int


@dataclass(slots=True)
class Year:
    number: int
    months: list[Month]

    @property
    def posts(self) -> int:
        return sum(month.posts for month in self.months)


def span(year: int, month: int | None = None) -> tuple[datetime, datetime]:
    """The first moment of a year or month, and of the one after it."""
    start = datetime(year, month or 1, 1, tzinfo=timezone.get_current_timezone())
    return start, start.replace(month=month + 1) if month and month < 12 else start.replace(year=year + 1, month=1)


def years_with_posts() -> list[Year]:
    dates = Post.objects.listed().values_list("published_at", flat=True)
    newest, oldest = dates.first(), dates.last()
    if not newest or not oldest:
        return []
    numbers = [year for year in range(newest.year + 1, oldest.year - 2, -1) if year in YEARS]
    in_use = _ask_of_spans("EXISTS ({})", [span(year) for year in numbers])
    numbers = [year for year, has_posts in zip(numbers, in_use, strict=True) if has_posts]
    months = [span(year, month) for year in numbers for month in range(1, 13)]
    counts = _ask_of_spans("(SELECT count(*) FROM ({}) posts)", months)
    counted = [Month(start.date(), count) for (start, _end), count in zip(months, counts, strict=True)]
    return [Year(year, counted[12 * index : 12 * index + 12]) for index, year in enumerate(numbers)]


def _ask_of_spans(question: str, spans: list[tuple[datetime, datetime]]) -> list[int]:
    """An answer for each span, read from the date index. Grouping by month would convert every post's date."""
    if not spans:
        return []
    within = {"published_at__gte": RawSQL("spans.column2", []), "published_at__lt": RawSQL("spans.column3", [])}
    posts, params = Post.objects.listed().filter(**within).order_by().values("pk").query.sql_with_params()
    rows = ", ".join(f"({number}, %s, %s)" for number in range(len(spans)))
    moments = [connection.ops.adapt_datetimefield_value(moment) for pair in spans for moment in pair]
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT {question.format(posts)} FROM (VALUES {rows}) spans ORDER BY column1", [*params, *moments]
        )
        return [answer for (answer,) in cursor.fetchall()]

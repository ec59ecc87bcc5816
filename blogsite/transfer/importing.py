"""Importing posts: the one way in, for the command, the page and the API."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from blogsite.transfer.checking import Plan, check
from blogsite.transfer.engine.archives import unpacked
from blogsite.transfer.engine.records import ReadOptions
from blogsite.transfer.engine.sources import find_source, media_beside
from blogsite.transfer.files import FileImporter
from blogsite.transfer.report import PLACES_KEPT, Notes, Report
from blogsite.transfer.writing import Writer, add_late_expiries, add_late_media
from common.errors import AmbiguousInputError, Choice, InputError
from common.files import LOSSY_UTF8, normalize_encoding
from common.models import User
from common.site import use_site_time_zone
from tagging.learning.store import retrain_soon

Progress = Callable[[int, int], object]  # posts done, and their total, which is 0 while the source is being read


def import_posts(
    path: Path,
    *,
    media: Path | None = None,
    user: User | None = None,
    dry_run: bool = False,
    publish_doubtful: bool = False,
    keep_private: bool = False,
    encoding: str = "",
    date_order: str = "",
    max_places: int | None = PLACES_KEPT,
    progress: Progress = lambda done, total: None,
) -> Report:
    """Add the posts that are not here yet. Nothing is written until all have been checked.

    `user` gets the posts that name no author. An import that was cut short goes on when it is run again.
    Raises `AmbiguousInputError` if the source needs an `encoding` or a `date_order`.
    """
    options = ReadOptions(normalize_encoding(encoding), date_order)
    with _file_faults_explained(), use_site_time_zone(), ExitStack() as stack:
        path = stack.enter_context(unpacked(path))
        folders = [path if path.is_dir() else media_beside(path)]
        if media:
            folders.insert(0, stack.enter_context(unpacked(media)))
            if not folders[0].is_dir():
                raise InputError(f"{media.name}: the media must be a folder, or a ZIP or tar archive.")
        source = find_source(path)
        spool = stack.enter_context(TemporaryFile())
        files, report = FileImporter(folders, user), Report(source.format)
        plan = Plan(spool, files, report, publish_doubtful, keep_private, Notes(max_places))
        check(source, options, plan, lambda done: progress(done, 0))
        if not dry_run:
            total = plan.report.posts + plan.report.pages
            if total or not plan.report.already_here:  # a repeat must not bring back tags that people have removed
                Writer(plan, user).write_all(lambda done: progress(done, total))
            add_late_media(plan)
            add_late_expiries(plan)
            if total:
                retrain_soon(at_once=True)
    plan.report.notes = plan.notes.as_list()
    return plan.report


@contextmanager
def _file_faults_explained() -> Iterator[None]:
    try:
        yield
    except AmbiguousInputError as error:
        if error.option == "encoding":
            error.choices.append(Choice(LOSSY_UTF8, "UTF-8, with \ufffd for each damaged character"))
        raise
    except OSError as error:
        raise InputError(f"The import stopped: {error}. Once that is mended, run it again.") from error

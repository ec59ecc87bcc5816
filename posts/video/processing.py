"""The jobs that turn an uploaded file into renditions. The best comes first, so the video plays as soon as it can."""

from collections.abc import Callable
from pathlib import Path

from django.core.files.base import File
from django.core.files.storage import default_storage

from common.errors import InputError
from common.jobs import Queue, Run, job
from posts.models import Upload
from posts.models.upload import new_token
from posts.uploads.storing import store_picture
from posts.video.engine import convert
from posts.video.engine.container import STILL_IMAGE
from posts.video.engine.probe import Probe, probe
from posts.video.files import (
    LONGEST_JOB,
    get_original_directory,
    local_copy,
    remove_unused_files,
    remove_unused_poster,
    renditions_folder,
)
from posts.video.models import MAX_VIDEO_SECONDS, Rendition, Transfer, Video
from posts.video.showing import announce, locked, replace_video

TIME_LIMIT = int(LONGEST_JOB.total_seconds())


class UnwantedError(Exception):
    """The file was removed or replaced while it was being converted."""


@job("video.prepare", queue=Queue.VIDEO, time_limit=TIME_LIMIT)
def prepare_video(run: Run) -> None:
    wanted = Transfer.objects.filter(token=run.key, refusal="")
    if (transfer := wanted.first()) is None:
        return
    try:
        video, can_shrink = _convert(transfer, _reporter(run, wanted.exists))
    except UnwantedError:
        return
    except InputError as refusal:
        with run.finishing():
            wanted.update(refusal=str(refusal), parts=[])
            remove_unused_files.enqueue(run.key)
        return
    with run.finishing():
        post = locked(transfer.pk)
        if post and wanted.delete()[0]:
            replace_video(post, video)
            if can_shrink:
                add_rendition.enqueue(run.key)
        else:
            remove_unused_files.enqueue(run.key)
            remove_unused_poster.enqueue(video.poster_id)


def _convert(transfer: Transfer, progress: Callable[[float], None]) -> tuple[Video, bool]:
    """Store the original, the best rendition and the poster. Return the unsaved video, and whether it can shrink."""
    with local_copy(transfer.parts) as source_path:
        source = probe(source_path)
        if source.is_still_image:
            raise InputError(STILL_IMAGE)
        if source.seconds > MAX_VIDEO_SECONDS:
            raise InputError(f"This video is longer than the limit of {MAX_VIDEO_SECONDS // 3600} hours.")
        best_path = source_path.with_name("best.mp4")
        best = convert.make_best_rendition(source_path, source, best_path, progress)
        video = Video(post_id=transfer.pk, token=transfer.token, seconds=best.declared_seconds)
        video.original_file = _store_original(source_path, transfer.token)
        video.original_name, video.original_size = transfer.name, transfer.size
        video.renditions, video.poster = [_store(best_path, best, transfer.token)], _poster(best_path, best)
    return video, bool(convert.smaller_targets(best))


def _store_original(path: Path, token: str) -> str:
    # Readers know `token`, so it alone must not locate the file, even in a bucket that was made public.
    with path.open("rb") as content:
        return default_storage.save(f"{get_original_directory(token)}/{new_token()}", File(content))


@job("video.add_rendition", queue=Queue.VIDEO, time_limit=TIME_LIMIT)
def add_rendition(run: Run) -> None:
    """Make one missing size and queue the next, so that other people's uploads get a turn in between."""
    wanted = Video.objects.filter(token=run.key)
    if (video := wanted.first()) is None:
        return
    with local_copy([video.renditions[0]["file"]]) as source:
        best, output = probe(source), source.with_name("smaller.mp4")
        made = {rendition["quality"] for rendition in video.renditions}
        if not (missing := [target for target in convert.smaller_targets(best) if target.quality not in made]):
            return
        try:
            smaller = convert.make_rendition(source, best, missing[0], output, _reporter(run, wanted.exists))
        except UnwantedError:
            return
        renditions = [*video.renditions, _store(output, smaller, video.token)]
    with run.finishing():
        post = locked(video.pk)
        if post and wanted.update(renditions=sorted(renditions, key=lambda each: -each["quality"])):
            announce(post)
            if missing[1:]:
                add_rendition.enqueue(run.key)
        else:
            remove_unused_files.enqueue(run.key)


def _reporter(run: Run, is_wanted: Callable[[], bool]) -> Callable[[float], None]:
    def report(share: float) -> None:
        if not is_wanted():
            raise UnwantedError
        run.progress(round(share * 100), 100)

    return report


def _poster(rendition: Path, video: Probe) -> Upload:
    path = rendition.with_name("poster.jpg")
    convert.make_poster(rendition, video, path)
    with path.open("rb") as picture:
        return store_picture(picture, path.name, owner=None, keep_original=False)


def _store(path: Path, video: Probe, token: str) -> Rendition:
    quality = convert.quality_of(video.width, video.height)
    with path.open("rb") as content:
        name = default_storage.save(f"{renditions_folder(token)}/{quality}.mp4", File(content))
    return Rendition(quality=quality, width=video.width, height=video.height, bytes=path.stat().st_size, file=name)

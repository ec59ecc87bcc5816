"""The tagger that this process serves, kept in step with the stored model and the ontology."""

import logging
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass

from django.db import DatabaseError
from django.utils import timezone

from tagging import engine
from tagging.learning import store
from tagging.learning.examples import Progress, example_ids, read_examples
from tagging.learning.vocabulary import edition, read_concepts
from tagging.models import StoredModel

logger = logging.getLogger("tagvine.tagging")


@dataclass(frozen=True)
class Serving:
    tagger: engine.Tagger
    file: str | None  # the last that was read, even in vain
    edition: Hashable
    is_stand_in: bool = False  # that file could not be read


_serving: Serving | None = None
_changing = threading.Lock()


def current_tagger() -> engine.Tagger:
    """It never trains on posts: while no good model is stored, a stand-in serves and a job makes one."""
    return _current().tagger


def sound_tagger() -> engine.Tagger | None:
    """None while a stand-in serves: it may advise, but would undo what the site's own model has assigned."""
    serving = _current()
    return None if serving.is_stand_in else serving.tagger


def _current() -> Serving:
    global _serving
    stored, now, seen = store.stored_model(), edition(), _serving
    if seen and stored and (seen.file, seen.edition) == (stored.file, now):
        return seen
    # A new model can wait for the thread that is reading it. A new concept must be known at once.
    if not _changing.acquire(blocking=not (seen and stored and seen.edition == now)) and seen:
        return seen
    try:
        _serving = _catch_up(_serving, stored, now)
        return _serving
    except DatabaseError:
        raise
    except Exception:  # each storage backend has errors of its own
        if seen is None:
            raise
        logger.exception("The tagger could not be brought up to date, so the one that is loaded goes on serving.")
        return seen
    finally:
        _changing.release()


def _catch_up(old: Serving | None, stored: StoredModel | None, now: Hashable) -> Serving:
    file = stored.file if stored else None
    if old and old.file == file and (stored or old.tagger.method == store.site_method()):
        if old.edition == now:
            return old
        return Serving(old.tagger.with_vocabulary(read_concepts()), file, now, old.is_stand_in)
    concepts = read_concepts()
    if stored is None:
        return Serving(engine.train(concepts, [], store.site_method(), old.tagger if old else None), None, now)
    try:
        return Serving(store.read(stored, concepts), file, now)
    except engine.ModelError as error:
        if (newer := store.stored_model()) and newer.file != file:  # replaced while we were reading
            return _catch_up(old, newer, now)
        logger.warning("%s A new one will be trained.", error)
        store.rebuild(stored)
        stand_in = old.tagger.with_vocabulary(concepts) if old else engine.train(concepts, [], store.site_method())
        return Serving(stand_in, file, now, is_stand_in=True)


def previous_tagger() -> engine.Tagger | None:
    """What a training may reuse."""
    if _serving is None and (stored := store.stored_model()):
        try:
            return store.read(stored, read_concepts())
        except engine.ModelError:
            return None
    return _serving.tagger if _serving else None


def retrain(progress: Progress | None = None) -> StoredModel:
    """Learn from all that people have decided, and replace the stored model."""
    global _serving
    started_at, clock = timezone.now(), time.thread_time()
    method, now, ids = store.site_method(), edition(), example_ids()
    tagger = engine.train(read_concepts(), read_examples(ids, method, progress), method, previous_tagger())
    stored = store.replace(tagger, len(ids), time.thread_time() - clock, started_at)
    _serving = Serving(tagger, stored.file, now)
    return stored


def trained_tagger(method: str | None = None, progress: Progress | None = None) -> engine.Tagger:
    """For callers that can wait: never a stand-in. A damaged model is rebuilt; otherwise nothing is stored."""
    method = method or store.site_method()
    if (stored := store.stored_model()) and stored.method == method:
        if _current().is_stand_in:
            retrain(progress)
        if (tagger := current_tagger()).method == method:
            return tagger
    return engine.train(read_concepts(), read_examples(example_ids(), method, progress, keep_vectors=False), method)

"""The manager behind `post.tags`: django-taggit's interface, with every write made through `tagging.assignments`."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import router, transaction
from django.db.models.signals import m2m_changed
from taggit.managers import TaggableManager, _TaggableManager
from taggit.utils import require_instance_manager

from ontology_admin.concepts import find_concepts, resolve_tags
from ontology_admin.models import Concept
from tagging.assignments import decide
from tagging.models import Assignment

Tag = str | Concept  # a string is a URI or any label


class TagManager(_TaggableManager):
    """Added tags count as confirmed by a person, and removed tags as rejected, so no job reverts either."""

    @require_instance_manager
    @transaction.atomic
    def add(self, *tags: Tag, through_defaults: dict[str, Any] | None = None, tag_kwargs: Any = None) -> None:
        source = _get_source(through_defaults, tag_kwargs)
        concept_ids = self._resolve_ids(tags)
        with self._send_signals("add", {*concept_ids} - self._get_assigned_ids()):
            decide({(self.instance.pk, concept): True for concept in concept_ids}, None, source)

    @require_instance_manager
    @transaction.atomic
    def remove(self, *tags: Tag) -> None:
        assigned_ids = self._get_assigned_ids()
        concepts = find_concepts(_get_strings(tags), among=assigned_ids).values()
        concept_ids = {concept.pk for concept in (*concepts, *tags) if isinstance(concept, Concept)}
        self._reject(concept_ids & assigned_ids)

    @require_instance_manager
    @transaction.atomic
    def set(self, tags: Iterable[Tag], *, clear: bool = False, **kwargs: Any) -> None:
        if isinstance(tags, str):
            raise TypeError(f"tags must be an iterable of tags, not the string {tags!r}.")
        concept_ids = self._resolve_ids(list(tags))
        if clear:
            self.clear()
        else:
            self._reject(self._get_assigned_ids().difference(concept_ids))
        concepts = Concept.objects.in_bulk(concept_ids)
        self.add(*(concepts[pk] for pk in concept_ids), **kwargs)

    @require_instance_manager
    @transaction.atomic
    def clear(self) -> None:
        with self._send_signals("clear", None):
            decide({(self.instance.pk, concept): False for concept in self._get_assigned_ids()}, None)

    def _reject(self, concept_ids: Collection[int]) -> None:
        if concept_ids:
            with self._send_signals("remove", concept_ids):
                decide({(self.instance.pk, concept): False for concept in concept_ids}, None)

    def _resolve_ids(self, tags: Collection[Tag]) -> list[int]:
        """Create the missing concepts. Call it before locking the post: see `invent_tags`."""
        strings = _get_strings(tags)
        # Of two concepts with one name, the post's own is meant.
        assigned = find_concepts(strings, among=self._get_assigned_ids(), names_only=True)
        concepts = assigned | resolve_tags(tag for tag in strings if tag not in assigned)
        return list(dict.fromkeys((concepts[tag] if isinstance(tag, str) else tag).pk for tag in tags))

    def _get_assigned_ids(self) -> frozenset[int]:
        return frozenset(Assignment.objects.filter(content_object=self.instance.pk).values_list("tag", flat=True))

    @contextmanager
    def _send_signals(self, action: str, concept_ids: Collection[int] | None) -> Iterator[None]:
        self._remove_prefetched_objects()
        arguments = {
            "instance": self.instance,
            "reverse": False,
            "model": Concept,
            "pk_set": None if concept_ids is None else {*concept_ids},
            "using": router.db_for_write(Assignment, instance=self.instance),
        }
        m2m_changed.send(Assignment, action=f"pre_{action}", **arguments)
        yield
        m2m_changed.send(Assignment, action=f"post_{action}", **arguments)


def _get_strings(tags: Collection[Tag]) -> list[str]:
    for tag in tags:
        if not isinstance(tag, str) and not (isinstance(tag, Concept) and tag.pk):
            raise ValueError(f"A tag must be a str or a saved Concept, not {tag!r}.")
    return [tag for tag in tags if isinstance(tag, str)]


def _get_source(through_defaults: dict[str, Any] | None, tag_kwargs: Any) -> str:
    defaults = {"source": Assignment.Source.AUTHOR} | (through_defaults or {})
    if tag_kwargs:
        raise ValueError("tag_kwargs is not supported. Pass a Concept from ontology_admin.editing.create_concept.")
    if len(defaults) > 1 or defaults["source"] not in Assignment.Source.values:
        raise ValueError(f"through_defaults may only set source, to one of {Assignment.Source.values}: got {defaults}.")
    return defaults["source"]


def install_tag_manager() -> None:
    """Use `TagManager` for the taggit field of the model that `Assignment` points at."""
    model: Any = Assignment._meta.get_field("content_object").related_model
    for field in model._meta.many_to_many:
        if isinstance(field, TaggableManager) and field.through is Assignment:
            field.manager = TagManager

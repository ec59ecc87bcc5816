"""A concept as the API shows and takes it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from ontology_admin.api.shapes import MAX_ID, DryRunSerializer, id_field, id_list
from ontology_admin.bulk import select
from ontology_admin.changes.tables import load_facts
from ontology_admin.editing import MAX_LABELS, Details, typed_label
from ontology_admin.engine.facts import DEFINITION, LABELS, LINKS, PARENT, RELATED, by_concept, terms, values
from ontology_admin.engine.records import FLAGS, MAX_DEFINITION_LENGTH, MAX_LABEL_LENGTH, PREFERRED
from ontology_admin.models import Concept
from ontology_admin.usage import registry


class ConceptLabelSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(LABELS, required=False)
    language = serializers.CharField(max_length=35, allow_blank=True, required=False)
    text = serializers.CharField(max_length=MAX_LABEL_LENGTH)


class ConceptInputSerializer(serializers.Serializer[Any]):
    """Give `name`, `labels` or both. A list that is given replaces the concept's own."""

    name = serializers.CharField(max_length=MAX_LABEL_LENGTH, required=False)
    slug = serializers.CharField(max_length=80, required=False)
    labels = serializers.ListField(child=ConceptLabelSerializer(), max_length=MAX_LABELS, required=False)
    definitions = serializers.DictField(
        child=serializers.CharField(max_length=MAX_DEFINITION_LENGTH, allow_blank=True),
        required=False,
        help_text="By language.",
    )
    parents = id_list(required=False)
    related = id_list(required=False)
    is_domain = serializers.BooleanField(required=False)
    is_barred = serializers.BooleanField(required=False, help_text="Never assigned automatically.")
    is_retired = serializers.BooleanField(required=False)
    is_invented = serializers.BooleanField(required=False, help_text="Hidden until a public post has it.")
    version = serializers.IntegerField(
        min_value=0,
        max_value=MAX_ID,
        required=False,
        help_text="Refuse the edit if labels, definitions or flags have changed since this version.",
    )


def as_details(data: Any) -> Details:
    if "labels" in data:
        data["labels"] = [typed_label(d["text"], d.get("kind", PREFERRED), d.get("language")) for d in data["labels"]]
    return data


class ConceptSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    uri = serializers.CharField()
    url = serializers.CharField()
    slug = serializers.CharField()
    name = serializers.CharField()
    label = serializers.CharField(help_text="The name in the request's language.")  # type: ignore[assignment]
    labels = ConceptLabelSerializer(many=True)
    definitions = serializers.DictField(child=serializers.CharField())
    parents = id_list()
    related = id_list()
    is_domain = serializers.BooleanField()
    is_barred = serializers.BooleanField()
    is_retired = serializers.BooleanField()
    is_invented = serializers.BooleanField()
    posts = serializers.IntegerField(allow_null=True, help_text="For editors; drafts count.")


class ConceptDetailSerializer(ConceptSerializer):
    domains = id_list()
    depth = serializers.IntegerField()
    onto_weight = serializers.FloatField()
    version = serializers.IntegerField()


def present(concepts: Sequence[Concept], visible: QuerySet[Concept], *, with_posts: bool) -> list[dict[str, Any]]:
    ids = [concept.pk for concept in concepts]
    facts = by_concept(load_facts(ids))
    linked = {fact.value for own in facts.values() for fact in own if fact.kind in LINKS}
    shown, posts = set(select(visible, "pk", linked, "pk")), registry.post_counts(ids if with_posts else [])
    return [
        {
            "id": concept.pk,
            "url": concept.get_absolute_url(),
            **{field: getattr(concept, field) for field in ("uri", "slug", "name", "label", *FLAGS)},
            "labels": [term._asdict() for term in terms(facts[concept.pk])],
            "definitions": {fact.key: fact.value for fact in facts[concept.pk] if fact.kind == DEFINITION},
            "parents": [pk for pk in values(facts[concept.pk], PARENT) if pk in shown],
            "related": [pk for pk in values(facts[concept.pk], RELATED) if pk in shown],
            "posts": posts.get(concept.pk, 0) if with_posts else None,
        }
        for concept in concepts
    ]


class ConceptFilterSerializer(serializers.Serializer[Any]):
    search = serializers.CharField(
        max_length=MAX_LABEL_LENGTH, required=False, help_text="Part of any label. Gives one page, best first."
    )
    uri = serializers.CharField(required=False, help_text="A merged concept's URI gives the survivor.")
    parent = id_field(required=False, help_text="The concepts directly below this one.")  # type: ignore[assignment]
    ancestor = id_field(required=False, help_text="This concept and all below it.")
    top = serializers.BooleanField(required=False, help_text="Only concepts with no parent.")
    domain = serializers.BooleanField(required=False, help_text="Only domains.")


class ConceptMoveSerializer(serializers.Serializer[Any]):
    concepts = id_list(min_length=1)
    to = id_field(allow_null=True)
    away_from = id_list(required=False, help_text="The parents to leave. By default, all; give [] to add a parent.")


class ConceptFlagSerializer(serializers.Serializer[Any]):
    concepts = id_list(min_length=1)
    flag = serializers.ChoiceField(FLAGS)
    value = serializers.BooleanField()


class ConceptDeletionSerializer(DryRunSerializer):
    concepts = id_list(min_length=1)


class ConceptMergeSerializer(ConceptDeletionSerializer):
    into = id_field()

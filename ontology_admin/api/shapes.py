"""Serializers that several of the ontology's endpoints share."""

from typing import Any

from rest_framework import serializers

from ontology_admin.models import Change

MAX_ID = 2**53
MAX_AT_ONCE = 5000


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=MAX_ID, **options)


def id_list(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=id_field(), max_length=MAX_AT_ONCE, **options)


def texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


class ConceptBriefSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    label = serializers.CharField()  # type: ignore[assignment]
    path = texts()


class DifferenceSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    fate = serializers.ChoiceField(["added", "changed", "deleted"])
    gains = texts()
    losses = texts()


class ConceptUseSerializer(serializers.Serializer[Any]):
    what = serializers.CharField()
    count = serializers.IntegerField()


class ImpactSerializer(serializers.Serializer[Any]):
    uses = ConceptUseSerializer(many=True)
    concepts = serializers.IntegerField(help_text="How many would change. `differences` lists the first 100.")
    differences = DifferenceSerializer(many=True)
    version = serializers.CharField(help_text="Send it with the real request.")


class ChangeSerializer(serializers.ModelSerializer[Change]):
    action = serializers.ChoiceField(Change.Action.values)
    summary = serializers.CharField(source="__str__")
    user = serializers.CharField(source="user.username", allow_null=True, default=None)
    is_undone = serializers.BooleanField()

    class Meta:
        model = Change
        fields = ["id", "action", "summary", "user", "made_at", "undoes", "is_undone"]


class OntologyOutcomeSerializer(serializers.Serializer[Any]):
    change = ChangeSerializer(allow_null=True, help_text="Null if nothing changed.")
    impact = ImpactSerializer(required=False, help_text="Only for a dry run.")


def outcome(change: Change | None, **more: Any) -> dict[str, Any]:
    return {"change": ChangeSerializer(change).data if change else None, **more}


class DryRunSerializer(serializers.Serializer[Any]):
    dry_run = serializers.BooleanField(default=False, help_text="Say what would be touched, and change nothing.")
    version = serializers.CharField(
        max_length=64, required=False, help_text="From a dry run's `impact`. If the impact has changed since, 409."
    )

"""Holding a JSON body to the types that the API's schema gives. DRF would take 0 for "0", and "no" for false."""

from typing import Any

from rest_framework import serializers

TYPES: dict[type, tuple[type, ...]] = {
    serializers.CharField: (str,),
    serializers.BooleanField: (bool,),
    serializers.IntegerField: (int, float),  # the field itself refuses a fraction
    serializers.FloatField: (int, float),
}


def request_serializer(view: Any) -> Any:
    """What the schema gives as this request's body: the handler's `extend_schema`, or else the view's serializer."""
    handler = getattr(view, getattr(view, "action", None) or view.request.method.lower(), None)
    inspector = getattr(handler, "kwargs", {}).get("schema", type(view.schema))()
    inspector.view, inspector.method = view, view.request.method
    shape = inspector.get_request_serializer()
    return shape() if isinstance(shape, type) else shape


def wrong_types(field: Any, value: Any) -> Any:
    """Errors laid out as a serializer's are, or nothing. All other faults are left to the serializer."""
    parts: list[tuple[str, Any, Any]]
    if isinstance(field, serializers.Serializer) and isinstance(value, dict):
        parts = [(name, own, value.get(name)) for name, own in field.fields.items() if not own.read_only]
    elif isinstance(field, serializers.DictField) and isinstance(value, dict):
        parts = [(key, field.child, item) for key, item in value.items()]
    elif isinstance(field, serializers.ListField | serializers.ListSerializer) and isinstance(value, list):
        parts = [(str(place), field.child, item) for place, item in enumerate(value)]
    else:
        return _faults(field, value)
    return {name: errors for name, own, item in parts if (errors := wrong_types(own, item))}


def _faults(field: Any, value: Any) -> list[Any]:
    allowed = next((types for kind, types in TYPES.items() if isinstance(field, kind)), None)
    if allowed and value is not None and type(value) not in allowed:
        return [field.error_messages["invalid"]]
    # The field would strip spaces before it counted.
    if isinstance(field, serializers.CharField) and field.max_length and len(value or "") > field.max_length:
        return [field.error_messages["max_length"].format(max_length=field.max_length)]
    return []

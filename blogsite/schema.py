"""The OpenAPI schema, with the refusals that any operation can give."""

import re
from functools import cache
from typing import Any, Literal

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from rest_framework.request import Request

REFUSALS = {
    "400": "The input cannot be used: `detail`, or a key per field, says why.",
    "401": "The token is missing or revoked.",
    "403": "The account's role does not allow this.",
    "404": "There is no such thing, or the account may not see it.",
    "409": "Someone else changed it first.",
    "413": "The request is too large.",
    "415": "The body's media type is not accepted.",
    "429": "Too many requests.",
}
DIGITS = re.compile(r"\^(\[0-9\]|\\d)(\+|\{1,18\})\$")
ERROR = {"type": "object", "properties": {"detail": {"type": "string"}}}


@cache
def _whole_schema() -> Any:
    with translation.override("en"):
        return SchemaGenerator().get_schema(public=True)


class Generator(SchemaGenerator):
    def get_schema(self, request: Request | None = None, public: bool = False) -> Any:
        """Describing every view takes most of a second, and the result changes only with the code."""
        return _whole_schema()


class Schema(AutoSchema):
    def get_auth(self) -> list[dict[str, Any]]:
        """drf-spectacular does not see through `ReadOnly | IsAuthor`, so ask whether a stranger may call it."""
        schemes = super().get_auth()
        stranger = Request(HttpRequest())
        stranger._request.method, stranger.user = self.method, AnonymousUser()
        is_open = all(permission.has_permission(stranger, self.view) for permission in self.view.get_permissions())
        return [*schemes, {}] if is_open and {} not in schemes else schemes

    def _get_parameters(self) -> list[dict[str, Any]]:
        parameters = super()._get_parameters()
        for each in parameters:
            if each["in"] == "path" and DIGITS.fullmatch(each["schema"].get("pattern", "")):
                each["schema"] = {"type": "integer"}  # as the answers give ids
            elif each["in"] == "query" and not each.get("required") and each["schema"]["type"] != "array":
                each["allowEmptyValue"] = True  # it counts as left out
        return parameters

    def _get_response_bodies(self, direction: Literal["request", "response"] = "response") -> dict[str, Any]:
        content = {"application/json": {"schema": ERROR}}
        refusals = {status: {"description": text, "content": content} for status, text in REFUSALS.items()}
        return {**refusals, **super()._get_response_bodies(direction)}

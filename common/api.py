"""Permissions, paging, parsing and throttling for every API view."""

import re
import time
from collections.abc import Mapping
from typing import IO, Any, cast

import orjson
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from rest_framework import pagination, parsers, permissions, serializers, throttling
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.request import Request

from common.json_types import request_serializer, wrong_types
from common.models import Role, User
from common.rates import is_within_rate
from common.roles import has_role

MAX_JSON_DEPTH, MAX_JSON_VALUES = 100, 100_000


def signed_in_user(request: Request) -> User:
    """The user of a request that has passed one of the permissions below."""
    return cast(User, request.user)


def checked(shape: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def check_whole_numbers(request: Request, *names: str) -> None:
    """DRF's paging would take a misspelt number for none."""
    for name in names:
        if not re.fullmatch(r"(-?[0-9]+)?", request.query_params.get(name, "")):
            raise ValidationError({name: [serializers.IntegerField.default_error_messages["invalid"]]})


class HasRole(permissions.BasePermission):
    role: Role

    def has_permission(self, request: Request, view: Any) -> bool:
        return has_role(request.user, self.role)


class IsReader(HasRole):
    role = Role.READER


class IsAuthor(HasRole):
    role = Role.AUTHOR


class IsEditor(HasRole):
    role = Role.EDITOR


class IsAnalyst(HasRole):
    role = Role.ANALYST


class IsAdmin(HasRole):
    role = Role.ADMIN


class ReadOnly(permissions.BasePermission):
    """Lets anyone read. Combine it with a role: `ReadOnly | IsAuthor`."""

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.method in permissions.SAFE_METHODS


class NewestFirst(pagination.CursorPagination):
    """A cursor costs the same on the last page as on the first."""

    ordering = "-pk"
    page_size = 20
    page_size_query_param = "limit"
    max_page_size = 100

    def get_page_size(self, request: Request) -> int | None:
        check_whole_numbers(request, "limit")
        return super().get_page_size(request)


class JSONParser(parsers.JSONParser):
    """Bounded in size, nesting and number of values, and held to the schema's types."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        if len(body) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise RequestDataTooBig
        try:
            data = orjson.loads(body)
        except orjson.JSONDecodeError as error:
            raise ParseError(f"The body is not JSON: {error}.") from error
        _check_extent(data)
        if parser_context and (errors := wrong_types(request_serializer(parser_context["view"]), data)):
            raise ValidationError(errors)
        return data


def _check_extent(data: Any) -> None:
    """Serializers check every item of a list before its length, and recurse when they quote a wrong value."""
    level, values = [data], 0
    for _ in range(MAX_JSON_DEPTH + 1):
        holders = [one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)]
        if not holders:
            return
        if (values := values + sum(map(len, holders))) > MAX_JSON_VALUES:
            raise ParseError(f"The body holds more than the limit of {MAX_JSON_VALUES:,} values.")
        level = [value for holder in holders for value in holder]
    raise ParseError(f"The body is nested deeper than the limit of {MAX_JSON_DEPTH}.")


class Throttle(throttling.BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        return is_within_rate(request, "api", settings.API_REQUESTS_PER_MINUTE, 60)

    def wait(self) -> float:
        return 60 - time.time() % 60

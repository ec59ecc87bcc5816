from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from knox.models import AuthToken
from rest_framework import generics, mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from blogsite.accounts import people
from blogsite.accounts.own_account import make_token
from common.api import IsAdmin, IsReader, signed_in_user
from common.models import User

TRUTHS = {"true": True, "1": True, "false": False, "0": False}


class PersonSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "name", "email", "role", "is_active", "date_joined"]
        read_only_fields = ["is_active", "date_joined"]

    def create(self, validated_data: dict[str, Any]) -> User:
        return people.add_person(**validated_data)


class AccessSerializer(PersonSerializer):
    class Meta:
        model = User
        fields = PersonSerializer.Meta.fields
        read_only_fields = ["username", "name", "email", "date_joined"]

    def update(self, user: User, validated_data: dict[str, Any]) -> User:
        people.change_access(
            user, validated_data.get("role", user.role), validated_data.get("is_active", user.is_active)
        )
        return user


class InvitationSerializer(serializers.Serializer):
    link = serializers.CharField()
    was_emailed = serializers.BooleanField(help_text="Whether an e-mail with the link was queued for delivery.")


class AnyCaseField(forms.TypedChoiceField):
    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).lower()


@extend_schema_field(bool)
class TrueOrFalseFilter(django_filters.TypedChoiceFilter):
    """The usual filter takes a misspelt value for none, and would list everyone."""

    field_class = AnyCaseField


class PeopleFilter(django_filters.FilterSet):
    is_active = TrueOrFalseFilter(choices=[(word, word) for word in TRUTHS], coerce=TRUTHS.get)

    class Meta:
        model = User
        fields = ["role"]


class PeopleViewSet(viewsets.ModelViewSet):
    permission_classes = [IsAdmin]
    queryset = User.objects.all()
    filterset_class = PeopleFilter
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]
    lookup_value_regex = r"[0-9]{1,18}"

    def get_serializer_class(self) -> Any:
        return AccessSerializer if self.action == "partial_update" else PersonSerializer

    def perform_destroy(self, instance: User) -> None:
        people.delete_account(instance)

    @extend_schema(request=None, responses=InvitationSerializer)
    @action(["post"], detail=True)
    def invite(self, request: Request, pk: str) -> Response:
        """A one-time link at which this person chooses a password."""
        link, was_emailed = people.invite(request._request, self.get_object())
        return Response({"link": link, "was_emailed": was_emailed})


class ProfileSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "email", "role", "name", "bio"]
        read_only_fields = ["username", "email", "role"]


class ProfileView(generics.RetrieveUpdateAPIView):
    permission_classes = [IsReader]
    serializer_class = ProfileSerializer
    http_method_names = ["get", "patch", "head", "options"]

    def get_object(self) -> User:
        return signed_in_user(self.request)


class TokenSerializer(serializers.Serializer):
    token_key = serializers.CharField(read_only=True, help_text="The token's first characters.")
    created = serializers.DateTimeField(read_only=True)


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True)


class TokenViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    permission_classes = [IsReader]
    serializer_class = TokenSerializer
    pagination_class = None
    queryset = AuthToken.objects.none()
    lookup_field = "token_key"

    def get_queryset(self) -> QuerySet[AuthToken]:
        return AuthToken.objects.filter(user=self.request.user).order_by("-created")

    @extend_schema(request=None, responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        stored, secret = make_token(signed_in_user(request))
        return Response(TokenSerializer(stored).data | {"token": secret}, 201)

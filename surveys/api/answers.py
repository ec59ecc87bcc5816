from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field, extend_schema_view
from rest_framework import mixins, pagination, permissions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from common.api import checked
from surveys import answering
from surveys.api.base import InSurveyViewSet
from surveys.api.questionnaires import FormQuestionSerializer
from surveys.erasing.deletion import delete_respondent
from surveys.models import Respondent, Survey
from surveys.models.answers import MAX_WORD_LENGTH
from surveys.respondents import AnswerDecoder, search_respondents

ANSWER = {"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "array", "items": {"type": "string"}}]}


@extend_schema_field({"type": "object", "additionalProperties": ANSWER})
class AnswersField(serializers.DictField):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        answers = super().to_internal_value(data)
        for answer in answers.values():
            parts = answer if isinstance(answer, list) else [answer]
            if not all(type(part) in (str, int, float) for part in parts):
                raise serializers.ValidationError(_("An answer is text, a number or a list of options."))
        return answers


class RespondentSerializer(serializers.ModelSerializer[Respondent]):
    answers = AnswersField(help_text="By question id.")
    version = serializers.CharField(write_only=True, required=False, help_text="That of the form that was answered.")

    class Meta:
        model = Respondent
        fields = ["id", "answers", "answered_at", "version"]
        read_only_fields = ["answered_at"]

    @cached_property
    def _decoder(self) -> AnswerDecoder:
        return AnswerDecoder(self.context["view"].survey.questions.all())

    def to_representation(self, instance: Respondent) -> dict[str, Any]:
        return super().to_representation(instance) | {"answers": self._decoder.decode_answers(instance.answers)}


def add_respondent(survey: Survey, answers: dict[str, Any], version: str = "", *, is_public: bool) -> Respondent:
    form = answering.AnswerForm(survey, answers, version, is_public=is_public)
    faults = {key: [_("The survey has no such question.")] for key in answers.keys() - form.fields.keys()}
    for key in answers.keys() & form.fields.keys():
        if isinstance(answers[key], list) and not getattr(form.fields[key].widget, "allow_multiple_selected", False):
            faults[key] = [_("Give one answer, not a list.")]
    if faults or not form.is_valid():
        raise serializers.ValidationError(
            {"answers": faults or {key: list(map(str, errors)) for key, errors in form.errors.items()}}
        )
    return form.save()


@extend_schema_view(list=extend_schema(parameters=[OpenApiParameter("q", description="Text in any answer.")]))
class RespondentViewSet(
    mixins.ListModelMixin, mixins.CreateModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, InSurveyViewSet
):
    queryset = Respondent.objects.all()
    serializer_class = RespondentSerializer

    def rows(self) -> QuerySet[Respondent]:
        query = self.request.query_params.get("q")
        return search_respondents(self.survey, query) if query else super().rows()

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = add_respondent(self.survey, **serializer.validated_data, is_public=False)

    def perform_destroy(self, instance: Respondent) -> None:
        delete_respondent(instance)


class SurveyFormSerializer(serializers.ModelSerializer[Survey]):
    questions = FormQuestionSerializer(many=True, read_only=True)
    version = serializers.CharField(read_only=True, help_text="Send it with the answers, in case the form changes.")

    class Meta:
        model = Survey
        fields = ["title", "introduction", "questions", "version"]

    def to_representation(self, instance: Survey) -> dict[str, Any]:
        form = answering.AnswerForm(instance)
        fields = {"title": instance.title, "introduction": instance.introduction}
        return super().to_representation(fields | {"questions": form.questions, "version": form.version})  # type: ignore[arg-type]


class FormViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    """An open survey's public form, by the code in its link. It needs no account."""

    queryset = Survey.objects.filter(is_open=True)
    serializer_class = SurveyFormSerializer
    permission_classes = [permissions.AllowAny]
    lookup_field = "code"
    lookup_value_converter = "slug"

    @extend_schema(request=RespondentSerializer, responses={204: None})
    @action(["post"], detail=True)
    def answers(self, request: Request, code: str) -> Response:
        survey, given = self.get_object(), checked(RespondentSerializer, request.data)
        answering.limit_answers(request)
        add_respondent(survey, **given, is_public=True)
        return Response(status=204)


class WordMeaningSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    gloss = serializers.CharField()


class WordAnswerSerializer(serializers.Serializer[Any]):
    word = serializers.CharField()
    count = serializers.IntegerField()
    status = serializers.ChoiceField(["unmatched", "doubtful", "matched", "chosen"])
    concept = WordMeaningSerializer(allow_null=True)
    proposals = WordMeaningSerializer(many=True)


class WordSerializer(serializers.Serializer[Any]):
    word = serializers.CharField(max_length=MAX_WORD_LENGTH)


class WordChoiceSerializer(WordSerializer):
    concept = serializers.IntegerField(
        min_value=0, max_value=2**31 - 1, allow_null=True, help_text="Null if none fits."
    )


class WordPages(pagination.PageNumberPagination):
    page_size = 50


class WordViewSet(InSurveyViewSet):
    """The word answers, commonest first, with what each is taken to mean."""

    queryset = Respondent.objects.none()
    serializer_class = WordAnswerSerializer
    pagination_class = WordPages

    def list(self, request: Request, survey: int) -> Response:
        from surveys.review import with_proposals, words_of

        page: Any = self.paginate_queryset(words_of(self.survey))
        return self.get_paginated_response(WordAnswerSerializer(with_proposals(page), many=True).data)

    @extend_schema(request=WordChoiceSerializer, responses={204: None})
    @action(["post"], detail=False)
    def choose(self, request: Request, survey: int) -> Response:
        from surveys.meanings import choose_meaning

        choose_meaning(self.survey, **self.given(WordChoiceSerializer))
        return Response(status=204)

    @extend_schema(request=WordSerializer, responses={204: None})
    @action(["post"], detail=False)
    def forget(self, request: Request, survey: int) -> Response:
        from surveys.meanings import forget_meaning

        forget_meaning(self.survey, **self.given(WordSerializer))
        return Response(status=204)

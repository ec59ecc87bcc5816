from dataclasses import replace
from typing import Any

from django.db import transaction
from django.http import HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from common.site import absolute_url
from surveys import questionnaires
from surveys.api.base import AnalystViewSet, AnyAccept, InSurveyViewSet, changed, export, export_schema
from surveys.models import Question, Survey
from surveys.models.questionnaire import lock_survey
from surveys.question_editing import MAX_OPTION_LENGTH, MAX_OPTIONS, Change, EditIntent, compute_version
from surveys.segmenting.runs import current_cut, current_cut_id
from surveys.views.building import qr_response


class Editing(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
):
    pass


class SurveySerializer(serializers.ModelSerializer[Survey]):
    form_url = serializers.SerializerMethodField()
    respondents = serializers.IntegerField(source="respondents.count", read_only=True)
    current_cut = serializers.SerializerMethodField(help_text="The pinned cut, or else the newest.")

    class Meta:
        model = Survey
        read_only_fields = ["code", "is_sample", "pinned", "created_at"]
        fields = [
            "id",
            "title",
            "introduction",
            "is_open",
            "taxonomy",
            "form_url",
            "respondents",
            "current_cut",
            *read_only_fields,
        ]

    def get_form_url(self, survey: Survey) -> str:
        return absolute_url(self.context["request"], survey.form_path)

    def get_current_cut(self, survey: Survey) -> int | None:
        return current_cut_id(survey)


class SurveyViewSet(Editing, AnalystViewSet):
    queryset = Survey.objects.all()
    serializer_class = SurveySerializer

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = questionnaires.save_survey(Survey(**serializer.validated_data))

    def perform_update(self, serializer: Any) -> None:
        questionnaires.save_survey(changed(serializer.instance, serializer.validated_data))

    def perform_destroy(self, instance: Survey) -> None:
        questionnaires.delete_survey(instance)

    @export_schema
    @action(detail=True, content_negotiation_class=AnyAccept)
    def export(self, request: Request, pk: int) -> HttpResponseBase:
        """Every respondent, with their segment in the current cut."""
        return export(request, survey := self.get_object(), current_cut(survey))

    @extend_schema(responses={(200, "image/png"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def qr(self, request: Request, pk: int) -> HttpResponseBase:
        """A QR code for the public form."""
        return qr_response(absolute_url(request._request, self.get_object().form_path))


def build_texts_field(**options: Any) -> serializers.ListField:
    text = serializers.CharField(max_length=MAX_OPTION_LENGTH)
    return serializers.ListField(child=text, max_length=MAX_OPTIONS, required=False, **options)


class FormQuestionSerializer(serializers.ModelSerializer[Question]):
    """The fields that anyone with the form's link may read."""

    options = build_texts_field()
    position = serializers.IntegerField(min_value=0, max_value=questionnaires.MAX_QUESTIONS, required=False)

    class Meta:
        model = Question
        fields = ["id", "position", "title", "kind", "options", "is_required", "is_asked"]


class QuestionSerializer(FormQuestionSerializer):
    off_scale = build_texts_field(help_text="The options of a scale that have no score. By default they are detected.")
    unlisted_options = serializers.ListField(
        child=serializers.CharField(),
        read_only=True,
        help_text="Removed options, and imported answers that are not public.",
    )
    change = serializers.ChoiceField(
        [change.value for change in Change],
        write_only=True,
        required=False,
        help_text="What a new wording is. With `new`, a new title makes a new question, with a new id.",
    )
    corrections = serializers.DictField(
        child=serializers.CharField(max_length=MAX_OPTION_LENGTH),
        write_only=True,
        required=False,
        help_text="Each corrected option's old text, with its text in `options`. Two with one text are merged.",
    )
    version = serializers.CharField(required=False, help_text="Send it back, and an edit made meanwhile gives 409.")

    class Meta(FormQuestionSerializer.Meta):
        fields = [
            *FormQuestionSerializer.Meta.fields,
            "off_scale",
            "unlisted_options",
            "change",
            "corrections",
            "version",
        ]

    def to_representation(self, instance: Question) -> dict[str, Any]:
        return super().to_representation(instance) | {"version": compute_version(instance)}


class QuestionViewSet(Editing, InSurveyViewSet):
    """Deleting a question that has answers, or is on an open form, only takes it off the form."""

    queryset = Question.objects.all()
    serializer_class = QuestionSerializer
    pagination_class = None

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = Question(survey=self.survey)
        self.perform_update(serializer)

    @transaction.atomic
    def perform_update(self, serializer: Any) -> None:
        values = dict(serializer.validated_data)
        position, off_scale = values.pop("position", None), values.pop("off_scale", None)
        intent = EditIntent(
            **{name: values.pop(name) for name in ("change", "corrections", "version") if name in values}
        )
        lock_survey(self.survey.pk)
        if serializer.instance.pk:  # Fields that the request omits must not revert an edit made meanwhile.
            serializer.instance = self.get_object()
        # A client may send back the list that it read, while it corrects or adds an option.
        is_edited = off_scale is not None and (not serializer.instance.pk or off_scale != serializer.instance.off_scale)
        question = changed(serializer.instance, values)
        if is_edited:
            if unknown := set(off_scale) - set(question.options):
                raise serializers.ValidationError(
                    {"off_scale": [_("“%(text)s” is not an option.") % {"text": min(unknown)}]}
                )
            intent = replace(intent, off_scale={text: text in off_scale for text in question.options})
        serializer.instance = questionnaires.save_question(question, intent)
        if position is not None:
            questionnaires.move_question(serializer.instance, position)

    def perform_destroy(self, instance: Question) -> None:
        questionnaires.remove_question(instance)

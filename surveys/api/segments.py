from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from surveys.api.base import LARGEST_ID, AnyAccept, InSurveyViewSet, export, export_schema
from surveys.engine.kinds import MAX_COLUMN_WEIGHT, MAX_SEGMENTS, METHOD_NAMES
from surveys.models import Cut, Run
from surveys.models.segments import MAX_NAME_LENGTH
from surveys.segmenting import runs
from surveys.segmenting.board import Board
from surveys.segmenting.filters import decode_filters


def numbers(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(**options))


class RespondentFilterSerializer(serializers.Serializer[Any]):
    question = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
    answers = serializers.ListField(child=serializers.CharField(), required=False, help_text="Any one of these.")
    minimum = serializers.FloatField(min_value=-1e15, max_value=1e15, required=False)
    maximum = serializers.FloatField(min_value=-1e15, max_value=1e15, required=False)


class RunSettingsSerializer(serializers.Serializer[Any]):
    method = serializers.ChoiceField(METHOD_NAMES, default="default")
    segments = serializers.IntegerField(min_value=1, max_value=MAX_SEGMENTS, allow_null=True, default=None)
    seed = serializers.IntegerField(min_value=0, max_value=runs.MAX_SEED, default=0)
    weights = serializers.DictField(
        child=serializers.FloatField(min_value=0, max_value=MAX_COLUMN_WEIGHT),
        default=dict,
        help_text="By question id. The default is 1, and 0 leaves a question out.",
    )
    respondent_weight = serializers.IntegerField(
        min_value=1, allow_null=True, default=None, help_text="A question's id."
    )
    filters = RespondentFilterSerializer(many=True, required=False)
    since = serializers.DateField(allow_null=True, default=None)
    until = serializers.DateField(allow_null=True, default=None)


class SegmentCountSerializer(serializers.Serializer[Any]):
    k = serializers.IntegerField(help_text="1 if the answers show no segments.")
    clear = serializers.BooleanField(help_text="False if further segments kept improving the fit.")
    runners_up = serializers.ListField(child=serializers.IntegerField())
    gains = serializers.DictField(child=serializers.FloatField(), help_text="Held-out log-likelihood gained, by k.")


class SurveyRunSerializer(serializers.ModelSerializer[Run]):
    state = serializers.ChoiceField(["waiting", "done", "failed"])
    settings = RunSettingsSerializer()
    suggestion = SegmentCountSerializer(allow_null=True)
    cut = serializers.IntegerField(source="shown_id", allow_null=True)

    class Meta:
        model = Run
        fields = ["id", "state", "error", "created_at", "is_automatic", "settings", "respondents", "suggestion", "cut"]

    def to_representation(self, instance: Run) -> dict[str, Any]:
        data = super().to_representation(instance)
        if rules := instance.settings.get("filters"):
            decoded = decode_filters(rules, instance.survey.questions.all())
            data["settings"]["filters"] = RespondentFilterSerializer(decoded, many=True).data
        return data


class TraitSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    answer = serializers.CharField()
    is_share = serializers.BooleanField(help_text="Otherwise the figures are means.")
    value = serializers.FloatField()
    overall = serializers.FloatField(source="row.overall")
    p = serializers.FloatField()


class SegmentSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField()
    share = serializers.FloatField()
    description = serializers.CharField()
    traits = TraitSerializer(many=True)
    typical = serializers.ListField(child=serializers.IntegerField(), help_text="Respondent ids.")


class ComparedAnswerSerializer(serializers.Serializer[Any]):
    answer = serializers.CharField(source="label", help_text="Empty for a mean.")
    overall = serializers.FloatField()
    values = numbers(allow_null=True)
    p = numbers()
    offered = serializers.ListField(
        child=serializers.FloatField(),
        required=False,
        help_text="Each segment's share that was offered this option, unless all were. `values` count only those.",
    )


class ComparedQuestionSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="key")
    title = serializers.CharField()
    weight = serializers.FloatField()
    importance = serializers.FloatField()
    rows = ComparedAnswerSerializer(many=True)


class TimelineSerializer(serializers.Serializer[Any]):
    unit = serializers.ChoiceField(["day", "week", "month", "year"])
    periods = serializers.ListField(child=serializers.CharField())
    respondents = serializers.ListField(child=serializers.IntegerField())
    shares = serializers.ListField(child=numbers(), help_text="A list for each segment.")


class WithoutOntologySerializer(serializers.Serializer[Any]):
    names = serializers.ListField(child=serializers.CharField(), help_text="The nearest to each segment, in order.")
    shares = numbers()
    shared = numbers()
    moved = serializers.FloatField()


class CutSerializer(serializers.Serializer[Board]):
    id = serializers.IntegerField(source="cut.pk")
    run = serializers.IntegerField(source="cut.run_id")
    respondents = serializers.IntegerField(source="profile.respondents")
    advice = serializers.CharField()
    segments = SegmentSerializer(many=True)
    questions = ComparedQuestionSerializer(source="profile.questions", many=True)
    timeline = TimelineSerializer(source="profile.timeline")
    map = serializers.DictField(source="profile.map", child=numbers(), help_text="`x`, `y` and `segment`, from 0.")
    tree = serializers.DictField(source="profile.tree", help_text="The dendrogram's `twigs`, `links` and `cuts`.")
    without_ontology = WithoutOntologySerializer(source="cut.without_ontology", allow_null=True)


class NewCutSerializer(serializers.Serializer[Any]):
    segments = serializers.IntegerField(min_value=1, max_value=MAX_SEGMENTS)


class SegmentNameSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(min_value=1, max_value=MAX_SEGMENTS)
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)


class RunViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, InSurveyViewSet):
    queryset = Run.objects.defer("tree")
    serializer_class = SurveyRunSerializer

    @extend_schema(request=RunSettingsSerializer, responses={202: SurveyRunSerializer})
    def create(self, request: Request, survey: int) -> Response:
        """Queue a run. Later runs for new answers use the same settings."""
        settings = RunSettingsSerializer(self.given(RunSettingsSerializer)).data
        return Response(SurveyRunSerializer(runs.request_run(self.survey, runs.Settings(**settings))).data, status=202)

    def perform_destroy(self, instance: Run) -> None:
        runs.delete_run(instance)

    @extend_schema(request=NewCutSerializer, responses=CutSerializer)
    @action(["post"], detail=True)
    def cut(self, request: Request, survey: int, pk: int) -> Response:
        return Response(
            CutSerializer(Board(runs.cut_run(self.get_object(), self.given(NewCutSerializer)["segments"]))).data
        )


class CutViewSet(InSurveyViewSet):
    queryset = Cut.objects.all()
    serializer_class = CutSerializer

    def rows(self) -> QuerySet[Cut]:
        return runs.cuts_of(self.survey)

    def retrieve(self, request: Request, survey: int, pk: int) -> Response:
        return Response(CutSerializer(Board(self.get_object())).data)

    @extend_schema(request=SegmentNameSerializer, responses={204: None})
    @action(["post"], detail=True)
    def rename(self, request: Request, survey: int, pk: int) -> Response:
        runs.rename_segment(self.get_object(), **self.given(SegmentNameSerializer))
        return Response(status=204)

    @extend_schema(request=None, responses={204: None})
    @action(["post", "delete"], detail=True)
    def pin(self, request: Request, survey: int, pk: int) -> Response:
        """POST pins these segments, and DELETE unpins them."""
        cut = self.get_object()
        if request.method == "POST":
            runs.pin(self.survey, cut)
        else:
            runs.unpin(cut)
        return Response(status=204)

    @export_schema
    @action(detail=True, content_negotiation_class=AnyAccept)
    def export(self, request: Request, survey: int, pk: int) -> HttpResponseBase:
        return export(request, self.survey, self.get_object())

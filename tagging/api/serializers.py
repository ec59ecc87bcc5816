from rest_framework import serializers

from tagging import catalogue, previews, review
from tagging.advice import DEFAULT_LIMIT
from tagging.models import CatalogueRun, Change

MAX_SUGGESTIONS = 40
MAX_TAGS = 150
MAX_TEXT_LENGTH = 1_000_000


def id_field(**options: object) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**53, **options)  # type: ignore[arg-type]


class TaggerConceptSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    uri = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class PostLinkSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    url = serializers.CharField()


class SuggestionSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="concept.pk", help_text="The concept's.")
    uri = serializers.CharField(source="concept.uri")
    label = serializers.CharField(source="concept.label")  # type: ignore[assignment]
    score = serializers.FloatField(help_text="A probability; with the paper's method, a weight.")
    auto = serializers.BooleanField(help_text="Sure enough for the tagger to assign by itself.")
    path = serializers.ListField(child=serializers.CharField(), help_text="The labels above it, from the top.")
    words = serializers.ListField(child=serializers.CharField(), help_text="Its labels, as the text writes them.")
    similar = PostLinkSerializer(many=True, help_text="Posts like this one that carry the tag, and that you may see.")


class AdviceSerializer(serializers.Serializer):
    domain = TaggerConceptSerializer(allow_null=True)
    suggestions = SuggestionSerializer(many=True)


class PostAdviceSerializer(AdviceSerializer):
    rejected = TaggerConceptSerializer(many=True, help_text="Never suggested for this post again.")


class LimitSerializer(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_SUGGESTIONS, default=DEFAULT_LIMIT)


class WordingSerializer(LimitSerializer):
    title = serializers.CharField(required=False, allow_blank=True, max_length=500)
    summary = serializers.CharField(required=False, allow_blank=True, max_length=2000)
    text = serializers.CharField(required=False, allow_blank=True, max_length=MAX_TEXT_LENGTH, help_text="Markdown.")


def _tags(help_text: str) -> serializers.ListField:
    tag = serializers.CharField(max_length=500)
    return serializers.ListField(child=tag, default=list, max_length=MAX_TAGS, help_text=help_text)


class AnswersSerializer(serializers.Serializer):
    accept = _tags("URIs or labels to put on the post.")
    reject = _tags("URIs or labels to keep off it.")
    reset = _tags("URIs or labels whose earlier answer is withdrawn.")


class ReviewFilterSerializer(serializers.Serializer):
    queue = serializers.ChoiceField(review.QUEUES, default=review.AUTOMATIC)
    concept = id_field(required=False)
    run = id_field(required=False)


class ReviewItemSerializer(serializers.Serializer):
    post = PostLinkSerializer()
    tag = SuggestionSerializer(source="advice")


class ReviewPairSerializer(serializers.Serializer):
    post = id_field()
    concept = id_field()


class ReviewAnswersSerializer(serializers.Serializer):
    accept = serializers.ListField(child=ReviewPairSerializer(), default=list, max_length=review.MAX_ANSWERS)
    reject = serializers.ListField(child=ReviewPairSerializer(), default=list, max_length=review.MAX_ANSWERS)


class ReviewOutcomeSerializer(serializers.Serializer):
    accepted = serializers.IntegerField()
    rejected = serializers.IntegerField()


class CatalogueRunSerializer(serializers.ModelSerializer):
    totals = serializers.SerializerMethodField()
    error = serializers.SerializerMethodField()

    class Meta:
        model = CatalogueRun
        fields = ["id", "scope", "state", "created_at", "done", "total", "totals", "error"]
        read_only_fields = ["state", "created_at", "done", "total"]

    def get_totals(self, run: CatalogueRun) -> dict[str, int]:
        return previews.totals(run)

    def get_error(self, run: CatalogueRun) -> str | None:
        return job.error if (job := catalogue.failure(run)) else None


class CatalogueChangeSerializer(serializers.ModelSerializer):
    post = serializers.IntegerField(source="document_id")
    concept = TaggerConceptSerializer()

    class Meta:
        model = Change
        fields = ["post", "kind", "concept", "score"]


class AtLengthSerializer(serializers.Serializer):
    length = serializers.IntegerField()
    precision = serializers.FloatField()
    recall = serializers.FloatField()


class FiguresSerializer(serializers.Serializer):
    posts = serializers.IntegerField(help_text="The newest tagged posts, which the tagger did not learn from.")
    f1 = serializers.FloatField(help_text="Of the first five suggestions.")
    ndcg = serializers.FloatField(help_text="Of the first ten.")
    by_length = AtLengthSerializer(many=True)
    auto_precision = serializers.FloatField(allow_null=True)
    auto_recall = serializers.FloatField()
    domain_accuracy = serializers.FloatField(allow_null=True)


class MeasurementSerializer(serializers.Serializer):
    measured_at = serializers.DateTimeField()
    figures = FiguresSerializer()


class AcceptanceSerializer(serializers.Serializer):
    accepted = serializers.IntegerField()
    rejected = serializers.IntegerField()
    rate = serializers.FloatField(allow_null=True)


class WeeklyAcceptanceSerializer(AcceptanceSerializer):
    week = serializers.DateField(help_text="Its Monday.")


class RejectedTagSerializer(AcceptanceSerializer):
    uri = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    is_barred = serializers.BooleanField()


class TaggerModelSerializer(serializers.Serializer):
    method = serializers.CharField()
    posts = serializers.IntegerField()
    trained_at = serializers.DateTimeField(source="started_at")


class TaggerQualitySerializer(serializers.Serializer):
    model = TaggerModelSerializer(allow_null=True)
    measurement = MeasurementSerializer(allow_null=True)
    is_training = serializers.BooleanField()
    is_measuring = serializers.BooleanField()
    overall = AcceptanceSerializer()
    automatic = AcceptanceSerializer()
    weeks = WeeklyAcceptanceSerializer(many=True)
    most_rejected = RejectedTagSerializer(many=True)

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import count

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from common.errors import InputError
from surveys.engine.kinds import CLUSTERED_KINDS, Kind
from surveys.engine.options.identity import Option, OptionIndex

KIND_CHOICES = [
    (Kind.NUMBER.value, _("Number")),
    (Kind.SINGLE.value, _("Single choice")),
    (Kind.MULTIPLE.value, _("Multiple choice")),
    (Kind.SCALE.value, _("Ordered scale")),
    (Kind.WORD.value, _("Word answer")),
    (Kind.TEXT.value, _("Free text")),
    (Kind.ID.value, _("Id")),
    (Kind.TIMESTAMP.value, _("Date or time")),
    (Kind.CONTACT.value, _("Contact detail")),
    (Kind.METADATA.value, _("Survey tool's data")),
]
MAX_TITLE_LENGTH = 2_000


class TaxonomyName(models.TextChoices):
    ONTOLOGY = "ontology", _("The site's ontology")
    WORDNET = "wordnet", _("WordNet")


def new_code() -> str:
    return secrets.token_hex(6)


class Survey(models.Model):
    title = models.CharField(_("title"), max_length=200)
    introduction = models.TextField(_("introduction"), max_length=5_000, blank=True)
    code = models.CharField(max_length=12, unique=True, default=new_code)  # in the public link, so none is guessed
    is_open = models.BooleanField(_("the public form takes answers"), default=False)
    is_sample = models.BooleanField(default=False)
    taxonomy = models.CharField(_("meanings come from"), max_length=10, choices=TaxonomyName, default="ontology")
    settings = models.JSONField(default=dict)  # the analyst's latest, which automatic runs follow
    pinned = models.ForeignKey("surveys.Cut", models.SET_NULL, null=True, related_name="+")
    revision = models.PositiveBigIntegerField(default=0, db_default=0)  # counts erasures and corrections
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("surveys:dashboard", args=[self.pk])

    @property
    def form_path(self) -> str:
        return reverse("surveys:form", args=[self.code])


def lock_survey(survey_id: int) -> Survey:
    """Serialize writes to a survey's questions, imports and cuts until the transaction ends."""
    survey = Survey.objects.select_for_update(no_key=True).filter(pk=survey_id).first()
    if survey is None:
        raise InputError(gettext("This survey has been deleted."))
    return survey


def increment_revision(survey_id: int) -> None:
    """Invalidate the cuts that are being computed, which may hold a text that has just been erased or corrected."""
    Survey.objects.filter(pk=survey_id).update(revision=models.F("revision") + 1)


class Question(models.Model):
    """`options` has the texts that the form lists. `option_records` also has removed and imported options."""

    survey = models.ForeignKey(Survey, models.CASCADE, related_name="questions")
    position = models.PositiveIntegerField(default=0)
    title = models.CharField(_("question"), max_length=MAX_TITLE_LENGTH)
    kind = models.CharField(_("type"), max_length=10, choices=KIND_CHOICES, default=Kind.SINGLE.value)
    options = models.JSONField(default=list, blank=True)
    option_records = models.JSONField(default=list)
    last_option_id = models.PositiveIntegerField(default=0)  # ids are never reused
    is_required = models.BooleanField(_("an answer is required"), default=False)
    is_asked = models.BooleanField(_("ask it on the form"), default=True)
    heading = models.TextField(blank=True)  # the answer key of its column's title, by which later waves find it
    file = models.ForeignKey("surveys.ImportedFile", models.SET_NULL, null=True, related_name="+")  # that created it
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def key(self) -> str:
        return str(self.pk)

    @property
    def can_segment(self) -> bool:
        return self.kind in CLUSTERED_KINDS

    @property
    def off_scale(self) -> list[str]:
        options = self.get_options() if self.kind == Kind.SCALE else []
        return [option.text for option in options if option.is_off_scale and option.text in self.options]

    @property
    def unlisted_options(self) -> list[str]:
        listed = set(self.options)
        return [option.text for option in self.get_options() if option.text not in listed]

    def get_options(self) -> list[Option]:
        """Return every option, in order. A question that was saved without records gets ids by position."""
        if self.last_option_id:
            return [Option(**record) for record in self.option_records]
        return list(map(Option, count(1), self.options))

    def set_options(self, options: Sequence[Option]) -> None:
        self.option_records = list(map(asdict, options))
        self.last_option_id = max([self.last_option_id, *(option.id for option in options)])

    def generate_option_ids(self) -> Iterator[int]:
        return count((self.last_option_id or len(self.options)) + 1)

    def build_option_index(self) -> OptionIndex:
        return OptionIndex(self.get_options())

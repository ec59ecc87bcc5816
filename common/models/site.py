from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _


@cache
def get_time_zone_names() -> frozenset[str]:
    """Return the IANA zone names. Cached, as `available_timezones` opens every zone file."""
    return frozenset(available_timezones() - {"localtime", "Factory"})


class SiteSettings(models.Model):
    """What an admin sets in the browser. There is at most one row."""

    class TaggingMethod(models.TextChoices):
        DEFAULT = "default", _("Learn from this site's posts")
        PAPER = "paper", _("Match labels; rank by OntoWeight × frequency")
        PAPER_WEIGHT = "paper-weight", _("Match labels; rank by OntoWeight alone")

    class MiningMethod(models.TextChoices):
        DEFAULT = "default", _("Rank words; group them on the map")
        PAPER = "paper", _("Choose words by the map, with NGD")
        PAPER_WORDNET = "paper-wordnet", _("Choose words by the map, with WordNet")

    name = models.CharField(_("site name"), max_length=100, default="Tagvine")
    tagline = models.CharField(_("tagline"), max_length=200, blank=True)
    colour = models.CharField(
        _("colour"), max_length=7, default="#1f7a4d", validators=[RegexValidator(r"^#[0-9a-fA-F]{6}\Z")]
    )
    logo_url = models.CharField(max_length=300, blank=True)
    navigation = models.JSONField(default=list, blank=True)  # [{"label": ..., "url": ...}]
    time_zone = models.CharField(_("time zone"), max_length=64, blank=True)  # blank uses TAGVINE_TIME_ZONE
    open_signup = models.BooleanField(_("anyone can sign up as a reader"), default=True)
    auto_tag = models.BooleanField(_("add sure tags automatically"), default=True)
    tagging_method = models.CharField(
        _("tagging method"), max_length=20, choices=TaggingMethod, default=TaggingMethod.DEFAULT
    )
    mining_method = models.CharField(
        _("comment mining method"), max_length=20, choices=MiningMethod, default=MiningMethod.DEFAULT
    )

    def __str__(self) -> str:
        return self.name

    @property
    def sends_email(self) -> bool:
        return settings.SENDS_EMAIL

    @property
    def tzinfo(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or settings.TIME_ZONE)

    @property
    def has_time_zone(self) -> bool:
        """Whether an admin chose a zone, as opposed to leaving the UTC default."""
        return bool(self.time_zone) or settings.TIME_ZONE != "UTC"

    @classmethod
    def load(cls) -> SiteSettings:
        try:
            return cls.objects.get(pk=1)
        except cls.DoesNotExist:
            return cls(pk=1)

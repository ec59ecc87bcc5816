from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class Revision(models.Model):
    """One row, which counts writes. Updating it makes writers take turns, so that two cannot close a cycle."""

    number = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.number)


class ChangeQuerySet(models.QuerySet["Change"]):
    def listed(self, concept: int | None = None) -> ChangeQuerySet:
        """Newest first, without their patches, which may be huge."""
        heavy = ("patch", "receipts", "undone_by__patch", "undone_by__receipts")
        changes = self.select_related("user", "undone_by").defer(*heavy).order_by("-pk")
        return changes.filter(mentions__concept=concept) if concept else changes


class Change(models.Model):
    """One step in the history: the facts that it added and removed."""

    class Action(models.TextChoices):
        CREATE = "create", _("Created %(subject)s")
        EDIT = "edit", _("Edited %(subject)s")
        RENAME = "rename", _("Renamed %(subject)s to %(target)s")
        MOVE = "move", _("Moved %(subject)s under %(target)s")
        LIFT = "lift", _("Moved %(subject)s to the top")
        LINK = "link", _("Put %(subject)s under %(target)s too")
        UNLINK = "unlink", _("Took %(subject)s out of %(target)s")
        RETIRE = "retire", _("Retired %(subject)s")
        MERGE = "merge", _("Merged %(subject)s into %(target)s")
        DELETE = "delete", _("Deleted %(subject)s")
        IMPORT = "import", _("Imported %(subject)s")
        BUILD = "build", _("Placed %(subject)s from the inbox")
        FIX = "fix", _("Fixed %(subject)s after a health check")

    action = models.CharField(max_length=10, choices=Action)
    subject = models.TextField()
    target = models.TextField(blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    # An undo has the action and names of the change that it takes back.
    undoes = models.OneToOneField("self", models.SET_NULL, null=True, related_name="undone_by")
    is_reversal = models.BooleanField(default=False)  # false again for the undo of an undo
    receipts = models.JSONField(default=dict, encoder=DjangoJSONEncoder)  # from each Usage, for the deleted concepts
    patch = models.JSONField()

    objects = ChangeQuerySet.as_manager()

    def __str__(self) -> str:
        summary = self.Action(self.action).label % {"subject": self.subject, "target": self.target}
        if self.is_reversal:
            return gettext("Undid: %(change)s") % {"change": summary}
        return gettext("Redid: %(change)s") % {"change": summary} if self.undoes_id else summary

    @property
    def is_undone(self) -> bool:
        return hasattr(self, "undone_by")

    def is_in_effect(self) -> bool:
        """False if it has been undone and not redone."""
        is_in_effect = True
        pk: int | None = self.pk
        while pk := Change.objects.filter(undoes=pk).values_list("pk", flat=True).first():
            is_in_effect = not is_in_effect
        return is_in_effect


class Mention(models.Model):
    """A concept that a change touched, with its name at the time. It outlives the concept."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="mentions")
    concept = models.BigIntegerField(db_index=True)
    name = models.TextField()

    def __str__(self) -> str:
        return self.name

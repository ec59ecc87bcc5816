"""The ontology's tables. Write them only through `ontology_admin.changes`, which keeps the copies and the history."""

from typing import Any
from urllib.parse import quote

from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import get_language
from taggit.models import TagBase

from ontology_admin.engine.records import HIDDEN, MAX_LABEL_LENGTH, MAX_URI_LENGTH, PREFERRED, SYNONYM

MAX_KEY_LENGTH = 2 * MAX_LABEL_LENGTH


def label_in(language: str | None, name: str, name_th: str) -> str:
    return name_th if name_th and language == "th" else name


class ConceptQuerySet(models.QuerySet["Concept"]):
    def public(self) -> ConceptQuerySet:
        """A tag that an author invented stays out of sight until a public post carries it, or it has a public child."""
        below = Closure.objects.filter(ancestor=models.OuterRef("pk"))
        carried = below.filter(descendant__assignments__listed_at__isnull=False)
        curated = below.filter(descendant__is_invented=False)
        return self.filter(models.Q(is_invented=False) | models.Exists(carried) | models.Exists(curated))

    def tops(self) -> ConceptQuerySet:
        return self.filter(~models.Exists(Edge.objects.filter(child=models.OuterRef("pk"))))

    def leaves(self) -> ConceptQuerySet:
        return self.filter(~models.Exists(Edge.objects.filter(parent=models.OuterRef("pk"))))

    def unplaced(self) -> ConceptQuerySet:
        """Concepts in use with nothing above or below them."""
        return self.filter(is_domain=False, is_retired=False).tops().leaves()

    def by_name(self) -> ConceptQuerySet:
        return self.order_by(Lower("name"), "pk")


# taggit has no types, so only the second base tells mypy that this is a model.
class Concept(TagBase, models.Model):  # type: ignore[django-manager-missing, unused-ignore]
    """A tag, and its place in the ontology."""

    # Copies of its preferred labels, so that lists need no join.
    name = models.CharField(max_length=MAX_LABEL_LENGTH)
    name_th = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    slug = models.CharField(max_length=100, unique=True)
    uri = models.CharField(max_length=MAX_URI_LENGTH, unique=True)
    is_domain = models.BooleanField(default=False)
    is_invented = models.BooleanField(default=False)
    is_retired = models.BooleanField(default=False)
    is_barred = models.BooleanField(default=False)

    objects = ConceptQuerySet.as_manager()

    natural_key_fields = ["uri"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            raise ValueError(
                f"Concept {self.name!r} would have no labels or closure row. "
                "Use post.tags.add() or ontology_admin.editing.create_concept()."
            )
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        # Lists call this for every tag, and `reverse` would be their largest cost.
        return f"/tags/{quote(self.slug)}/"

    @property
    def label(self) -> str:
        """The name in the reader's language."""
        return label_in(get_language(), self.name, self.name_th)


class Label(models.Model):
    class Kind(models.TextChoices):
        PREFERRED = PREFERRED
        ALTERNATIVE = SYNONYM
        HIDDEN = HIDDEN

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="labels")
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.PREFERRED)
    language = models.CharField(max_length=35, blank=True)
    text = models.CharField(max_length=MAX_LABEL_LENGTH)
    key = models.CharField(max_length=MAX_KEY_LENGTH, db_index=True)  # fold(text)

    def __str__(self) -> str:
        return self.text


class Definition(models.Model):
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="definitions")
    language = models.CharField(max_length=35, blank=True)
    text = models.TextField()

    def __str__(self) -> str:
        return self.text


class Edge(models.Model):
    child = models.ForeignKey(Concept, models.CASCADE, related_name="parent_edges", db_index=False)
    parent = models.ForeignKey(Concept, models.CASCADE, related_name="child_edges")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["child", "parent"], name="one_edge_per_pair")]

    def __str__(self) -> str:
        return f"{self.child_id} under {self.parent_id}"


class Relation(models.Model):
    """Two related concepts have a row each way."""

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="relations", db_index=False)
    other = models.ForeignKey(Concept, models.CASCADE, related_name="relations_back")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["concept", "other"], name="one_relation_per_pair")]

    def __str__(self) -> str:
        return f"{self.concept_id} related to {self.other_id}"


class Closure(models.Model):
    """Every concept with each of its ancestors, and with itself."""

    ancestor = models.ForeignKey(Concept, models.CASCADE, related_name="descendant_links", db_index=False)
    descendant = models.ForeignKey(Concept, models.CASCADE, related_name="ancestor_links")
    distance = models.PositiveSmallIntegerField()  # along the longest path

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ancestor", "descendant"], name="one_link_per_pair")]

    def __str__(self) -> str:
        return f"{self.descendant_id} below {self.ancestor_id}"


class OldAddress(models.Model):
    """A slug or URI that leads here since a renaming or a merge."""

    class Kind(models.TextChoices):
        SLUG = "slug"
        URI = "uri"

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="old_addresses")
    kind = models.CharField(max_length=4, choices=Kind)
    address = models.CharField(max_length=MAX_URI_LENGTH)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["address", "kind"], name="one_concept_per_old_address")]

    def __str__(self) -> str:
        return self.address

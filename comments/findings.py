"""A post's mined tags as they stand now, and what its author does with them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from comments.dismissals import DismissalIndex, add_dismissal
from comments.engine.keys import compute_keys
from comments.jobs import mine_post
from comments.models import LISTED_SUGGESTIONS, Comment, Dismissal, Mining
from common.errors import ConflictError
from common.language.normalise import fold
from common.models import Job, SiteSettings, User
from ontology_admin.concepts import find_concepts
from ontology_admin.models import Concept, Label
from posts.models import Post
from tagging.assignments import TagChoices, apply_choices
from tagging.models import Assignment


@dataclass
class Finding:
    """A suggestion. `word` is how the miner and the map spell it; with no mentions, it comes from similar posts."""

    word: str
    written: str
    concept: Concept | None
    score: float
    mentions: int
    topic: int | None
    cell: int | None
    quote_ids: list[int]
    quotes: list[Comment] = field(default_factory=list)
    dismissals: list[Dismissal] = field(default_factory=list)
    state: str = "open"

    @property
    def label(self) -> str:
        return self.concept.label if self.concept else self.word


@dataclass
class TagCheck:
    """One of the post's tags, and how many comments say it. That is unknown for a tag added since the last mining."""

    concept: Concept
    mentions: int | None


@dataclass
class Findings:
    mining: Mining | None
    job: Job | None
    suggestions: list[Finding] = field(default_factory=list)
    tags: list[TagCheck] = field(default_factory=list)
    cells: list[dict[str, Any]] | None = None

    @property
    def is_pending(self) -> bool:
        return bool(self.job and self.job.is_pending)

    @property
    def error(self) -> str:
        return self.job.error if self.job and self.job.state == Job.State.FAILED else ""


def findings_of(post: Post) -> Findings:
    # The job is read first: if it finishes between the two queries, its result is not taken for missing.
    findings = Findings(job=mine_post.latest(post.pk), mining=Mining.objects.filter(pk=post.pk).first())
    if findings.mining is None:
        return findings
    own = _get_post_concepts(post)
    ranking = _resolve_ranking(findings.mining, own)
    findings.suggestions = _select_listed(ranking)
    findings.cells = _build_cells(findings.mining, findings.suggestions)
    quote_ids = [pk for one in findings.suggestions for pk in one.quote_ids]
    quotes = post.comments.approved().select_related("author").in_bulk(quote_ids)
    for one in findings.suggestions:
        one.quotes = [quotes[pk] for pk in one.quote_ids if pk in quotes]
    suggested = {one.concept.pk: one.mentions for one in ranking if one.concept}
    findings.tags = [TagCheck(tag, findings.mining.mentions.get(str(tag.pk), suggested.get(tag.pk))) for tag in own]
    return findings


def current_findings(post: Post) -> Findings:
    """The findings, with mining queued if the tags or the method have changed since, or if there is no result."""
    findings = findings_of(post)
    mining = findings.mining
    is_stale = mining is None or mining.method != SiteSettings.load().mining_method or mining.is_truncated
    is_stale = is_stale or any(tag.mentions is None for tag in findings.tags)
    is_delayed = mining is None and findings.job is not None and findings.job.run_at > timezone.now()
    if is_stale and post.comment_count and (is_delayed or not findings.is_pending) and not findings.error:
        findings.job = mine_post.enqueue(post.pk)
    return findings


def _get_post_concepts(post: Post) -> list[Concept]:
    return list(Concept.objects.filter(assignments__content_object=post).order_by("name"))


def _resolve_ranking(mining: Mining, own: list[Concept]) -> list[Finding]:
    """Every stored suggestion with its current concept and state. The ontology may have changed since the mining."""
    saved = mining.suggestions
    by_id = Concept.objects.in_bulk([one["concept"] for one in saved if one["concept"]])
    by_label = find_concepts(one["label"] for one in saved if one["concept"] not in by_id)
    dismissals, labels = DismissalIndex(mining.pk), defaultdict(list)
    if dismissals.rows:
        concept_labels = Label.objects.filter(concept__in=[*by_id.values(), *by_label.values()])
        for owner_id, text in concept_labels.values_list("concept_id", "text"):
            labels[owner_id].append(text)
    findings: dict[str, Finding] = {}
    for one in saved:
        concept = by_id.get(one["concept"]) or by_label.get(one["label"])
        word, written, concept_id = one["label"], one["written"], concept.pk if concept else None
        finding = Finding(
            word, written, concept, one["score"], one["mentions"], one["topic"], one.get("cell"), one["quotes"]
        )
        finding.dismissals = dismissals.find_matches([word, written, *labels[concept_id or 0]], concept_id)
        if concept in own:
            finding.state = "accepted"
        elif finding.dismissals:
            finding.state = "dismissed"
        findings.setdefault(concept.uri if concept else fold(word), finding)
    return list(findings.values())


def _select_listed(ranking: list[Finding]) -> list[Finding]:
    """The best suggestions that are not dismissed, and all that are."""
    best = [one.word for one in ranking if one.state != "dismissed"][:LISTED_SUGGESTIONS]
    return [one for one in ranking if one.state == "dismissed" or one.word in best]


def _build_cells(mining: Mining, listed: list[Finding]) -> list[dict[str, Any]]:
    """The stored map without dismissed words, and with the suggestions that replace them."""
    visible = {one.word: one.cell for one in listed if one.state != "dismissed"}
    if mining.method == SiteSettings.MiningMethod.DEFAULT:
        hidden = {one["label"] for one in mining.suggestions} - visible.keys()
    else:  # the paper's map also holds words that are not suggested
        dismissals = DismissalIndex(mining.pk)
        hidden = {word for cell in mining.cells for word in cell["words"] if dismissals.find_matches([word], None)}
        hidden = hidden.union(one.word for one in listed) - visible.keys()
    cells = [cell | {"words": [word for word in cell["words"] if word not in hidden]} for cell in mining.cells]
    for word, index in visible.items():
        if index is not None and word not in cells[index]["words"]:
            cells[index]["words"].append(word)
    return cells


def _chosen(post: Post, words: Collection[str]) -> list[Finding]:
    mining = Mining.objects.filter(pk=post.pk).first()
    if mining is None and post.comment_count:
        raise ConflictError(_("The comments have changed, and are being read again. Try again in a moment."))
    ranking = _resolve_ranking(mining, _get_post_concepts(post)) if mining else []
    # A mining since the page was rendered may spell a word differently.
    respelt = compute_keys(set(words) - {one.word for one in ranking})
    chosen = [one for one in ranking if one.word in words or (respelt and respelt & compute_keys([one.word]))]
    if not chosen:
        raise ConflictError(_("That is no longer among the suggestions."))
    return chosen


@transaction.atomic
def accept(post: Post, user: User, words: Collection[str]) -> None:
    """The only way from a comment to a tag. A new word becomes a concept that waits in the ontology's inbox."""
    tags = [one.concept.uri if one.concept else one.word for one in _chosen(post, words)]
    apply_choices(post, TagChoices(add=tags), user, Assignment.Source.COMMENTS)


@transaction.atomic
def dismiss(post: Post, words: Collection[str]) -> None:
    for one in _chosen(post, words):
        if one.state == "open":
            add_dismissal(post.pk, [one.word, one.written], one.concept)


def restore(post: Post, words: Collection[str]) -> None:
    matches = [row for one in _chosen(post, words) for row in one.dismissals]
    is_match = Q(key__in={row.key for row in matches}) | Q(uri__in={row.uri for row in matches if row.uri})
    Dismissal.objects.filter(is_match, post=post).delete()

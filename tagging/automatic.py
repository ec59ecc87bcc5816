"""What the tagger does to posts by itself: planned outside a transaction, then checked again and written inside one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from common.models import SiteSettings
from ontology_admin.bulk import select
from ontology_admin.models import Closure, Concept
from tagging import documents, engine
from tagging.advice import advise, is_worth_showing
from tagging.documents import Content, Standing, tags_changed
from tagging.learning.examples import Tags, as_documents, is_learned, tags_of
from tagging.models import Assignment, Change, Suggestion
from tagging.pairs import delete_pairs, new_assignment

Kind = Change.Kind
ADVISING = (Kind.ADD, Kind.KEEP, Kind.SUGGEST)


def plan(tagger: engine.Tagger, contents: Sequence[Content], assign: bool | None = None) -> list[Change]:
    """The changes that would bring these saved posts up to date. `assign` overrules the site's setting."""
    assign = SiteSettings.load().auto_tag if assign is None else assign
    posts = as_documents(contents, is_learned(tagger.method))
    return [
        change
        for content, post, result in zip(contents, posts, advise(tagger, posts), strict=True)
        for change in (*_tag_changes(content, post, result, assign), *_domain_changes(content, result))
    ]


def _tag_changes(content: Content, post: engine.Document, result: engine.Result, assign: bool) -> Iterator[Change]:
    if not content.auto_tag:
        sure = set()
    elif assign:
        sure = {suggestion.concept for suggestion in result.suggestions if suggestion.auto}
    else:  # the site has stopped assigning, and what it assigned before stays
        sure = set(post.unconfirmed)
    for s in filter(is_worth_showing, result.suggestions):
        kind = Kind.SUGGEST if s.concept not in sure else Kind.KEEP if s.concept in post.unconfirmed else Kind.ADD
        reasons = {"score": s.score, "words": list(s.words), "similar": list(s.similar)}
        yield Change(document_id=content.id, concept_id=s.concept, kind=kind, **reasons)
    for concept in set(post.unconfirmed) - sure:
        yield Change(document_id=content.id, concept_id=concept, kind=Kind.DROP)


def _domain_changes(content: Content, result: engine.Result) -> Iterator[Change]:
    if not content.is_domain_confirmed and result.domain != content.domain:
        for kind, concept in ((Kind.DROP_DOMAIN, content.domain), (Kind.SET_DOMAIN, result.domain)):
            if concept:
                yield Change(document_id=content.id, concept_id=concept, kind=kind)


def carry_out(changes: Sequence[Change]) -> list[Change]:
    """Make the changes in the caller's transaction, and return those that took effect.

    Whatever a person has decided since the plan was made stands.
    """
    standings = documents.source.lock({change.document_id for change in changes})
    tags = tags_of(standings)
    flags = select(Concept.objects.all(), "pk", {c.concept_id for c in changes}, "pk", "is_barred", "is_retired")
    usable = {pk: not (barred or retired) for pk, barred, retired in flags}
    changes = [c for c in changes if c.document_id in standings and c.concept_id in usable]
    undecided = [c for c in changes if c.concept_id not in tags[c.document_id].decided]
    advice = [c for c in undecided if c.kind in ADVISING and usable[c.concept_id]]
    _store_suggestions(advice)
    made = [
        *_drop([c for c in undecided if c.kind == Kind.DROP], tags),
        *_add([c for c in advice if c.kind == Kind.ADD], standings, tags),
        *_classify(changes, standings),
    ]
    if made:
        tags_changed.send(Assignment, post_ids=sorted({change.document_id for change in made}))
    return made + [c for c in advice if c.kind == Kind.SUGGEST]


def _store_suggestions(advice: Sequence[Change]) -> None:
    reasons = ["score", "words", "similar"]
    rows = {
        c.pair: Suggestion(document_id=c.document_id, concept_id=c.concept_id, **{r: getattr(c, r) for r in reasons})
        for c in advice
        if c.score  # an undo knows only that a tag was there
    }
    Suggestion.objects.bulk_create(
        rows.values(), update_conflicts=True, unique_fields=["document", "concept"], update_fields=reasons
    )


def _drop(changes: Sequence[Change], tags: dict[int, Tags]) -> list[Change]:
    dropped = [change for change in changes if change.concept_id in tags[change.document_id].unconfirmed]
    delete_pairs(Assignment, [change.pair for change in dropped])
    for change in dropped:
        tags[change.document_id].unconfirmed.discard(change.concept_id)
    return dropped


def _add(changes: Sequence[Change], standings: dict[int, Standing], tags: dict[int, Tags]) -> list[Change]:
    """Never a tag that the post has, or one above or below it."""
    held = {c.document_id: tags[c.document_id].confirmed | tags[c.document_id].unconfirmed for c in changes}
    concepts = {change.concept_id for change in changes}.union(*held.values())
    lineage: dict[int, set[int]] = defaultdict(set)
    for concept, ancestor in select(Closure.objects.all(), "descendant", concepts, "descendant", "ancestor"):
        lineage[concept].add(ancestor)
    added = []
    for change in changes:
        document, concept = change.pair
        is_related = any(concept in lineage[other] or other in lineage[concept] for other in held[document])
        if standings[document].auto_tag and not is_related:
            held[document].add(concept)
            added.append(change)
    Assignment.objects.bulk_create(
        new_assignment(change.pair, standings[change.document_id], Assignment.Source.AUTO, False) for change in added
    )
    return added


def _classify(changes: Sequence[Change], standings: dict[int, Standing]) -> list[Change]:
    """A post's domain changes only from the one that the plan saw."""
    before = {c.document_id: c.concept_id for c in changes if c.kind == Kind.DROP_DOMAIN}
    after = {c.document_id: c.concept_id for c in changes if c.kind == Kind.SET_DOMAIN}
    free = {
        pk
        for pk in before | after
        if (standings[pk].domain, standings[pk].is_domain_confirmed) == (before.get(pk), False)
    }
    for domain in {after.get(pk) for pk in free}:
        documents.source.set_domain([pk for pk in free if after.get(pk) == domain], domain, is_confirmed=False)
    return [c for c in changes if c.kind in (Kind.DROP_DOMAIN, Kind.SET_DOMAIN) and c.document_id in free]

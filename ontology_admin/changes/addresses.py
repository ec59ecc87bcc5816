"""Keeping slugs unique, old ones included."""

from collections import Counter

from common.slugs import slugify
from ontology_admin.bulk import select
from ontology_admin.engine.facts import OLD_ADDRESS, SLUG, Fact, Patch
from ontology_admin.models import Concept, OldAddress


def wished_slug(name: str) -> str:
    return slugify(name) or "tag"


def _in_use(slugs: set[str], patch: Patch) -> set[str]:
    current = select(Concept.objects.all(), "slug", slugs, "pk", "slug")
    old = select(OldAddress.objects.filter(kind=SLUG), "address", slugs, "concept", "address")
    facts = [
        *(Fact(pk, SLUG, "", slug) for pk, slug in current),
        *(Fact(pk, OLD_ADDRESS, SLUG, slug) for pk, slug in old),
    ]
    return {fact.value for fact in facts if fact not in patch.removed}


def settle_slugs(patch: Patch) -> None:
    """Number the patch's new slugs where they are taken. An old address that is taken by now is let go."""
    old = {fact for fact in patch.added if fact[1:3] == (OLD_ADDRESS, SLUG)}
    wishes = sorted((fact for fact in patch.added if fact.kind == SLUG), key=lambda fact: abs(fact.concept))
    taken = _in_use({fact.value for fact in (*old, *wishes)}, patch)
    patch.added -= {fact for fact in old if fact.value in taken} | set(wishes)
    taken |= {fact.value for fact in old}
    tried: Counter[str] = Counter()
    offers = [(wish, wish.value) for wish in wishes]
    while offers:
        refused = []
        for wish, slug in offers:
            if slug in taken:
                tried[wish.value] += 1
                refused.append((wish, f"{wish.value}-{tried[wish.value] + 1}"))
            else:
                taken.add(slug)
                patch.added.add(wish._replace(value=slug))
        offers = refused
        taken |= _in_use({slug for _, slug in offers}, patch)

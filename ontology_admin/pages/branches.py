"""The tree's HTML. A level can hold hundreds of rows, for which a template is ten times slower."""

from html import escape

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from ontology_admin.tree import Branch, Level


def render_level(level: Level, current: int | None = None) -> SafeString:
    return mark_safe(_Renderer(current).level(level))


class _Renderer:
    def __init__(self, current: int | None) -> None:
        self.current, self.base = current, reverse("ontology:tree")
        words = {"domain": _("domain"), "retired": _("retired"), "posts": _("posts"), "more": _("Show more…")}
        self.words = {key: escape(word) for key, word in words.items()}

    def level(self, level: Level) -> str:
        items = "".join(map(self.branch, level.branches))
        if level.next_start:
            address = f"{self.base}{level.parent}/" if level.parent else self.base
            link = f'<a class="name" href="{address}?start={level.next_start}">{self.words["more"]}</a>'
            items += f'<li role="treeitem" data-start="{level.next_start}"><div class="node">{link}</div></li>'
        return items

    def branch(self, branch: Branch) -> str:
        concept, words = branch.concept, self.words
        state = f' aria-expanded="{"true" if branch.below else "false"}"' if branch.child_count else ""
        state += ' aria-current="true"' * (concept.pk == self.current)
        marks = f' <span class="badge accent">{words["domain"]}</span>' * concept.is_domain
        marks += f' <span class="badge">{words["retired"]}</span>' * concept.is_retired
        if branch.posts:
            marks += f' <span class="count">{branch.posts}<span class="visually-hidden"> {words["posts"]}</span></span>'
        link = f'<a class="name" href="{self.base}{concept.pk}/" draggable="false">{escape(concept.label)}</a>'
        node = f'<div class="node" draggable="true"><span class="twist"></span>{link}{marks}</div>'
        below = f'<ul role="group">{self.level(branch.below)}</ul>' if branch.below else ""
        return f'<li role="treeitem" data-id="{concept.pk}"{state}>{node}{below}</li>'

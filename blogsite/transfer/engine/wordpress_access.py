"""Posts that WordPress calls published, though a plug-in kept them from readers by category, parent or rule."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from lxml import etree

from blogsite.transfer.engine import wordpress_marks as marks
from blogsite.transfer.engine.wxr import meta_of

TermKey = tuple[str, str]  # taxonomy and slug
_TERM_RULE = re.compile(r"category|tag|all_tax_.+|tax_.+\|\|cpt_(.+)")
_OTHER_RULE = re.compile(r"all(?:_.+)?|single_.+|parent_.+|custom|partial")


@dataclass(frozen=True)
class _Place:
    """Where a post stands. `terms` are ids, with those of the terms' ancestors."""

    id: str
    kind: str
    path: str
    ancestors: list[str]
    terms: set[str]


@dataclass(frozen=True)
class _Rule:
    """One of MemberPress's. `content` is an id, an address, or for “all…” the ids of the exceptions."""

    kind: str
    content: str
    is_pattern: bool

    def closes(self, post: _Place) -> bool:
        if found := _TERM_RULE.fullmatch(self.kind):
            return self.content in post.terms and found[1] in (None, post.kind)
        if self.kind in ("all", f"all_{post.kind}s"):
            return post.id not in re.findall(r"\d+", self.content)
        if self.kind == "custom" and self.is_pattern:
            return bool(re.search(self.content, post.path, re.IGNORECASE))
        if self.kind == "custom":
            return post.path.startswith(self.content)
        named = {f"single_{post.kind}": [post.id], f"parent_{post.kind}": post.ancestors}
        return self.content in named.get(self.kind, ())

    def is_readable(self) -> bool:
        try:
            re.compile(self.content if self.kind == "custom" and self.is_pattern else "")
        except re.error, OverflowError, RecursionError:
            return False
        return bool(_TERM_RULE.fullmatch(self.kind) or _OTHER_RULE.fullmatch(self.kind))


@dataclass
class Access:
    """Filled by a first pass over the export, as a rule may follow the posts that it closes."""

    term_ids: dict[TermKey, str] = field(default_factory=dict)
    term_parents: dict[TermKey, TermKey] = field(default_factory=dict)
    closed_terms: set[TermKey] = field(default_factory=set)
    page_parents: dict[str, str] = field(default_factory=dict)
    closed_pages: set[str] = field(default_factory=set)
    rules: set[_Rule] = field(default_factory=set)
    unread_rules: set[_Rule] = field(default_factory=set)
    kinds: set[str] = field(default_factory=set)
    plug_ins: set[str] = field(default_factory=set)

    def take_in(self, other: Access) -> None:
        for name, known in vars(self).items():
            known.update(getattr(other, name))

    def add_term(self, name: str, element: etree._Element, fields: dict[str, str]) -> None:
        get = fields.get
        taxonomy = {"category": "category", "tag": "post_tag"}.get(name) or get("term_taxonomy", "")
        key = (taxonomy, get("category_nicename") or get(f"{name}_slug", ""))
        if term_id := get("term_id"):
            self.term_ids[key] = term_id
        if parent := get(f"{name}_parent"):
            self.term_parents[key] = (taxonomy, parent)
        if marks.is_closed(meta_of(element)):
            self.closed_terms.add(key)

    def add_item(self, element: etree._Element, fields: dict[str, str]) -> None:
        get, meta = fields.get, meta_of(element)
        kind = get("post_type", "")
        self.kinds.add(kind)
        if kind == "page":
            self.page_parents[get("post_id", "")] = get("post_parent", "")
            if marks.is_closed(meta):
                self.closed_pages.add(get("post_id", ""))
        if get("status") not in ("publish", "private"):
            return
        self.plug_ins |= marks.plug_ins_behind(kind, get("content", ""), meta)
        if kind == "memberpressrule":
            setting = dict(meta).get
            is_pattern = setting("_is_mepr_rules_content_regexp", "") not in ("", "0")
            rule = _Rule(setting("_mepr_rules_type") or "all", setting("_mepr_rules_content", ""), is_pattern)
            (self.rules if rule.is_readable() else self.unread_rules).add(rule)

    def restriction(self, element: etree._Element, fields: dict[str, str], meta: marks.Fields) -> str:
        """Why a stranger could not open the post, if that is so."""
        if marks.is_closed(meta):
            return "it was for members"
        post_id = fields.get("post_id", "")
        ancestors = _lineage(post_id, self.page_parents)[1:]
        if not self.closed_pages.isdisjoint(ancestors):
            return "a page above it was for members"
        filed = [(term.get("domain", ""), term.get("nicename", "")) for term in element.iterchildren("category")]
        terms = {above for term in filed for above in _lineage(term, self.term_parents)}
        if not self.closed_terms.isdisjoint(terms):
            return "its category or tag was for members"
        ids = {self.term_ids[term] for term in terms if term in self.term_ids}
        place = _Place(post_id, fields.get("post_type") or "post", _path(fields.get("link", "")), ancestors, ids)
        return "a MemberPress rule kept it for members" if any(rule.closes(place) for rule in self.rules) else ""

    def doubt(self, meta: marks.Fields) -> str:
        """Why the export cannot tell whether a stranger could open the post, if that is so."""
        plug_ins = set(self.plug_ins)
        if self.kinds & {"memberpressrule", "memberpressproduct"}:
            plug_ins.discard("MemberPress")
        if self.unread_rules or (not self.term_ids and any(_TERM_RULE.fullmatch(rule.kind) for rule in self.rules)):
            plug_ins.add("MemberPress")
        if not plug_ins or marks.is_opened(meta):
            return ""
        return f"the export does not show which posts {' and '.join(sorted(plug_ins))} kept for members"


def _lineage[Key](key: Key, parents: Mapping[Key, Key]) -> list[Key]:
    line = {key: None}
    while key in parents and (key := parents[key]) not in line:
        line[key] = None
    return list(line)


def _path(link: str) -> str:
    """As a browser asks for it, which is what a rule is compared with."""
    return re.sub(r"^\w+://[^/]*", "", link)

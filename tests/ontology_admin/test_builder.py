import random

import pytest

from ontology_admin.builder.deciding import Decision, decide
from ontology_admin.builder.inbox import count_new_tags, entries_of, present
from ontology_admin.changes.undo import undo
from ontology_admin.concepts import resolve_tags
from ontology_admin.engine.likeness import Likenesses
from ontology_admin.engine.mining import Document, mine_terms
from ontology_admin.engine.placing import Node, Placer
from ontology_admin.jobs import keep_inbox_fresh
from posts.corpus import PublicPosts
from tests.ontology_admin.state import edges, labels_of, snapshot, tags_of
from tests.support.jobs import run_jobs

TEXTS = [
    "We walked to Wat Phra Kaew at dawn. The guards of Wat Phra Kaew were kind, and sold sticky rice.",
    "Lunch was sticky rice. After more sticky rice we saw Wat Phra Kaew and ate paddy.",
    "The train was late, as trains are. We read about paddy and more paddy.",
]


def inbox(kind="tags"):
    keep_inbox_fresh()
    run_jobs("ontology.propose")
    return {entry["name"]: entry for entry in present(list(entries_of(kind)))}


def best(entry):
    return entry["proposals"][0]["action"], entry["proposals"][0]["concept"]["label"]


def test_a_new_tag_gets_a_parent_or_a_synonym_proposed_in_either_language(food, make_post):
    make_post(text="I like brown rice a lot.", tags=["brown rice", "Jasmine-rice", "ข้าวกล้อง แดง", "ข้าว ผัด"])
    found = inbox()
    assert best(found["brown rice"]) == best(found["ข้าว ผัด"]) == ("place", "Rice")
    assert best(found["Jasmine-rice"]) == ("merge", "Jasmine rice")
    assert [example["sentence"] for example in found["brown rice"]["examples"]] == ["I like brown rice a lot."]
    assert keep_inbox_fresh() is None


def test_terms_come_from_public_posts_and_leave_once_covered(food, make_post):
    for text in TEXTS:
        make_post(title="Day out", text=text)
        make_post(text="We plan Project Falcon. Nobody knows of Project Falcon yet. " + text[:9], status="draft")
    found = inbox("terms")
    assert {"Wat Phra Kaew", "sticky rice"} <= found.keys()
    assert not {"paddy", "Phra Kaew", "Project Falcon"} & found.keys()
    decisions = [
        Decision(found["sticky rice"]["id"], "accept"),
        Decision(found["Wat Phra Kaew"]["id"], "merge", food["Curry"].pk),
    ]
    change = decide(None, decisions).change
    assert ("sticky rice", "Rice") in edges() and ("alternative", "en", "Wat Phra Kaew") in labels_of(food["Curry"])
    assert not entries_of("terms").filter(term="sticky rice")
    undo(change.pk, None)
    assert entries_of("terms").filter(term="sticky rice")


def test_many_decisions_are_one_change_and_never_a_cycle(make_post):
    post = make_post(tags=["a", "b", "c", "d", "e"])
    found, before = inbox(), snapshot()
    steps = [("a", "place", "b"), ("b", "place", "a"), ("c", "merge", "d"), ("d", "merge", "b"), ("e", "place", "c")]
    outcome = decide(None, [Decision(found[x]["id"], action, found[y]["concept"]) for x, action, y in steps])
    assert (outcome.done, len(outcome.left), tags_of(post), len(edges())) == (4, 1, ["a", "b", "e"], 2)
    undo(outcome.change.pk, None)
    assert snapshot() == before and len(tags_of(post)) == 5


def test_a_dismissed_tag_stays_a_tag_and_can_be_restored(db):
    resolve_tags(["misc"])
    entry = inbox()["misc"]["id"]
    decide(None, [Decision(entry, "dismiss")])
    assert (count_new_tags(), list(inbox()), list(inbox("dismissed"))) == (0, [], ["misc"])
    decide(None, [Decision(entry, "restore")])
    assert count_new_tags() == 1


def test_with_no_hierarchy_the_posts_show_which_tag_is_the_wider():
    nodes = [Node("pasta", posts=range(10)), Node("sport", posts=range(40, 80)), Node("italian", posts=range(30))]
    proposal = Placer(nodes).propose(0)[0]
    assert (proposal.parent, proposal.reason) == (2, "posts")


def test_the_other_tags_of_its_posts_choose_between_domains():
    for posts, expected in (([1, 2], 1), ([3, 4], 2)):
        branches = [Node("German cars", posts=[1, 2], domains=[7]), Node("German food", posts=[3, 4], domains=[8])]
        assert Placer([Node("German", posts=posts), *branches]).propose(0)[0].parent == expected


def test_a_concepts_own_descendants_are_never_proposed():
    nodes = [Node("wild rice"), Node("rice", [0]), Node("food")]
    assert [proposal.parent for proposal in Placer(nodes).propose(0)] == [2]


@pytest.mark.parametrize(
    ("one", "other", "why"),
    [
        ("Web sites", "website", "spelling"),
        ("movies", "Movie", "spelling"),
        ("Café", "cafes", "spelling"),
        ("accommodation", "acommodation", "slip"),
        ("NLP", "natural language processing", "initials"),
        *(
            (one, other, None)
            for one, other in [
                ("C", "C++"),
                ("ข่าว", "ข้าว"),
                ("plan", "plane"),
                ("news", "new"),
                ("importer", "exporter"),
                ("web 1.1", "web 11"),
            ]
        ),
    ],
)
def test_duplicates_are_told_from_lookalikes(one, other, why):
    assert Likenesses().among(enumerate([one, other])).get((0, 1)) == why


def test_thai_terms_are_mined():
    texts = ["วันนี้กินส้มตำ ส้มตำร้านนี้เผ็ดมาก", "แม่ทำส้มตำให้กิน ฉันชอบส้มตำ", "รถไฟมาช้า"]
    assert "ส้มตำ" in [term.text for term in mine_terms([Document(n, "", text) for n, text in enumerate(texts)], [], 5)]


def test_addresses_and_tex_are_not_terms():
    documents = [
        Document(n, "", rf"Post {n}: \binom, \binom and https://example.org/x, https://example.org/x") for n in range(3)
    ]
    assert mine_terms(documents, [], 5) == []


def test_a_sentence_that_is_wrapped_over_lines_is_read_whole(make_post):
    make_post("Title", "We needed a\ncontent designer.\n\n- One\n- Two")
    ((_pk, _title, text),) = PublicPosts().texts(1)
    assert text.strip().splitlines() == ["We needed a content designer.", "One", "Two"]


def test_likenesses_that_follow_changes_agree_with_fresh_ones():
    words = "Notebook|Note-books|Notebokos|Notebbook|World Wide Web|Wild Wild West|WWW|Café|cafe|".split("|")
    chance, kept, names = random.Random(0), Likenesses(), {}
    reasons = set()
    for _step in range(300):
        for concept in chance.sample(range(25), 3):
            names[concept] = chance.choices(words, k=chance.randint(0, 2))
        rows = [(concept, *own) for concept, own in names.items()]
        found = kept.among(rows)
        assert found == Likenesses().among(rows)
        reasons.update(found.values())
    assert reasons == {"spelling", "initials", "slip"}

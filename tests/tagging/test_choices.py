import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from common.errors import InputError
from common.models import Job
from ontology_admin.models import Concept
from tagging.assignments import MAX_CHOICES, NO_DOMAIN, TagChoices, apply_choices
from tagging.documents import tags_changed
from tagging.learning.tagger import retrain
from tagging.models import Feedback
from tests.support.jobs import run_jobs
from tests.tagging.support import edit, suggested, tags

pytestmark = pytest.mark.usefixtures("concepts")


def test_a_removed_automatic_tag_stays_off_through_edits_and_retraining(make_post):
    post = make_post("Travel", tags=["Mango"])
    run_jobs("tagging.tag")
    assert tags(post) == {"Mango", "Travel?"}
    edit(post, {"remove": ["travel"]})
    edit(post, text="Travel, travel and more travel.")
    retrain()
    edit(post, summary="On travel.")
    assert tags(post) == {"Mango"}
    assert "Travel" not in suggested(post)


def test_a_confirmed_automatic_tag_outlives_the_words_that_led_to_it(make_post):
    post = make_post("Tea")
    run_jobs()
    edit(post, {"add": ["Tea"]}, title="Nothing much")
    assert tags(post) == {"Tea"}
    assert post.assignments.get().source == "auto"
    assert Feedback.objects.values_list("is_accepted", "was_automatic").get() == (True, True)


def test_a_person_can_add_what_was_rejected(make_post):
    post = edit(make_post("Notes"), {"remove": ["Tea"]})
    assert tags(edit(post, {"add": ["chai"]})) == {"Tea"}
    assert not Feedback.objects.filter(is_accepted=False).exists()


def test_a_withdrawn_rejection_lets_the_tagger_speak_again(make_post):
    post = edit(make_post("Tea"), {"remove": ["Tea"]})
    assert tags(edit(post, {"reset": ["Tea"]})) == {"Tea?"}


def test_the_same_choices_twice_change_nothing(make_post, author):
    choices = TagChoices(
        add=["machine learning", "Bangkok, Thailand"], remove=["Tea"], suggested=["Tea"], domain="Food"
    )
    post = make_post()
    apply_choices(post, choices, author)
    run_jobs()
    before = list(post.assignments.values()), list(Feedback.objects.values()), Job.objects.count()
    apply_choices(post, choices, author)
    assert (list(post.assignments.values()), list(Feedback.objects.values()), Job.objects.count()) == before
    assert tags(post) == {"machine learning", "Bangkok, Thailand"}


def test_spellings_of_one_tag_make_one_assignment(make_post):
    assert len(tags(make_post(tags=["Été", "été", "ÉTÉ", "Tea", "urn:t:tea", "ชา"]))) == 2


def test_removing_an_unknown_tag_invents_nothing(make_post):
    edit(make_post(), {"remove": ["no such thing"]})
    assert not Concept.objects.filter(is_invented=True).exists()


def test_a_chosen_domain_stays_until_it_is_handed_back(make_post):
    post = edit(make_post("Tea"), {"domain": "tourism"})
    assert (edit(post, title="Tea and rice").domain.name, post.is_domain_confirmed) == ("Tourism", True)
    assert edit(post, {"domain": NO_DOMAIN}).domain is None
    post = edit(post, {"domain": ""})
    assert (post.domain.name, post.is_domain_confirmed) == ("Food", False)


def test_a_concept_that_is_no_domain_is_refused_with_the_whole_save(make_post):
    post = make_post("Before")
    with pytest.raises(InputError, match="“Tea” is not one of this site's domains"):
        edit(post, {"add": ["Mango"], "domain": "Tea"}, title="After")
    post.refresh_from_db()
    assert (post.title, tags(post)) == ("Before", set())


def test_the_number_of_choices_is_limited(make_post):
    assert len(tags(make_post(tags=[f"tag {n}" for n in range(MAX_CHOICES)]))) == MAX_CHOICES
    with pytest.raises(InputError, match="At most 500"):
        TagChoices(add=["tag"] * 100_000)


def test_caches_hear_of_changed_tags_and_only_of_those(make_post):
    post, heard = make_post("Tea"), []

    def listen(post_ids, **kwargs):
        heard.extend(post_ids)

    tags_changed.connect(listen)
    run_jobs()
    assert heard == [post.pk]
    edit(post)
    assert heard == [post.pk]


NAMES = ["Tea", "Mango", "Beach"]
STEPS = st.tuples(st.sampled_from(["add", "remove", "write"]), st.sampled_from(NAMES))


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(st.lists(STEPS, min_size=2, max_size=6))
def test_the_last_word_of_a_person_always_stands(make_post, steps):
    post, said = make_post("Tea, mango and a beach"), {}
    for verb, name in steps:
        if verb == "write":
            edit(post, title=name)
        else:
            said[name] = verb
            edit(post, {verb: [name]})
        assert {tag for tag in tags(post) if tag.rstrip("?") in said} == {n for n in said if said[n] == "add"}
        assert not suggested(post) & said.keys()

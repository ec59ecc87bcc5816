import gzip
import io
import json
import random

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from tagging.learning import tagger
from tagging.models import Measurement, StoredModel
from tests.tagging.support import teach

pytestmark = pytest.mark.usefixtures("concepts")


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return [json.loads(line) for line in out.getvalue().splitlines()]


@pytest.fixture
def file_of(tmp_path):
    def file_of(*lines):
        path = tmp_path / "posts.jsonl.gz"
        path.write_bytes(gzip.compress("\n".join(x if isinstance(x, str) else json.dumps(x) for x in lines).encode()))
        return path

    return file_of


def test_it_suggests_from_the_ontology_alone_a_line_for_each_line(file_of):
    run("train_tagger")
    first, empty, thai = run(
        "suggest_tags", file_of({"id": "a", "title": "Tea"}, {"id": 2}, {"ID": "c", "Text": "ไปวัด"})
    )
    assert (first["id"], first["domain"]) == ("a", "Food")
    assert first["tags"][0] | {"score": 1} == {
        "uri": "urn:t:tea",
        "label": "Tea",
        "score": 1,
        "auto": True,
        "words": ["Tea"],
    }
    assert empty == {"id": 2, "domain": None, "tags": []}
    assert (thai["id"], thai["tags"][0]["label"]) == ("c", "Temple")


def test_limit_and_threshold_shorten_the_list(file_of):
    path = file_of({"id": 1, "title": "Tea", "text": "Tea and mango on a beach."})
    scores = [tag["score"] for tag in run("suggest_tags", path)[0]["tags"]]
    assert len(scores) >= 3
    assert len(run("suggest_tags", path, "--limit", 2)[0]["tags"]) == 2
    assert len(run("suggest_tags", path, "--threshold", scores[0])[0]["tags"]) == 1


def test_the_papers_method_ranks_by_weight_times_frequency_and_stores_nothing(file_of, make_post):
    teach(make_post)
    run("train_tagger")
    before = {model: list(model.objects.values()) for model in apps.get_app_config("tagging").get_models()}
    (line,) = run("suggest_tags", file_of({"id": 1, "text": "Mango, mango, mango and tea."}), "--method", "paper")
    assert [(tag["label"], tag["score"]) for tag in line["tags"]] == [("Mango", 3), ("Tea", 1)]
    assert {model: list(model.objects.values()) for model in before} == before


@pytest.mark.parametrize("model", ["trained", "never trained", "lost"])
def test_it_always_answers_with_what_the_posts_teach(file_of, make_post, model):
    teach(make_post)
    if model != "never trained":
        run("train_tagger")
    if model == "lost":
        default_storage.delete(StoredModel.objects.get().file)
    tagger._serving = None
    assert (
        run("suggest_tags", file_of({"id": 1, "text": "Monks, incense, a stupa."}))[0]["tags"][0]["label"] == "Temple"
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [("{oops", "this is not JSON"), ('{"id": 2, "text": ["a"]}', "“text” must be text"), ('{"body": "a"}', "expected")],
)
def test_a_bad_line_is_named_and_nothing_is_printed(file_of, line, cause):
    out = io.StringIO()
    with pytest.raises(CommandError, match=f"posts.jsonl.gz, line 2: {cause}"):
        call_command("suggest_tags", file_of({"id": 1, "title": "Tea"}, line), stdout=out)
    assert not out.getvalue()


def test_damaged_lines_give_an_answer_or_a_clear_refusal(file_of):
    chance, outcomes = random.Random(1), set()
    for _ in range(60):
        line = list(json.dumps({"id": "a", "title": "Tea ชา", "text": "A [mango](x) on a beach"}))
        line[chance.randrange(len(line))] = chance.choice(['"', "\\", "\\u0000", "{", "1", ""])
        try:
            outcomes.add(len(run("suggest_tags", file_of("".join(line)))))
        except CommandError as error:
            outcomes.add(str(error).partition(":")[0])
    assert outcomes == {1, "posts.jsonl.gz, line 1"}


def test_evaluation_scores_the_newest_posts_and_feeds_the_quality_page(make_post):
    with pytest.raises(CommandError, match="needs 10 posts"):
        run("evaluate_tagger")
    teach(make_post, each=5)
    (report,) = run("evaluate_tagger")
    assert (report["posts"], report["ndcg"], len(report["by_length"])) == (3, 1, 10)
    assert Measurement.objects.get().figures["f1"] == report["f1"]
    assert run("evaluate_tagger", "--method", "paper")[0]["ndcg"] == 0

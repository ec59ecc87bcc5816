import os
import subprocess
import sys
from itertools import chain

import pytest
from django.core.management import call_command

from blogsite.accounts.own_account import make_token
from common.models import User
from tests.support.processes import ROOT, database_under_test, running_site
from tests.whole_site.marks import numbered_from_one

CONFIGURATION = """
hooks = "tests.whole_site.schema_checks"

# Every other check is on.
[checks]
positive_data_acceptance.enabled = false  # the hook stands in for it
use_after_free.enabled = false  # an editor still reads a post that is in the bin

# Ids that exist, so that requests get past "not found".
[parameters]
"path.id" = 2
"path.post_id" = 2
"path.survey" = 1
"path.code" = "{code}"
"path.language" = "en"

# Whatever stands in for a file arrives as one, and the job that reads it does the refusing.
[[operations]]
include-name = "POST /api/v1/imports/"
checks.negative_data_rejection.enabled = false
"""
# Reading goes first and deleting last, or there would be nothing left to work on.
ROUNDS = ["GET", "POST|PUT|PATCH", "DELETE"]


def test_the_schema_is_valid_and_complete(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/posts/" in (tmp_path / "schema.yaml").read_text()


@numbered_from_one
def test_schemathesis_finds_no_server_error_and_no_mismatch(whole_site, admin, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION.format(code=whole_site.survey.code))
    with running_site(command="serve", DATABASE_URL=database_under_test(), TAGVINE_API_RATE=0) as site:
        options = {
            "--header": f"Authorization: Bearer {make_token(admin)[1]}",
            "--phases": "coverage,fuzzing",
            "--max-examples": os.environ.get("TAGVINE_TEST_EXAMPLES", "4"),
            "--seed": "1",
            "--suppress-health-check": "all",
            "--request-timeout": "60",
        }
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/v1/schema/", "--no-color"]
        command += [*chain.from_iterable(options.items()), "--include-method-regex"]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        for methods in ROUNDS:
            run = subprocess.run([*command, methods], cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert run.returncode == 0, run.stdout[-20_000:] + run.stderr[-2000:]
            assert "passed" in run.stdout


@pytest.mark.parametrize(
    ("path", "body", "errors"),
    [
        ("posts/", {"title": 1984, "auto_tag": "no", "tags": ["Tea", 2]}, {"title", "auto_tag", "tags"}),
        ("posts/", {"title": "Tea" + " " * 500}, {"title"}),
        ("posts/bulk/", {"ids": ["1"], "action": "publish"}, {"ids"}),
        ("concepts/", {"labels": [{"text": 7}], "definitions": {"en": 7}}, {"labels", "definitions"}),
        ("surveys/", {"title": "Visitors", "is_open": 1}, {"is_open"}),
    ],
)
def test_a_body_of_other_types_than_the_schemas_is_refused_by_field(api_for, admin, path, body, errors):
    response = api_for(admin).post(f"/api/v1/{path}", body)
    assert (response.status_code, response.json().keys()) == (400, errors)


@pytest.mark.parametrize("query", ["people/?is_active=no", "jobs/?limit=ten", "ontology/inbox/?offset=1.5"])
def test_a_misspelt_parameter_is_refused_and_an_empty_one_left_out(api_for, admin, query):
    assert api_for(admin).get(f"/api/v1/{query}").status_code == 400
    assert api_for(admin).get(f"/api/v1/{query.partition('=')[0]}=").status_code == 200


def test_people_are_filtered_by_whether_they_can_sign_in(api_for, admin, reader):
    User.objects.filter(pk=reader.pk).update(is_active=False)
    for word, person in (("false", reader), ("true", admin), ("FALSE", reader), ("True", admin), ("0", reader)):
        assert [each["id"] for each in api_for(admin).get(f"/api/v1/people/?is_active={word}").json()["results"]] == [
            person.pk
        ]

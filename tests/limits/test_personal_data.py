"""What people typed stays text in spreadsheets, and leaves with their account."""

import csv
import io
import zipfile

import pytest
from django.db import connection

from blogsite.accounts.people import add_person
from blogsite.transfer.transfers import request_export
from comments.models import Comment
from ontology_admin.editing import create_concept, typed_label
from posts.uploads.storing import store_picture
from tagging import catalogue
from tests.conftest import PASSWORD
from tests.support.jobs import run_jobs
from tests.support.pictures import picture

FORMULAS = ["=SUM(1)", "+SUM(2)", "-SUM(3)", "@SUM(4)", '=SUM("5",";")']
TRACES = {"username": "quokka", "name": "Wombat Numbat", "email": "bilby@example.org"}


def tables_holding(*texts):
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            content = repr(cursor.fetchall()).lower()
            found |= {table for text in texts if text.lower() in content}
    return found


@pytest.mark.parametrize("by_admin", [False, True], ids=["by its owner", "by an admin"])
def test_deleting_an_account_leaves_no_trace_in_any_table(admin, client_for, api_for, make_post, by_admin):
    user, client = add_person(role="admin", password=PASSWORD, **TRACES), client_for(None)
    assert client.post("/accounts/login/", {"login": TRACES["email"], "password": PASSWORD}).url == "/studio/"
    client.post("/studio/account/", {"name": TRACES["name"], "bio": "Keeps a dunnart."})
    api, post = api_for(user), make_post("Rice", tags=["Rice"], author=user)
    theirs = Comment.objects.create(post=post, text="Hello", guest_name="A guest", status="approved")
    for path, body in {
        "tokens/": {},
        "comments/": {"post": post.pk, "text": "My potoroo likes it."},
        f"comments/{theirs.pk}/report/": {"reason": "Rude to my potoroo."},
        "concepts/": {"name": "Tea"},
        "surveys/": {"title": "Visitors"},
    }.items():
        assert api.post(f"/api/v1/{path}", body).status_code < 300
    store_picture(picture(), "a.png", user)
    request_export(user)
    catalogue.start(user)
    run_jobs()
    traces = [*TRACES.values(), "Wombat", "dunnart", "potoroo"]
    assert tables_holding(*traces) >= {"common_user", "account_emailaddress", "comments_comment", "comments_report"}

    if by_admin:
        api_for(admin).delete(f"/api/v1/people/{user.pk}/")
    else:
        client.post("/accounts/reauthenticate/", {"password": PASSWORD})
        assert client.post("/studio/account/delete/").url == "/"
    run_jobs()
    assert tables_holding(*traces) == set()
    assert TRACES["name"] not in client_for(None).get(post.get_absolute_url()).text


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "path",
    [
        "/studio/ontology/export/?format={extension}",
        "/api/v1/ontology/export/?format={extension}",
        "/studio/surveys/{survey}/respondents.{extension}",
        "/api/v1/surveys/{survey}/export/?type={extension}",
    ],
)
def test_a_formula_stays_text_in_every_spreadsheet(client_for, admin, survey, ask, path, extension):
    for formula in FORMULAS:
        names = [typed_label(formula), typed_label(f"{formula}+1", "alternative")]
        create_concept(admin, {"labels": names, "definitions": {"en": formula}})
        answers = {ask(f"{formula} {kind}", kind).key: formula for kind in ("word", "text", "number")}
        survey.respondents.create(answers=answers | {ask(formula, "multiple", [formula, "No"]).key: [formula]})
    content = client_for(admin).get(path.format(survey=survey.pk, extension=extension)).getvalue()
    if extension == "xlsx":
        sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml").decode()
        assert sheet.count("SUM(") >= 3 * len(FORMULAS) and "<f>" not in sheet
    else:
        cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row if "SUM(" in cell]
        assert len(cells) >= 3 * len(FORMULAS)
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]

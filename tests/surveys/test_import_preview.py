"""The choices that a preview asks for, through the page and the API."""

import io

import pytest
import xlsxwriter
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from common.errors import AmbiguousInputError, ConflictError
from surveys.engine.kinds import answer_text
from surveys.importing import uploads
from surveys.models import ImportedFile
from surveys.stored import load_answers
from tests.support.jobs import run_jobs
from tests.surveys.planted import save

ROWS = [
    ["When", "Town", "Bill", "Spice", "Age"],
    ["02/05/2024", "Třeboň", "1,250", "Hot", "18-29"],
    ["03/05/2024", "Hull", "2,500", "Mild", "30-44"],
    ["04/05/2024", "Hull", "900", "Hot", "45+"],
]


def get_stored_answers(survey):
    columns = load_answers(survey, survey.questions.all()).columns
    return {column.title: list(map(answer_text, column.answers())) for column in columns}


def get_steps(survey, title):
    return [option.text for option in survey.questions.get(title=title).get_options() if not option.is_off_scale]


def build_workbook(**sheets):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return SimpleUploadedFile("waves.xlsx", stream.getvalue())


def test_the_preview_keeps_the_upload_while_it_asks_for_each_choice(open_page, analyst, survey, tmp_path):
    page = open_page(analyst, viewport={"width": 390, "height": 800})
    import_button = page.get_by_role("button", name="Import", exact=True)
    page.goto(f"/studio/surveys/{survey.pk}/imports/")
    page.get_by_label("CSV or xlsx file").set_input_files(save(tmp_path / "wave.csv", ROWS, "cp1250"))
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("line 2 is not UTF-8")).to_be_visible()
    page.get_by_label("Třeboň").first.check()
    page.get_by_role("button", name="Preview").click()

    expect(page.get_by_text("3 respondents")).to_be_visible()
    page.get_by_label("is 2024-05-02").check()
    page.get_by_label("1,250 is 1250").check()
    page.get_by_label("Spice", exact=True).select_option("scale")
    page.get_by_label("Age", exact=True).select_option("number")
    import_button.click()
    expect(page.get_by_text("“Age” cannot be a number, as none of its answers is one: “18-29”")).to_be_visible()
    page.get_by_label("Age", exact=True).select_option("scale")
    for _ in range(2):  # the listed order is not taken as an answer
        import_button.click()
        expect(page.get_by_text("Nothing is imported yet")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_label("Put the answers in order").fill("Mild\nMedium\nHot")
    import_button.click()

    expect(page.get_by_text("3 added")).to_be_visible()
    assert get_steps(survey, "Spice") == ["Mild", "Medium", "Hot"]
    answers = get_stored_answers(survey)
    assert [answers[title][0] for title in ROWS[0]] == ["2024-05-02 00:00:00", "Třeboň", "1250", "Hot", "18-29"]


def test_a_sheet_can_be_changed_and_a_form_for_the_earlier_sheet_is_rejected(client_for, analyst, survey):
    client = client_for(analyst)
    upload = build_workbook(May=[["By", "Age"], ["Bus", 30]], June=[["Pet", "Town"], ["Cat", "Hull"], ["Dog", "York"]])
    url = client.post(f"/studio/surveys/{survey.pk}/imports/", {"file": upload}).url
    assert "Sheets left out: “June”" in client.post(url, {"sheet": "May", "version": 1}, follow=True).text
    form = {"version": 2, "kind0": "single", "kind1": "single"}
    assert "Nothing is imported yet" in client.post(url, {**form, "sheet": "June"}, follow=True).text
    assert "has changed since you opened it" in client.post(url, {**form, "sheet": "May"}, follow=True).text
    client.post(url, {**form, "version": 3, "sheet": "June"})
    run_jobs("surveys.import")
    assert get_stored_answers(survey) == {"Pet": ["Cat", "Dog"], "Town": ["Hull", "York"]}


def test_answers_that_a_correction_leaves_out_are_shown_before_the_import(client_for, analyst, survey, as_upload):
    file = uploads.preview_upload(survey, as_upload([["Age"], ["18-29"], ["41"], ["18-29"]]))
    client, url = client_for(analyst), f"/studio/surveys/{survey.pk}/imports/{file.pk}/"
    assert "not numbers count as blank: “18-29” (2)" in client.post(url, {"kind0": "number"}, follow=True).text
    assert survey.imports.get().state == "preview"
    client.post(url, {"kind0": "number"})
    assert survey.imports.get().state == "importing"


def test_the_api_takes_the_same_choices(api_for, analyst, survey, tmp_path):
    api, url = api_for(analyst), f"/api/v1/surveys/{survey.pk}/imports/"
    content = save(tmp_path / "wave.csv", ROWS, "cp1250").read_bytes()
    rejected = api.post(url, {"file": SimpleUploadedFile("wave.csv", content)}, format="multipart")
    assert (rejected.status_code, rejected.json()["option"], survey.imports.count()) == (400, "encoding", 0)
    data = {"file": SimpleUploadedFile("wave.csv", content), "encoding": "windows-1250"}
    preview = api.post(url, data, format="multipart").json()
    assert [(one["option"], one["columns"]) for one in preview["ambiguities"]] == [
        ("date_order", ["When"]),
        ("decimal_mark", ["Bill"]),
    ]
    url += f"{preview['id']}/"
    assert api.post(f"{url}confirm/", {}, format="json").json()["option"] == "date_order"
    preview = api.post(f"{url}preview/", {"date_order": "mdy", "decimal_mark": "comma"}, format="json").json()
    assert preview["columns"][2]["examples"] == ["1.25", "2.5", "900"]
    assert api.post(f"{url}confirm/", {"version": 1}, format="json").status_code == 409
    rejected = api.post(f"{url}confirm/", {"corrections": [{"column": 3, "kind": "scale"}]}, format="json")
    assert (rejected.json()["option"], api.get(url).json()) == ("scale_order", preview)
    corrections = [{"column": 3, "scale_order": ["Mild", "Hot"]}]
    assert api.post(f"{url}confirm/", {"corrections": corrections, "version": 2}, format="json").status_code == 202
    run_jobs("surveys.import")
    assert get_stored_answers(survey)["When"][0] == "2024-02-05 00:00:00"
    assert get_steps(survey, "Spice") == ["Mild", "Hot"]


def test_a_skipped_column_needs_no_choice_and_a_column_can_keep_its_codes(survey, as_upload):
    rows = [["Bill", "Rate", "Nights"], ["1,250", "99", "99"], ["2,500", "1", "1"], ["900", "2", "2"]]
    file = uploads.preview_upload(survey, as_upload(rows))
    uploads.confirm_upload(file, {0: {"kind": "skip"}, 2: {"keep_codes": True}}, {"missing_codes": "blank"})
    run_jobs("surveys.import")
    assert get_stored_answers(survey) == {"Rate": ["", "1", "2"], "Nights": ["99", "1", "2"]}


def test_a_scale_that_was_added_since_the_preview_gives_the_order(survey, ask, as_upload):
    known, extended = (
        uploads.preview_upload(survey, as_upload([["Spice"], *([answer] for answer in answers)]))
        for answers in (["Hot", "Mild"], ["Hot", "Fiery"])
    )
    question = ask("Spice", "scale", ["Mild", "Medium", "Hot"])
    uploads.confirm_upload(known, {})
    assert known.columns[0]["question"] == question.pk
    assert uploads.read_stored_file(known).columns[0].options == ["Mild", "Medium", "Hot"]
    with pytest.raises(AmbiguousInputError) as raised:
        uploads.confirm_upload(extended, {})
    assert [choice.value for choice in raised.value.choices] == ["Mild", "Medium", "Hot", "Fiery"]


def test_boxes_and_rankings_are_stored_as_they_were_previewed(survey, import_rows):
    rows = [["Bus", "Boat", "Rank"], *[["Bus", "", "A;B;C;"], ["", "Boat", "C;A;B;"], ["Bus", "Boat", "B;C;A;"]] * 2]
    import_rows(rows)
    assert {title: answers[:3] for title, answers in get_stored_answers(survey).items()} == {
        "Bus / Boat": ["Bus", "Boat", "Bus; Boat"],
        "Rank [A]": ["1", "2", "3"],
        "Rank [B]": ["2", "3", "1"],
        "Rank [C]": ["3", "1", "2"],
    }
    assert (import_rows(rows).added, survey.questions.count()) == (0, 4)


def test_kobo_boxes_become_options_even_if_few_ticked_them(survey, import_rows):
    import_rows([["Seen", "Seen/Deer", "Seen/Otter", "Seen/Fox"], ["Deer", 1, 0, 0], ["Deer Otter", 1, 1, 0]])
    assert survey.questions.get().options == ["Deer", "Otter", "Fox"]


def test_a_wave_in_which_another_box_was_ticked_joins_the_same_question(survey, import_rows):
    header = ["Bus", "Boat", "Car"]
    import_rows([header, ["Bus", "", ""], ["", "Boat", ""]])
    import_rows([header, ["Bus", "", "Car"], ["", "Boat", "Car"]])
    assert get_stored_answers(survey) == {"Bus / Boat": ["Bus", "Boat", "Bus; Car", "Boat; Car"]}


def create_legacy_upload(survey, content, state, kinds):
    """An upload as 0.3.0 stored it, with no `read_options`."""
    columns = [
        {"title": title, "kind": kind, "question": None, "answered": 2, "examples": [], "notes": []}
        for title, kind in kinds.items()
    ]
    stored_as = default_storage.save("surveys/legacy", io.BytesIO(content))
    return ImportedFile.objects.create(
        survey=survey, name="old.csv", stored_as=stored_as, state=state, rows=2, question_count=2, columns=columns
    )


def test_an_import_that_an_earlier_release_queued_finishes_or_returns_to_its_preview(client_for, analyst, survey):
    guessed = create_legacy_upload(survey, "Town\nHull\nTřeboň".encode("cp1250"), "importing", {"Town": "single"})
    dated = create_legacy_upload(survey, b"When\n02/05/2024\n03/05/2024", "importing", {"When": "timestamp"})
    create_legacy_upload(survey, b"Bus,Boat\nBus,\n,Boat", "importing", {"Bus": "single", "Boat": "single"})
    uploads.jobs.import_file.enqueue(survey.pk)
    run_jobs("surveys.import", allow_failure=True)
    assert [file.state for file in survey.imports.order_by("pk")] == ["preview", "preview", "done"]
    assert get_stored_answers(survey) == {"Bus": ["Bus", ""], "Boat": ["", "Boat"]}
    for file, question in ((guessed, "Which encoding"), (dated, "In which order")):
        assert question in client_for(analyst).get(f"/studio/surveys/{survey.pk}/imports/{file.pk}/").text


def test_an_earlier_releases_preview_is_confirmed_only_if_it_reads_the_same(survey):
    changed = create_legacy_upload(survey, b"Bus,Boat\nBus,\n,Boat", "preview", {"Bus": "single", "Boat": "single"})
    with pytest.raises(ConflictError, match="now read differently"):
        uploads.confirm_upload(changed, {})
    uploads.confirm_upload(create_legacy_upload(survey, b"By\nBus\nCar", "preview", {"By": "single"}), {})
    run_jobs("surveys.import")
    assert get_stored_answers(survey) == {"By": ["Bus", "Car"]}

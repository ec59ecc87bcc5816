from playwright.sync_api import expect

from common.tables import read_rows
from ontology_admin import starter_ontology
from tests.surveys.inspection import compute_cut, list_answers
from tests.surveys.planted import planted_rows, save

NAME = "<i>Beach</i> families"
PRINTABLE_WIDTH = 680  # A4 within 15 mm margins, in CSS pixels


def test_an_analyst_goes_from_a_new_form_to_exported_segments(open_page, analyst, tmp_path):
    starter_ontology.install()
    page = open_page(analyst)
    page.goto("/studio/surveys/")
    page.get_by_label("Title").fill("Park visitors")
    page.get_by_role("button", name="Write questions").click()
    for title, kind in (("Main reason for the trip", "Word answer"), ("Who came with you?", "Single choice")):
        page.get_by_label("Question", exact=True).fill(title)
        page.get_by_label("Type").select_option(label=kind)
        if kind == "Single choice":
            page.get_by_label("Options").fill("Alone\nFamily")
        page.get_by_role("button", name="Add").click()
        expect(page.get_by_role("link", name=title)).to_be_visible()
    page.get_by_role("link", name="Open it to visitors").click()
    page.get_by_label("The public form takes answers").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Form open")).to_be_visible()

    phone = open_page(None, viewport={"width": 390, "height": 800})
    phone.goto(page.get_by_role("link", name="/surveys/").inner_text())
    phone.get_by_label("Main reason for the trip").fill("a nice massage")
    phone.get_by_label("Family").check()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    phone.get_by_role("button", name="Send").click()
    expect(phone.get_by_text("Thank you")).to_be_visible()

    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("CSV or xlsx file").set_input_files(save(tmp_path / "wave.csv", planted_rows(300)))
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_label("Where did you stay?")).to_have_value("word")
    page.get_by_label("Anything to add?").select_option(label="Free text")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("300 added, 0 already here")).to_be_visible()

    page.get_by_role("link", name="Review word matches").click()
    page.get_by_role("row", name="a nice massage").get_by_role("button", name="Thai massage").click()
    expect(page.get_by_role("link", name="Your choices (1)")).to_be_visible()

    page.get_by_role("link", name="Segments", exact=True).click()
    expect(page.get_by_role("heading", name="5 segments among 301 respondents")).to_be_visible()
    expect(page.locator("[data-chart=map] .point")).to_have_count(301)
    page.get_by_label("Height of the cut").fill("3")
    page.get_by_role("button", name="Cut").click()
    expect(page.locator(".profile")).to_have_count(3)
    first = page.locator(".profile").first
    first.get_by_text("Rename").click()
    first.get_by_label("Name").fill(NAME)
    first.get_by_role("button", name="Save").click()
    expect(page.locator("[data-chart=sizes]")).to_contain_text(NAME)
    page.get_by_role("button", name="Pin these segments").click()
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()

    pinned_url = page.url
    page.get_by_label("Height of the cut").fill("4")
    page.get_by_role("button", name="Cut").click()
    expect(page.locator(".profile")).to_have_count(4)
    page.get_by_role("link", name="Runs").click()
    pinned_row = page.get_by_role("row", name="Pinned")
    expect(pinned_row.locator("strong")).to_have_text("3")
    pinned_row.get_by_role("link").click()
    expect(page).to_have_url(pinned_url)

    with page.expect_download() as download:
        page.get_by_role("link", name="Export xlsx").click()
    segments = [row[-1] for row in read_rows(download.value.path())[1:]]
    assert (len(segments), len(set(segments)), max(segments, key=segments.count)) == (301, 3, NAME)
    page.get_by_role("link", name="Report").click()
    expect(page.get_by_role("heading", name=NAME)).to_be_visible()
    expect(page.get_by_role("button", name="Print or save as PDF")).to_be_visible()


def test_an_analyst_edits_a_live_form_undoes_imports_and_prints(open_page, analyst, survey, ask, tmp_path):
    by = ask("Came by", "single", ["Trian", "Bus", "À pied"])
    rating = ask("Rating", "scale", ["Poor", "Good", "Excelent", "Don't know"])
    survey.respondents.create(answers={by.key: "Bus", rating.key: "Excelent"})
    page, base = open_page(analyst), survey.get_absolute_url()
    phone = open_page(None, viewport={"width": 390, "height": 800})
    phone.goto(survey.form_path)
    phone.get_by_label("Trian").check()
    phone.get_by_label("Excelent").check()

    page.goto(f"{base}questions/")
    expect(page.get_by_text("Off the scale: Don't know")).to_be_visible()
    page.get_by_role("link", name="Came by").click()
    page.get_by_label("Options").fill("Train\nCoach\nÀ pied\nFerry")
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Coach", exact=True).select_option(label="A correction of “Bus”")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Rating").click()
    page.get_by_label("Question", exact=True).fill("How was the food?")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("a correction, or a new question?")
    page.get_by_label("A new question or option").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The new question is added.")).to_be_visible()
    phone.get_by_role("button", name="Send").click()
    expect(phone.get_by_text("Thank you")).to_be_visible()
    assert list_answers(survey) == [{by.key: way, rating.key: "Excelent"} for way in ("Coach", "Train")]
    page.goto(f"{base}respondents/?q=train")
    expect(page.locator("tbody td").nth(3)).to_have_text("Not asked")
    expect(page.locator("tbody tr")).to_have_count(1)

    visits = ask("Visits", "number")
    for way, visit_count in (("À pied", "14"), ("Train", "4")):
        survey.respondents.create(answers={by.key: way, visits.key: visit_count})
    for query, expected_way in (("à pied", "À pied"), ("4", "Train")):
        page.get_by_label("Text in any answer").fill(query)
        page.get_by_role("button", name="Find").click()
        expect(page.locator("tbody tr td:nth-child(3)")).to_have_text([expected_way])

    tabs = [page, page.context.new_page()]
    for index, tab in enumerate(tabs):
        rows = planted_rows(240)
        tab.goto(f"{base}imports/")
        wave = save(tmp_path / f"wave{index}.csv", [rows[0], *rows[1 + index :: 2]])
        tab.get_by_label("CSV or xlsx file").set_input_files(wave)
        tab.get_by_role("button", name="Preview").click()
        expect(tab.get_by_label("Where did you stay?")).to_be_visible()
    for tab in tabs:
        tab.get_by_role("button", name="Import", exact=True).click()
    expect(tabs[1].get_by_text("120 added")).to_have_count(2)
    assert survey.questions.count() == 4 + len(rows[0])

    cut = compute_cut(survey, segments=12)
    page.goto(f"{cut.get_absolute_url()}report/")
    page.set_viewport_size({"width": PRINTABLE_WIDTH, "height": 1000})
    page.emulate_media(media="print")
    assert page.locator(".comparison thead .key").all_inner_texts() == [str(number) for number in range(1, 13)]
    right_edges = page.locator(".comparison :is(th, td)").evaluate_all(
        "cells => cells.map(cell => cell.getBoundingClientRect().left + cell.scrollWidth)"
    )
    assert max(right_edges) <= PRINTABLE_WIDTH

    tabs[1].on("dialog", lambda dialog: dialog.accept())
    tabs[1].get_by_role("row", name="wave1.csv").get_by_role("button", name="Undo").click()
    expect(tabs[1].get_by_role("row", name="wave1.csv")).to_contain_text("Undone")
    assert survey.respondents.count() == 124


def test_back_a_lost_connection_and_a_second_tab_lose_and_repeat_nothing(open_page, analyst, survey, ask, tmp_path):
    ask("Note", "text")
    phone = open_page(None, viewport={"width": 390, "height": 800})
    phone.goto(survey.form_path)
    note, send_button = phone.get_by_label("Note"), phone.get_by_role("button", name="Send")
    note.fill("quiet")
    phone.context.set_offline(True)
    send_button.click()
    expect(phone.get_by_role("alert")).to_contain_text("cannot be reached")
    phone.context.set_offline(False)
    send_button.click()
    expect(phone.get_by_text("Thank you")).to_be_visible()
    phone.go_back()
    expect(phone.locator("[name=submission_id]")).to_have_count(1)
    expect(note).to_have_value("")
    note.fill("quiet")  # the next visitor at a shared device
    send_button.click()
    expect(phone.get_by_text("Thank you")).to_be_visible()
    assert survey.respondents.count() == 2

    page, base = open_page(analyst), survey.get_absolute_url()
    page.goto(f"{base}questions/")
    page.get_by_label("Question", exact=True).fill("Reason")
    page.get_by_label("Type").select_option(label="Word answer")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("link", name="Reason")).to_be_visible()
    page.go_back()
    expect(page.locator("[name=submission_id]")).to_have_count(1)
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_text("It was counted once.")).to_be_visible()
    assert survey.questions.count() == 2

    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("CSV or xlsx file").set_input_files(save(tmp_path / "wave.csv", planted_rows(20)))
    page.get_by_role("button", name="Preview").click()
    page.wait_for_url("**/imports/*/")  # and its scripts
    page.context.set_offline(True)
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    other_tab.get_by_role("button", name="Discard").click()
    expect(other_tab.get_by_role("heading", name="Import answers")).to_be_visible()
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_text("This file has been discarded.")).to_be_visible()

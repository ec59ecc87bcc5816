"""The structure that each survey tool gives its export, and what a file leaves ambiguous."""

import pytest
import xlsxwriter

from surveys.engine.features import features_of
from surveys.engine.kinds import QUESTION_KINDS, Kind
from surveys.engine.reading.options import ReadOptions
from surveys.engine.reading.survey import read_survey
from tests.surveys.planted import save


@pytest.fixture
def read(tmp_path):
    def read(rows, kinds=None, **options):
        return read_survey(save(tmp_path / "survey.csv", rows), None, kinds, ReadOptions(**options))

    return read


def get_answers(survey):
    return {column.title: column.answers() for column in survey.columns if column.kind in QUESTION_KINDS}


def get_open_options(survey):
    return [ambiguity.option for ambiguity in survey.ambiguities if not ambiguity.value]


def build_rows(**columns):
    return [list(columns), *zip(*columns.values(), strict=True)]


def build_qualtrics_rows(columns, *rows):
    codes, texts, ids = zip(*columns, strict=True)
    return [codes, texts, [f'{{"ImportId":"{import_id}"}}' for import_id in ids], *rows]


def test_typeform_boxes_are_joined_and_its_own_columns_are_not_questions(read):
    header = ["#", "Bus", "Tram", "Boat", "Other", "Bus", "Taxi", "Age", "Newsletter"]
    own = ["completed", "2025-01-31 10:00:00", "9f8e7d6c5b"]
    survey = read(
        [
            [*header, "Response Type", "Submit Date (UTC)", "Network ID"],
            ["a1", "Bus", "", "Boat", "", "", "Taxi", "30", "Newsletter", *own],
            ["b2", "", "", "", "I swam", "Bus", "", "41", "", *own],
        ]
    )
    assert survey.sheet.tool == "Typeform"
    assert get_answers(survey) == {
        "Bus / Tram / Boat": [("Bus", "Boat"), ()],
        "Other": ["", "I swam"],
        "Bus / Taxi": [("Taxi",), ("Bus",)],
        "Age": ["30", "41"],
        "Newsletter": [("Newsletter",), ()],
    }
    assert survey.named("Other")[0].kind == Kind.TEXT


@pytest.mark.parametrize(("bus", "boat"), [("Bus", "Boat"), ("x", "X"), ("✓", "✓"), ("1", "1"), ("Yes", "Yes")])
def test_a_mark_or_a_blank_is_a_tick_and_ticking_every_box_does_not_repeat_the_header(read, bus, boat):
    survey = read([["Bus", "Boat"], [bus, ""], [bus, boat], ["", boat]])
    assert get_answers(survey) == {"Bus / Boat": [("Bus",), ("Bus", "Boat"), ("Boat",)]}


def test_surveymonkeys_numeric_boxes_are_ticks(read):
    header = [["Respondent ID", "Came by", "", ""], ["", "Bus", "Boat", "Car"]]
    survey = read([*header, ["101", "1", "", "3"], ["102", "", "2", ""]])
    assert get_answers(survey) == {"Came by": [("Bus", "Car"), ("Boat",)]}


@pytest.mark.parametrize("has_summary", [True, False])
def test_kobo_select_many_columns_are_one_question(read, has_summary):
    columns = {"Age": ["31", "45", "52"], "Seen": ["Red deer Otter", "Otter", ""]}
    columns |= {"Seen/Red deer": ["1", "0", ""], "Seen/Otter": ["1", "1", ""]}
    columns |= {"_id": ["7", "8", "9"], "_status": ["submitted_via_web"] * 3, "_submitted_by": ["a", "b", "a"]}
    columns |= {"_Site_latitude": ["1.5", "2.5", "3.5"], "__version__": ["v1", "v2", "v2"], "_index": ["1", "2", "3"]}
    if not has_summary:
        del columns["Seen"]
    assert get_answers(read(build_rows(**columns))) == {
        "Age": ["31", "45", "52"],
        "Seen": [("Red deer", "Otter"), ("Otter",), ""],
    }


def test_odk_option_names_are_split_at_spaces_but_ratings_are_not(read):
    columns = {
        "needs": ["food water", "water", "food", "water food"],
        "view": ["very nice", "nice", "dull", "very dull"],
    }
    columns |= {"meta-instanceID": list("abcd"), "SubmitterName": ["Team"] * 4, "ReviewState": ["approved", ""] * 2}
    survey = read(build_rows(**columns))
    assert get_answers(survey) == {
        "needs": [("food", "water"), ("water",), ("food",), ("water", "food")],
        "view": columns["view"],
    }


def test_kobos_main_sheet_is_read_though_a_repeat_group_has_more_rows(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "kobo.xlsx") as book:
        main, repeat = book.add_worksheet("Homes"), book.add_worksheet("pets")
        for index, row in enumerate([["Town", "_index"], ["Hull", 1], ["York", 2]]):
            main.write_row(index, 0, row)
        for index, row in enumerate([["Pet", "_index", "_parent_index"], *(["cat", n, 1] for n in range(1, 7))]):
            repeat.write_row(index, 0, row)
    survey = read_survey(path)
    assert (get_answers(survey), get_open_options(survey)) == ({"Town": ["Hull", "York"]}, [])
    assert survey.sheet.notes == ["The sheet “Homes” was read. Sheets left out: “pets”."]
    assert get_answers(read_survey(path, options=ReadOptions(sheet="pets"))) == {"Pet": ["cat"] * 6}


def test_qualtrics_code_lists_are_ticks_and_minus_99_is_blank(read):
    columns = [("Q1", "What did you use?", "QID1"), ("Q2", "Rate it", "QID2"), ("Q3", "Hours", "QID3_TEXT")]
    survey = read(
        build_qualtrics_rows(columns, ["1,3", "4", "1,3"], ["2", "-99", "2"], ["-99", "1", "-99"], ["3,2", "5", "2,4"])
    )
    assert get_answers(survey) == {
        "What did you use?": [("1", "3"), ("2",), "", ("3", "2")],
        "Rate it": ["4", "", "1", "5"],
        "Hours": ["1.3", "2", "", "2.4"],
    }
    assert survey.columns[1].notes == ["Codes for no answer are read as blank: “-99” (1)."]
    assert not get_open_options(survey)


def test_qualtrics_boxes_are_joined_beside_their_write_in(read):
    columns = [(f"Q1_{n}", f"By - Selected Choice - {label}", f"QID1_{n}") for n, label in enumerate(["Bus", "Other"])]
    columns.append(("Q1_1_TEXT", "By - Other - Text", "QID1_1_TEXT"))
    survey = read(build_qualtrics_rows(columns, ["1", "0", "-99"], ["0", "1", "Sledge"], ["-99"] * 3))
    assert get_answers(survey) == {"By": [("Bus",), ("Other",), ""], "By [Other] (2)": ["", "Sledge", ""]}
    assert survey.columns[1].kind in (Kind.WORD, Kind.TEXT)


@pytest.mark.parametrize(
    "own_columns",
    [
        {"ID": "12", "Start time": ["", ""], "Completion time": ["", ""], "Total points": "35", "Points - By": "01"},
        {"id": "12", "lastpage": "34", "interviewtime": ["61.5", "70.25"], "groupTime7": "56", "ByTime": "78"},
    ],
)
def test_quiz_points_and_timings_are_not_questions(read, own_columns):
    survey = read(build_rows(By=["Bus", "Car"], **own_columns))
    assert [title for title, answers in get_answers(survey).items() if any(answers)] == ["By"]


def test_merged_headings_over_subheadings_are_a_grid(tmp_path, read):
    with xlsxwriter.Workbook(path := tmp_path / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:A2", "Town")
        sheet.merge_range("B1:C1", "Rate")
        sheet.merge_range("A3:A4", "Hull")
        for index, row in enumerate([["Food", "Rooms"], [1, 2], [3, 4]], start=1):
            sheet.write_row(index, 1, row)
    expected = {"Town": ["Hull", "Hull"], "Rate [Food]": ["1", "3"], "Rate [Rooms]": ["2", "4"]}
    assert get_answers(read_survey(path)) == expected
    assert get_answers(read([["Town", "Rate", ""], ["", "Food", "Rooms"], ["Hull", 1, 2], ["Hull", 3, 4]])) == expected


def test_a_workbooks_numbers_are_never_ambiguous(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "typed.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Height", 1.125, 1.875, 2])
        sheet.write_column("B1", ["Typed", "3,5", "12,25", "7"])
    survey = read_survey(path)
    assert get_answers(survey) == {"Height": ["1.125", "1.875", "2"], "Typed": ["3.5", "12.25", "7"]}
    assert not survey.ambiguities


@pytest.mark.parametrize(
    ("answers", "option", "readings"),
    [
        (["1,250", "2,500", "900"], "decimal_mark", {"point": "1250", "comma": "1.25"}),
        (["€1.250", "€2.500", "€900"], "decimal_mark", {"point": "1.25", "comma": "1250"}),
        (["1,250", "2.5", "3,5"], "decimal_mark", {"point": "1250", "comma": "1.25"}),
        (["02/05/2024", "03/05/2024"], "date_order", {"dmy": "2024-05-02", "mdy": "2024-02-05"}),
        (["02/05/2024", "13/05/2024", "05/14/2024"], "date_order", {"dmy": "2024-05-02", "mdy": "2024-02-05"}),
        (["24/05/02", "24/05/03", "24/05/04"], "date_order", {"ymd": "2024-05-02", "dmy": "2002-05-24"}),
        (["1,3", "2", "2,3"], "commas", {"ticks": ("1", "3"), "decimals": "1.3"}),
        (["99", "1", "2", "5"], "missing_codes", {"blank": "", "keep": "99"}),
        (["999", "21", "35", "99", "70"], "missing_codes", {"blank": "", "keep": "999"}),
        (["9", "1", "9", "5", "9", "2"], "missing_codes", {"blank": "", "keep": "9"}),
        (["-1", "1", "2", "5"], "missing_codes", {"blank": "", "keep": "-1"}),
    ],
)
def test_an_ambiguous_value_is_read_as_its_option_says(read, answers, option, readings):
    rows = build_rows(Q=answers, By=["bus"] * len(answers))
    assert get_open_options(read(rows)) == [option]
    for value, expected in readings.items():
        survey = read(rows, **{option: value})
        assert (survey.columns[0].answers()[0][:10], get_open_options(survey)) == (expected, [])


@pytest.mark.parametrize(
    ("answers", "other_answer", "expected"),
    [
        (["1,250", "0,5", "3"], "bus", "1.25"),
        (["1,250", "2,500", "3"], "12.5", "1250"),
        (["1,250", "2,500", "3"], "12,75", "1.25"),
        (["02/05/2024", "13/05/2024"], "bus", "2024-05-02"),
        (["02/05/2024", "03/05/2024"], "05/13/2024", "2024-02-05"),
        (["05/05/2024", "06/06/2024"], "bus", "2024-05-05"),
        (["1,3", "2,2", "4"], "bus", "1.3"),
        (["1,5", "2,5", "4"], "bus", "1.5"),
        (["1,3", "2", "1,2,4"], "bus", ("1", "3")),
        (["-99", "21", "35", "70"], "bus", ""),
        (["-99", "-40", "35", "70"], "bus", "-99"),
        (["99", "21", "35", "70"], "bus", "99"),
        (["-1", "0", "1"], "bus", "-1"),
    ],
)
def test_what_the_file_settles_is_not_asked(read, answers, other_answer, expected):
    survey = read(build_rows(Q=answers, Other=[other_answer] * len(answers)))
    assert (survey.columns[0].answers()[0][:10], get_open_options(survey)) == (expected, [])


def test_a_row_of_dashes_is_not_a_respondent_and_a_row_of_labels_is_asked_about(read):
    header, rows = ["Home", "Stay", "Bill"], [["Hull", str(n), str(100 + n * n)] for n in range(1, 7)]
    survey = read([header, ["", "-", "-"], *rows])
    assert (len(survey.sheet), survey.sheet.notes) == (6, ["Row 2 holds only dashes, not answers, and was left out."])
    labelled = [header, ["Where do you live?", "How many nights?", "What did you pay?"], *rows]
    assert get_open_options(read(labelled)) == ["first_row"]
    assert [len(read(labelled, first_row=value).sheet) for value in ("labels", "answers")] == [6, 7]
    for respondent in (["Hull", "two", ""], ["", "Prefer not to say", ""]):
        survey = read([header, respondent, *rows])
        assert (len(survey.sheet), survey.ambiguities) == (7, [])


def test_a_last_respondent_who_answers_average_is_kept(read):
    assert len(read([["Rate", "Age"], ["Good", "30"], ["Poor", "41"], ["Average", "52"]]).sheet) == 3


def test_a_scale_takes_only_an_order_that_is_evident_or_given(read):
    rows = build_rows(A=["Hot", "Mild", "Hot", "No idea"], B=["Mild", "Hot"] * 2, C=["Awful", "2", "3", "Great"])
    kinds = dict.fromkeys("abc", Kind.SCALE)
    assert [ambiguity.column for ambiguity in read(rows, kinds).ambiguities] == ["A", "B", "C"]
    survey = read(rows, kinds, scale_orders={"a": ["Mild", "Medium", "Hot"]})
    assert [column.options for column in survey.columns[:2]] == [["Mild", "Medium", "Hot"]] * 2
    assert survey.columns[0].notes == ["Answers off the scale count as blank: “No idea” (1)."]
    assert [ambiguity.column for ambiguity in survey.ambiguities] == ["C"]


@pytest.mark.parametrize(("template", "other"), [("{} days", "2 weeks"), ("${}", "€2")])
def test_an_answer_in_another_unit_is_reported_and_stays_out_of_the_figures(read, template, other):
    column = read(build_rows(Q=[*map(template.format, range(11, 31)), other])).columns[0]
    assert column.notes == [f"Answers that are not numbers count as blank: “{other}” (1)."]
    assert features_of(column)[0].values.tolist() == list(range(11, 31))


@pytest.mark.parametrize(
    ("header", "tick", "blank", "options"),
    [
        (["by (choice=Bus)", "by (choice=Car)"], "Checked", "Unchecked", ("Bus", "Car")),
        (["by___1", "by___2"], "1", "0", ("1", "2")),
    ],
)
def test_redcap_checkbox_columns_are_one_question(read, header, tick, blank, options):
    survey = read([header, [tick, blank], [tick, tick], [blank, tick]])
    assert get_answers(survey) == {"by": [options[:1], options, options[1:]]}


def test_codes_keep_their_leading_zeros(read):
    codes = ["02134", "10001", "00501", "94105"] * 3
    assert get_answers(read(build_rows(Area=codes, By=["Bus", "Car"] * 6)))["Area"] == codes

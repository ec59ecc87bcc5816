import contextlib
import random
from collections import Counter

import pytest

from common.errors import InputError
from surveys.engine.kinds import Kind
from surveys.engine.reading import sheet
from surveys.engine.reading.numbers import parse_numbers
from surveys.engine.reading.options import ReadOptions
from surveys.engine.reading.survey import read_survey
from surveys.engine.waves import identify, repeated_rows
from tests.surveys.planted import planted_meanings, planted_rows, save


@pytest.fixture
def read(tmp_path):
    def read(rows, encoding="utf-8", **dialect):
        path = save(tmp_path / "survey.csv", rows, encoding, **dialect)
        return read_survey(path, planted_meanings(), options=ReadOptions(encoding=encoding))

    return read


def contents(survey):
    return [(column.title, column.kind, column.answers()) for column in survey.columns]


def column_of(read, answers, title="Question"):
    return read([[title, "Other"], *([answer, "x"] for answer in answers)]).columns[0]


def test_it_detects_each_kind_of_question(read):
    survey = read(planted_rows(200))
    assert [column.kind for column in survey.columns][:7] == [
        "word",
        "word",
        "single",
        "number",
        "number",
        "multiple",
        "scale",
    ]


@pytest.mark.parametrize(
    ("title", "answers", "kind"),
    [
        ("Respondent ID", ["7", "3", "9"], Kind.ID),
        ("", [str(number) for number in range(30)], Kind.ID),
        ("Code", [f"R_{number * 7919:x}1" for number in range(30)], Kind.ID),
        ("When", ["31 Jan 2024", "1 Feb 2024"], Kind.TIMESTAMP),
        ("Timestamp", ["45322.5", "45323.25"], Kind.TIMESTAMP),
        ("Reach you at", ["a@example.org", "b@example.org"], Kind.CONTACT),
        ("Mobile", ["+66 81 234 5678", "081-234-5679"], Kind.CONTACT),
        ("ชื่อ - นามสกุล", ["สมชาย ใจดี", "มานี มีนา"], Kind.CONTACT),
        ("PLZ", ["10115", "80331", "50667"], Kind.CONTACT),
        ("Email", ["anonymous"] * 9, Kind.CONTACT),
        ("ข้อเสนอแนะ", ["ไม่มี"] * 20 + [f"เพิ่มห้องน้ำ{word}" for word in "กขคงจฉชซญ"], Kind.TEXT),
        ("First name", ["Ann", "Bo", "Cy"], Kind.CONTACT),
        ("Why?", [f"I came because of reason number {n}, and I stayed" for n in range(30)], Kind.TEXT),
        ("Income", [str(20_000 + n * n * 37 % 9_000) for n in range(30)], Kind.NUMBER),
        ("Weight", ["61", "75.5", "80", "92"], Kind.NUMBER),
        ("Comment jugez-vous l'accueil?", ["L'accueil laisse un peu à désirer", "Bien"] * 9, Kind.SINGLE),
        ("Stay", ["3 days", "1 week", "2 months"] * 9, Kind.SINGLE),
        ("Dauer", ["3 Tage", "1 Woche", "2 Monate"] * 9, Kind.SINGLE),
        ("Again?", ["Yes, often", "Yes, sometimes", "No, never"] * 9, Kind.SINGLE),
        ("Boxes", ["1,2", "1,2,4", "2", "4", "2,4", "1"] * 5, Kind.MULTIPLE),
    ],
)
def test_it_tells_answers_from_what_is_about_the_response(read, title, answers, kind):
    assert column_of(read, answers, title).kind == kind


@pytest.mark.parametrize(
    "scale",
    [
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Stronlgy agree"],
        ["Under 18", "18-29", "30-44", "45+"],
        ["Less than $30,000", "$30,000 to $60,000", "Over $60,000"],
        ["น้อย", "ปานกลาง", "มาก", "มากที่สุด"],
        ["ควรปรับปรุง", "พอใช้", "ดี", "ดีมาก"],
        ["ไม่เกิน 15,000 บาท", "15,001 - 30,000 บาท", "มากกว่า 30,000 บาท"],
        ["unter 18", "18 bis 29", "über 29"],
        ["1", "2", "9", "10"],
        ["unter 500", "500 - 999", "1.000 - 1.999", "über 2.000"],
        ["0 - 499", "500 - 999", "1 000 - 1 999"],
        ["<500", "500-1k", "1-500k", "500k-1m", "1m+"],
    ],
)
def test_it_orders_a_scale_and_leaves_dont_know_off_it(read, scale):
    column = column_of(read, [*reversed(scale)] * 5 + ["Don't know"])
    assert (column.kind, column.options) == (Kind.SCALE, scale)


def test_it_splits_google_forms_boxes_but_not_the_commas_inside_one(read):
    blogs, books, people = "Blogs, forums or videos", "Books (paper, audio)", "Friends"
    ticks = [(blogs, books), (books,), (blogs,), (people,), (blogs, people), (books, people)] * 4
    assert column_of(read, [", ".join(boxes) for boxes in ticks]).answers() == ticks


def test_it_reads_microsoft_forms_boxes_and_a_ranking_as_a_grid_of_ranks(read):
    boxes = column_of(read, ["Bus;", "Bus;Boat;", "Boat;"] * 4)
    assert (boxes.answers()[:3], boxes.notes) == ([("Bus",), ("Bus", "Boat"), ("Boat",)], ())
    survey = read([["Rank", "By"], *([answer, "x"] for answer in ["Bus;Boat;Car;", "Car;Bus;Boat;", ""] * 4)])
    assert [(column.title, column.kind, column.answers()[:3]) for column in survey.columns[:3]] == [
        ("Rank [Boat]", Kind.SCALE, ["2", "3", ""]),
        ("Rank [Bus]", Kind.SCALE, ["1", "2", ""]),
        ("Rank [Car]", Kind.SCALE, ["3", "1", ""]),
    ]


def test_it_reads_surveymonkeys_two_header_rows(read):
    rows = [
        ["Respondent ID", "Came by", "", "", "Rate", "", "Age"],
        ["", "Bus", "Boat", "Other (please specify)", "Food", "Rooms", "Response"],
        ["1001", "Bus", "Boat", "", "1", "3", "18-29"],
        ["1002", "", "Boat", "swam", "2", "2", "30-44"],
        ["1003", "", "", "", "3", "1", "45+"],
    ]
    survey = read([["My survey"], [], *rows])
    assert (survey.sheet.tool, survey.questions) == ("SurveyMonkey", 3)
    assert contents(survey)[1] == ("Came by", Kind.MULTIPLE, [("Bus", "Boat"), ("Boat",), ""])
    assert [column.title for column in survey.columns[3:]] == ["Rate [Food]", "Rate [Rooms]", "Age"]


def test_it_reads_qualtrics_three_header_rows(read):
    ids = ["startDate", "progress", "QID9_PAGE_SUBMIT", "QID1_1", "QID1_2"]
    rows = [
        ["StartDate", "Progress", "Q9_Page Submit", "Q1_1", "Q1_2"],
        ["Start Date", "Progress", "Timing - Page Submit", "Rate - food", "Rate - rooms"],
        [f'{{"ImportId":"{id}"}}' for id in ids],
        *([f"2024-05-0{n} 10:00:00", "100", f"{n}.5", str(n), str(4 - n)] for n in (1, 2, 3)),
    ]
    survey = read(rows)
    assert (survey.sheet.tool, len(survey.sheet), survey.questions) == ("Qualtrics", 3, 1)
    assert [column.kind for column in survey.columns] == ["timestamp", "metadata", "metadata", "scale", "scale"]


def test_it_joins_limesurveys_boxes_but_not_a_grid_with_skipped_rows(read):
    header = ["Jour [Samedi]", "Jour [Dimanche]"]
    survey = read([header, ["Oui", "Non"], ["Non", "Non"], ["N/A", "N/A"]])
    assert contents(survey) == [("Jour", Kind.MULTIPLE, [("Samedi",), (), ""])]
    assert len(read([header, ["Oui", "Non"], ["Non", ""]]).columns) == 2


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1\u00a0234,5", "−3"], [1234.5, -3]),
        (["$1,200", "($5)", "1.2E+03"], [1200, -5, 1200]),
        (["3 nights", "1 night", "๔"], [3, 1, 4]),
        (["30k", "2.5 million", "900"], [30_000, 2_500_000, 900]),
        (["0,125", "1,250"], [0.125, 1.25]),
    ],
)
def test_it_reads_numbers_as_people_write_them(texts, values):
    assert parse_numbers(texts).values.tolist() == values


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-31T13:05:00Z",
        "2024/05/31 1:05:00 PM GMT+7",
        "5/31/24 1:05\u202fpm",
        "2024/05/31 1:05:00 p.\u00a0m. GMT+2",
        "2024/05/31 1:05:00 หลังเที่ยง GMT+7",
        "31/5/2567, 13:05:00",
        "31/05/2024 13.05.00",
        "31.05.2024 13:05",
        "May 31, 2024 13:05",
        "45443.5451389",
    ],
)
def test_it_reads_dates_as_tools_write_them(read, text):
    assert column_of(read, [text], "Timestamp").answers() == ["2024-05-31 13:05:00"]


def test_a_buddhist_date_has_its_day_first_and_keeps_its_leap_day(read):
    assert column_of(read, ["2/5/2567", "2/6/2567"]).answers()[0] == "2024-05-02 00:00:00"
    assert column_of(read, ["29/2/2567"]).answers() == ["2024-02-29 00:00:00"]


VERDICTS = ["Très satisfait de la journée", "Plutôt déçu par le séjour"]
CLEAN = [
    ["Appréciation", "Spend", "Day"],
    *([VERDICTS[n % 2], f"{1000 + n * n}.5", f"2024-05-{10 + n}"] for n in range(9)),
]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (CLEAN, {"delimiter": "\t", "encoding": "utf-16"}),
        (CLEAN, {"delimiter": "|", "encoding": "cp1252"}),
        ([[a, b.replace(".", ","), c] for a, b, c in CLEAN], {"delimiter": ";", "encoding": "utf-8-sig"}),
        ([CLEAN[0], *([a, b, f"{c[8:]}/05/2024"] for a, b, c in CLEAN[1:])], {}),
        ([CLEAN[0], ["", "baht", ""], *CLEAN[1:]], {}),
        ([CLEAN[0], ["-", "baht", "-"], *CLEAN[1:]], {}),
        ([CLEAN[0], ["-", "-", "-"], *CLEAN[1:]], {}),
        ([CLEAN[0], ["", "-", "–"], *CLEAN[1:]], {}),
        ([CLEAN[0], ["", "[THB/m2]", "yyyy-mm-dd"], *CLEAN[1:]], {}),
        ([*CLEAN, ["Total", "9", ""], ["Average", "1022.5", ""], [], ["Source: the front desk", "", ""]], {}),
        ([["Visitors, May"], ["Exported:", "today"], [], *CLEAN], {}),
        ([["", "", "", ""], *(["", *row] for row in CLEAN)], {}),
        ([*CLEAN[:4], [], ["", "", ""], CLEAN[0], *CLEAN[4:], ["Total", "9", ""]], {}),
        ([[f" {cell} " for cell in row] + [""] for row in CLEAN], {}),
    ],
)
def test_a_file_saved_another_way_reads_the_same(read, rows, options):
    assert contents(read(rows, **options)) == contents(read(CLEAN))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "the file is empty"),
        ([["a", "b"]], "no answers below the header"),
        ([["3", "1"], ["4", "5"]], "row 1: these look like answers"),
        ([["a", "b"], *[["1", "2"]] * 3, ["1", "2", "3"]], "row 5: there are 3 cells, but the header has 2"),
    ],
)
def test_it_names_what_is_wrong_with_a_file(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(rows)


def test_it_refuses_more_respondents_than_the_limit(read, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_RESPONDENTS", 100)
    assert len(read(planted_rows(100)).sheet) == 100
    with pytest.raises(InputError, match="limit is 100 respondents"):
        read(planted_rows(1_000))


def test_damaged_files_are_read_or_clearly_refused(tmp_path):
    chance, path = random.Random(0), tmp_path / "survey.csv"
    whole = save(path, [*planted_rows(12)]).read_bytes() + save(path, CLEAN).read_bytes()
    outcomes = Counter()
    for _ in range(150):
        content = bytearray(whole[chance.randrange(200) : chance.randrange(len(whole))])
        for _ in range(chance.randrange(6)):
            content.insert(chance.randint(0, len(content)), chance.choice(b'",;\n\r\0[]()-.9\xff'))
        path.write_bytes(content)
        outcomes["tried"] += 1
        with contextlib.suppress(InputError):
            outcomes["read"] += bool(read_survey(path).columns)
    assert 0 < outcomes["read"] < outcomes["tried"]


def repeats(read, rows, *earlier):
    waves = [Counter(identify(read(wave).columns).fingerprints) for wave in earlier]
    return sum(repeated_rows(identify(read(rows).columns), waves))


def test_an_overlapping_wave_repeats_only_its_old_rows_whatever_their_case_or_order(read):
    header, *rows = planted_rows(60)
    later = [[cell.upper() for cell in reversed(row)] for row in [header, *rows[20:]]]
    assert repeats(read, later, [header, *rows[:40]]) == 20


def test_people_who_answer_a_short_survey_alike_are_not_repeats(read):
    first = [["Again?", "By"], *[["yes", "bus"]] * 5, *[["no", "car"]] * 3]
    second = [["Again?", "By"], *[["yes", "bus"]] * 2, *[["no", "car"]] * 6]
    assert repeats(read, second, first) == 0
    assert repeats(read, first, first) == 8
    assert repeats(read, first + second[1:] + [["no", "car"]], first, second) == 16

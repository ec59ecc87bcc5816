import csv
import io
import re

import pytest
from django.core.management import CommandError, call_command
from sklearn.metrics import adjusted_rand_score

from common.tables import read_rows
from surveys.engine.reading.options import ReadOptions
from surveys.engine.reading.survey import read_survey
from surveys.models import Survey
from surveys.sample import sample_answers
from tests.surveys.planted import planted_rows, save

pytestmark = pytest.mark.django_db

EXPORTS = {
    "surveymonkey_starwars.csv": (1_186, 14),
    "googleforms_semicolon_dask.csv": (259, 14),
    "googleforms_comma_rsurvey_es.csv": (338, 45),
    "qualtrics_voting.csv": (156, 11),
    "limesurvey_heritage_visitors.xlsx": (348, 12),
    "decimal_comma_vacmot.csv": (1_000, 32),
}


def segment(*arguments):
    output, messages = io.StringIO(), io.StringIO()
    call_command("segment_survey", *map(str, arguments), stdout=output, stderr=messages)
    return list(csv.reader(io.StringIO(output.getvalue(), newline=""))), messages.getvalue()


def test_it_prints_each_row_with_its_segment_and_stores_nothing(starter, tmp_path):
    rows = planted_rows(400)
    printed, messages = segment(save(tmp_path / "visitors.csv", rows))
    assert ([row[:-1] for row in printed], printed[0][-1]) == (rows, "segment")
    assert "suggest 5 segments" in messages
    assert adjusted_rand_score([kind for kind, _ in sample_answers(400)], [row[-1] for row in printed[1:]]) > 0.85
    assert not Survey.objects.exists()


def test_only_the_last_column_is_called_segment(tmp_path):
    printed, _ = segment(save(tmp_path / "again.csv", [["By", "Segment"], *[["bus", "a"], ["car", "b"]] * 3]))
    assert printed[0] == ["By", "Segment (in the file)", "segment"]


@pytest.mark.parametrize("option", [["--ignore", "a"], ["--emphasis", "B=4"], ["--type", "A=text"]])
@pytest.mark.parametrize("method", ["default", "paper"])
def test_options_decide_which_column_counts(tmp_path, option, method):
    path = save(tmp_path / "two.csv", [["A", "B"], *([a, b] for a in "pq" for b in ("x", "=y") for _ in range(9))])
    printed, _ = segment(path, "--segments", 2, "--method", method, *option)
    assert len({tuple(row[1:]) for row in printed[1:]}) == 2
    assert printed[-1][1] == "'=y"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--ignore", "Agee"], "visitors.csv: there is no column “Agee”. Did you mean “Age”?"),
        (["--segments", 0], "--segments must be from 1 to 20"),
        (["--weight", "Who came with you?"], "cannot weigh respondents"),
        (["--type", "Age=big"], "“big” is not a type"),
        (["--scale-order", "Agee=1|2"], "there is no column “Agee”"),
        (["--scale-order", "Age=young|old"], "The order of “Age” has none of its answers"),
        (["--scale-order", "Age=40|41|40"], "lists “40” twice"),
    ],
)
def test_it_names_a_wrong_option(tmp_path, options, message):
    with pytest.raises(CommandError, match=re.escape(message)):
        segment(save(tmp_path / "visitors.csv", planted_rows(30)), *options)


def test_columns_that_hold_their_own_heading_shape_the_segments(tmp_path):
    ticks = [["Walks", "Birds", "", ""], ["", "", "Bars", "Clubs"]] * 10
    rows = [["#", "Walks", "Birds", "Bars", "Clubs"], *([f"f{n * 7919:09x}", *row] for n, row in enumerate(ticks))]
    for options in ([], ["--ignore", "walks"]):
        printed, _ = segment(save(tmp_path / "typeform.csv", rows), "--segments", 2, *options)
        assert [row[:-1] for row in printed] == rows
        assert [row[-1] for row in printed[1:]] == [printed[1][-1], printed[2][-1]] * 10 != [printed[1][-1]] * 20


@pytest.mark.parametrize(
    ("answers", "options", "suggestion", "choice"),
    [
        (["1,250", "2,500", "900"], [], "--decimal-mark comma  1,250 is 1.25", ["--decimal-mark", "point"]),
        (["1,250", "1"], ["--weight", "Q"], "--decimal-mark point", ["--decimal-mark", "comma"]),
        (["1,3", "2", "2,3"], [], "--commas ticks", ["--commas", "ticks"]),
        (["1", "2", "3", "99"], [], "--missing-codes blank", ["--missing-codes", "blank"]),
        (["1", "2", "3", "99"], [], "--missing-codes keep", ["--keep-codes", "q"]),
        (
            ["Hot", "=Mild", "Hot"],
            ["--type", "Q=scale"],
            "--scale-order 'Q=Hot|=Mild'",
            ["--scale-order", "Q==Mild|Hot"],
        ),
    ],
)
def test_an_ambiguous_column_names_its_option_unless_it_is_ignored(tmp_path, answers, options, suggestion, choice):
    path = save(tmp_path / "a.csv", [["By", "Q"], *([by, answer] for answer in answers for by in ("bus", "car"))])
    with pytest.raises(CommandError, match=f"(?s)a.csv: Q: .*{re.escape(suggestion)}"):
        segment(path, *options)
    assert len(segment(path, *options, *choice)[0]) == 2 * len(answers) + 1
    assert len(segment(path, "--ignore", "Q")[0]) == 2 * len(answers) + 1


def test_an_older_encoding_must_be_named(tmp_path):
    path = save(tmp_path / "a.csv", [["City", "By"], ["Hull", "bus"], ["Třeboň", "car"]], "cp1250")
    with pytest.raises(CommandError, match=r"(?s)line 3 is not UTF-8.*--encoding windows-1250 +Třeboň"):
        segment(path)
    assert segment(path, "--encoding", "windows-1250")[0][2][0] == "Třeboň"


def test_the_messages_list_what_was_left_out(tmp_path):
    rows = [["When", "Age", "Band", "Site"], ["", "-", "-", ""]]
    rows += [[f"0{n % 9 + 1}/05/2024", str(20 + n) if n else "18-29", "18-29", "Zoo"] for n in range(20)]
    printed, messages = segment(path := save(tmp_path / "a.csv", rows))
    assert [row[:-1] for row in printed[1:]] == rows[2:]
    for expected in (
        "Row 2 holds only dashes",
        "count as blank: “18-29” (1)",
        "do not differ: Band, Site",
        "as written",
    ):
        assert expected in messages
    with pytest.raises(CommandError, match="“Band” cannot be a number, as none of its answers is one: “18-29”"):
        segment(path, "--type", "Band=number")


def resavings(rows):
    """The same table as other programs and people would save it."""
    yield rows, {"delimiter": ";", "encoding": "utf-8-sig"}
    yield rows, {"delimiter": "\t", "encoding": "utf-16"}
    yield [[cell.upper() for cell in row] for row in rows], {}
    yield [[cell.lower() for cell in row] for row in rows], {}
    swapped = str.maketrans(".,", ",.")
    yield [[cell.translate(swapped) if re.fullmatch(r"\d+[.,]\d+", cell) else cell for cell in row] for row in rows], {}
    yield [["Visitor survey, second wave"], [], *rows[:9], [], [""] * len(rows[0]), *rows[9:], []], {}


@pytest.mark.parametrize("name", EXPORTS)
def test_a_real_export_reads_right_however_it_is_saved(test_data, tmp_path, name):
    path = test_data / "data/surveys/exports" / name
    encoding = "windows-1252" if name == "surveymonkey_starwars.csv" else "utf-8"
    survey = read_survey(path, options=ReadOptions(encoding=encoding))
    assert (len(survey.sheet), survey.questions) == EXPORTS[name]
    expected = [row[-1] for row in segment(path, "--segments", 4, "--encoding", encoding)[0]]
    for rows, options in resavings(read_rows(path, encoding=encoding)):
        resaved = save(tmp_path / "resaved.csv", rows, **options)
        assert [column.kind for column in read_survey(resaved).columns] == [column.kind for column in survey.columns]
        assert [row[-1] for row in segment(resaved, "--segments", 4)[0]] == expected


@pytest.mark.parametrize("name", ["real/fukui_2024_05.csv", "exports/limesurvey_heritage_visitors.xlsx"])
def test_real_visitors_do_not_fall_into_one_giant_segment(test_data, name):
    segments = [row[-1] for row in segment(test_data / "data/surveys" / name, "--segments", 8)[0][1:]]
    assert len(set(segments)) == 8
    assert segments.count("1") <= 0.3 * len(segments)

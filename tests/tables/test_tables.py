import contextlib
import gzip
import io
import random
import zipfile

import pytest
import xlsxwriter

from common.errors import AmbiguousInputError, InputError
from common.tables import read_rows, write_csv, write_xlsx
from common.tables.reading import MAX_COLUMNS
from common.tables.workbook import WorkbookReport

ROWS = [["name", "note"], ["Été", 'said "no"; left,\nthen came back'], ["ข้าวผัด", "👩‍💻"]]


def csv_text(rows):
    stream = io.StringIO(newline="")
    write_csv(stream, rows)
    return stream.getvalue()


def xlsx_bytes(rows):
    stream = io.BytesIO()
    write_xlsx(stream, rows)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content)
        return read_rows(tmp_path / name, **options)

    return read


def test_what_is_written_is_read_back(read):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read(csv_text(ROWS).encode(encoding)) == ROWS
    assert read(xlsx_bytes(ROWS), "table.xlsx") == ROWS
    assert read(gzip.compress(xlsx_bytes(ROWS)), "table.xlsx.gz") == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Crème brûlée à 5 €, s’il vous plaît", "cp1252"),
        ("São Paulo", "cp1252"),
        ("Café", "latin-1"),
        ("£5", "cp1252"),
        ("Plzeň", "cp1250"),
        ("Przyjechaliśmy z rodziną, żeby odpocząć nad jeziorem", "cp1250"),
        ("Přijeli jsme s dětmi, protože máme rádi přírodu", "cp1250"),
        ("Мы приехали на море с семьёй и остались довольны", "cp1251"),
        ("ฉันมาเที่ยวทะเลกับครอบครัวและพักที่โรงแรมใกล้ชายหาด", "cp874"),
        ("家族と温泉に行きました。とても満足です", "cp932"),
    ],
)
def test_an_older_encoding_is_previewed_and_read_only_when_named(read, text, encoding):
    content = f"a;b\n{text};1\n".encode(encoding)
    with pytest.raises(AmbiguousInputError, match=r"table\.csv: line 2 is not UTF-8") as raised:
        read(content)
    chosen = next(choice for choice in raised.value.choices if choice.preview.startswith(text[:20]))
    assert raised.value.option == "encoding"
    assert read(content, encoding=chosen.value) == read(content, encoding=encoding) == [["a", "b"], [text, "1"]]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_an_accent_far_down_a_file_is_reported_with_its_line(read, line_break):
    text = f"beach,hotel{line_break}" * 30_000 + "café,hôtel"
    assert read(text.encode())[-1] == ["café", "hôtel"]
    with pytest.raises(AmbiguousInputError, match="line 30,001 is not UTF-8"):
        read(text.encode("cp1252"))


@pytest.mark.parametrize("encoding", ["utf-16le", "utf-16be"])
@pytest.mark.parametrize("text", ["name,note\nbeach,1", "name,note\nÉté,ทะเล"])
def test_utf16_without_a_byte_order_mark_is_not_read_as_utf8(read, text, encoding):
    with pytest.raises(AmbiguousInputError) as raised:
        read(text.encode(encoding))
    assert {choice.value: choice.preview for choice in raised.value.choices}[encoding] == text.replace("\n", " ")
    assert read(text.encode(encoding), encoding=encoding) == [line.split(",") for line in text.split("\n")]


def test_a_byte_order_mark_overrides_the_named_encoding(read):
    assert read("Été,1".encode("utf-8-sig"), encoding="windows-1252") == [["Été", "1"]]
    with pytest.raises(InputError, match=r"line 2 is not UTF-8 text\. The file is damaged"):
        read("a,b\n".encode("utf-8-sig") + b"caf\xe9,1")


@pytest.mark.parametrize("name", ["klingon", "rot13", "unicode_escape", "utf\0"])
def test_an_unknown_encoding_is_rejected(read, name):
    with pytest.raises(InputError, match="Unknown encoding"):
        read(b"a,b", encoding=name)


def test_it_refuses_what_is_not_text(read):
    with pytest.raises(InputError, match="is not UTF-8 text"):
        read(random.Random(0).randbytes(2_000))


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_title_and_decimal_commas_do_not_hide_the_separator(read, separator):
    cell = '"1,5"' if separator == "," else "1,5"
    content = "Visits, by day\n\n" + f"a{separator}b\n" + f"{cell}{separator}{cell}\n" * 5
    assert read(content.encode())[2:4] == [["a", "b"], ["1,5", "1,5"]]


@pytest.mark.parametrize("text", ["Sue\u0308 So\u0308fu\u0308-Dac\u0327no\u0308se\u0301", "℃µ㎡№ ✅✅✅", "ÉÀÇ"])
def test_odd_looking_utf8_is_still_utf8(read, text):
    assert read(f"{text},1\n".encode() * 50) == [[text, "1"]] * 50


def test_a_formula_stays_text(read):
    rows = [["=1+1", "@SUM(A1)", "-2+3", "-2.5", 7]]
    assert csv_text(rows) == "'=1+1,'@SUM(A1),'-2+3,-2.5,7\r\n"
    assert read(xlsx_bytes(rows), "table.xlsx") == [["=1+1", "@SUM(A1)", "-2+3", "-2.5", "7"]]


def test_a_cover_sheet_is_skipped(read):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        book.add_worksheet().write_row(0, 0, ["Notes"])
        book.add_worksheet().write_row(0, 0, ["a", 2, 2.5, True])
    assert read(stream.getvalue(), "table.xlsx") == [["a", "2", "2.5", "TRUE"]]


def test_one_of_several_sheets_must_be_named(read):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        book.add_worksheet("2025").write_row(0, 0, ["a", "b"])
        book.add_worksheet("2026").write_row(0, 0, ["c", "d", "e"])
    for options in ({}, {"sheet": "2027"}):
        with pytest.raises(AmbiguousInputError) as raised:
            read(stream.getvalue(), "table.xlsx", **options)
        assert [choice.value for choice in raised.value.choices] == ["2025", "2026"]
    assert read(stream.getvalue(), "table.xlsx", sheet="2025") == [["a", "b"]]


def test_repeat_group_and_hidden_sheets_are_reported_and_can_be_named(read):
    stream, report = io.BytesIO(), WorkbookReport()
    with xlsxwriter.Workbook(stream) as book:
        book.add_worksheet("members").write_row(0, 0, ["Name", "_index", "_parent_index"])
        book.add_worksheet("Homes").write_row(0, 0, ["Town", "_index"])
        (lookup := book.add_worksheet("Lookup")).write_row(0, 0, ["x", "y"])
        lookup.hide()
    assert read(stream.getvalue(), "table.xlsx", report=report) == [["Town", "_index"]]
    assert report.notes == ["The sheet “Homes” was read. Sheets left out: “members”, “Lookup (hidden)”."]
    assert read(stream.getvalue(), "table.xlsx", sheet="lookup") == [["x", "y"]]
    with pytest.raises(InputError, match="not a workbook, so it has no sheet 'Homes'"):
        read(b"a,b", sheet="Homes")


def test_merged_cells_fill_their_rows_and_error_cells_are_reported(read):
    stream, report = io.BytesIO(), WorkbookReport()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:B4", "North")
        sheet.merge_range("C3:C4", "Car")
        sheet.write("C2", "Bus")
        sheet.write("C5", "Boat")
        sheet.write_formula("B5", "=1/0", None, "#DIV/0!")
    rows = read(stream.getvalue(), "table.xlsx", report=report)
    assert rows == [["", ""], ["North", "Bus"], ["North", "Car"], ["", ""], ["", "Boat"]]
    assert report.notes == ["Cells with a formula error, read as blank: 1. The first is #DIV/0! in row 5."]


def test_a_zipped_csv_file_is_not_called_a_damaged_workbook(read):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", "a,b")
    with pytest.raises(InputError, match="zip archive, not a workbook"):
        read(stream.getvalue(), "table.zip")


def test_an_unclosed_quotation_mark_does_not_merge_tsv_rows(read):
    assert read(b'a\tb\n"x\ty\nz"\t1\n2\t3\n')[1] == ["x\ty\nz", "1"]
    assert len(read(b'a\tb\n"Wow" they said\t1\n2\t3\n')) == 3
    with pytest.raises(InputError, match="line 3: a quotation mark"):
        read(b'a\tb\n1\t2\n3\t"Great\n4\t5\n')


def test_it_refuses_what_is_past_its_limits(read):
    assert len(read(b"," * (MAX_COLUMNS - 1))[0]) == MAX_COLUMNS
    with pytest.raises(InputError, match="5,000 columns"):
        read(b"a," * 10 * MAX_COLUMNS)
    with pytest.raises(InputError, match="unpacked, the workbook is larger"):
        read(xlsx_bytes([["a" * 1_000]] * 1_000), "table.xlsx", max_bytes=100_000)
    with pytest.raises(InputError, match="line 2: a quotation mark"):
        read(b'a,b\n"open,1\n2,3\n')
    with pytest.raises(InputError):
        read(b"a," + b"x" * 1_000_000)


def test_damaged_workbooks_are_read_or_clearly_refused(read):
    chance, whole, refused = random.Random(0), xlsx_bytes(ROWS), 200
    for _ in range(200):
        content = bytearray(whole)
        for _ in range(3):
            content[chance.randrange(len(content))] = chance.randrange(256)
        with contextlib.suppress(InputError):
            read(bytes(content), "table.xlsx")
            refused -= 1
    assert 0 < refused < 200

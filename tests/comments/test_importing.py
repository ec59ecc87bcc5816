"""Export formats, the questions that an ambiguous file raises, and the report of what was left out."""

import csv
import io
import json
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

import pytest
import xlsxwriter
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone

from comments.engine.readers import ReadOptions, read_comments
from comments.importing import import_file
from comments.moderation import erase
from common.errors import AmbiguousInputError
from common.models import Job
from tests.comments.test_files import saved
from tests.support.jobs import run_jobs

THAI_TABLE = "ข้อความ\nอร่อยมาก\n".encode("cp874")


def format_csv(rows):
    csv.writer(output := io.StringIO()).writerows(rows)
    return output.getvalue()


def format_lines(*items):
    return "\n".join(map(json.dumps, items))


def build_thread(video, text):
    top = {"id": video, "snippet": {"textOriginal": text}}
    reply = {"snippet": {"textOriginal": "Yes", "parentId": video}}
    return {"snippet": {"videoId": video, "topLevelComment": top}, "replies": {"comments": [reply]}}


def build_workbook():
    with xlsxwriter.Workbook(output := io.BytesIO()) as workbook:
        for name in ("Old", "New"):
            workbook.add_worksheet(name).write_column(0, 0, ["text", f"{name} comment"])
    return output.getvalue()


def test_takeout_segments_are_joined(tmp_path):
    cells = [
        '{"text":"@cook","mention":{"externalChannelId":"UC1"}},{"text":" ข้าว"},{"text":"\\n"},{"text":"\\"yum\\""}',
        '{"takeoutSegments":[{"text":"At "},{"text":"0:07","videoLink":{"startTimeSeconds":7}}]}',
        "{plain} words",
    ]
    rows = [["Comment ID", "Video ID", "Comment Text"], *([f"Ug{n}", "v", cell] for n, cell in enumerate(cells))]
    remarks = read_comments(saved(tmp_path, "comments.csv", format_csv(rows))).remarks
    assert [remark.text for remark in remarks] == ['@cook ข้าว\n"yum"', "At 0:07", "{plain} words"]
    assert (
        read_comments(saved(tmp_path, "a.csv", format_csv([["text"], [cells[1]], ["Hi"]]))).remarks[0].text == cells[1]
    )


def test_a_downloaders_lines_keep_their_thread_and_dates(tmp_path, post):
    lines = format_lines(
        {"cid": "Q1", "text": "Which lake?", "time": "vor 2 Jahren", "reply": False, "time_parsed": 1714521600.0},
        {"cid": "Q1.r", "text": "Bled", "time": "vor 1 Jahr", "reply": True},
    )
    report = import_file(post, saved(tmp_path, "comments.json", lines))
    reply = post.comments.get(text="Bled")
    assert (reply.parent.text, reply.parent.created_at) == ("Which lake?", datetime(2024, 5, 1, tzinfo=UTC))
    assert report.left_out == ["Dates such as “3 weeks ago”, replaced by the time of the import (1): comment 2."]


def test_nested_replies_and_moderation_flags_are_read(tmp_path, post):
    replies = [{"text": "Held", "approved": False, "replies": ["Deep"]}, {"text": "Junk", "isSpam": True}]
    import_file(post, saved(tmp_path, "a.json", json.dumps([{"text": "Top", "replies": replies}])))
    assert set(post.comments.values_list("text", "status", "parent__text")) == {
        ("Top", "approved", None),
        ("Held", "pending", "Top"),
        ("Deep", "approved", "Held"),
        ("Junk", "spam", "Top"),
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,parent,Video ID,text\na,,v1,One\nb,,v2,Two\nc,b,,Yes\n"),
        ("a.jsonl", format_lines({"id": "v1", "comments": ["One"]}, {"id": "v2", "comments": ["Two", "Yes"]})),
        (
            "a.json",
            json.dumps({"entries": [{"id": "v1", "comments": ["One"]}, {"id": "v2", "comments": ["Two", "Yes"]}]}),
        ),
        ("a.json", json.dumps({"items": [build_thread("v1", "One"), build_thread("v2", "Two")]})),
    ],
    ids=["table", "lines", "playlist", "api"],
)
def test_a_file_of_several_videos_needs_a_choice(tmp_path, post, capsys, name, content):
    path = saved(tmp_path, name, content)
    with pytest.raises(CommandError, match=r"(?s)comments of 2 videos.*--video v1 .*One.*--video v2"):
        call_command("import_comments", post.slug, path)
    assert not post.comments.exists()
    call_command("import_comments", post.slug, path, "--video", "v2")
    assert set(post.comments.values_list("text", flat=True)) == {"Two", "Yes"}
    assert json.loads(capsys.readouterr().out)["left_out"][0].startswith("Comments of other videos")
    import_file(post, path, ReadOptions(video="all"))
    assert post.comments.filter(text="One").exists()


@pytest.mark.parametrize(
    ("dates", "date_order", "expected"),
    [
        (["02/05/2024 9:30 PM", "25/05/2024"], None, "2024-05-02T21:30:00"),
        (["02.05.2024", "5.25.2024"], None, "2024-02-05T00:00:00"),
        (["02/05/2024"], "dmy", "2024-05-02T00:00:00"),
        (["05/05/2024"], None, "2024-05-05T00:00:00"),
        (["Wed May 01 2024 10:00:00 GMT+0700"], None, "2024-05-01T10:00:00+07:00"),
    ],
)
def test_the_date_order_comes_from_the_file_or_the_option(tmp_path, dates, date_order, expected):
    path = saved(tmp_path, "a.csv", format_csv([["date", "text"], *([date, "Hello"] for date in dates)]))
    assert read_comments(path, ReadOptions(date_order=date_order)).remarks[0].date.isoformat() == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "link,text\n" + "".join(f"https://youtube.com/watch?v={v * 11}&lc={n},x\n" for n, v in enumerate("aab")),
        ),
        ("a.csv", "title,text\nRice,x\nRice,y\nTea,z\n"),
        ("a.csv", "video id,video title,text\n#NAME?,Rice,x\n#NAME?,Tea,y\n"),
        ("a.json", json.dumps([{"pageUrl": "/rice/", "text": "x"}, {"pageUrl": "/tea/", "text": "y"}])),
        ("a.json", json.dumps({"v1": [{"text": "x"}], "v2": ["y"]})),
    ],
    ids=["links", "titles", "formula errors", "pages", "keys"],
)
def test_several_videos_are_recognised_without_an_id_column(tmp_path, name, content):
    with pytest.raises(AmbiguousInputError, match="comments of 2 videos"):
        read_comments(saved(tmp_path, name, content))


def test_a_comments_own_title_or_its_writers_site_is_not_a_video(tmp_path):
    path = saved(tmp_path, "a.csv", "title,url,text\nGood,https://a.example,x\nBad,https://b.example,y\n")
    assert len(read_comments(path).remarks) == 2


def test_takeout_texts_are_joined_under_a_renamed_heading(tmp_path):
    path = saved(tmp_path, "a.csv", format_csv([["Preis", "text"], ["0", '{"text":"Sehr "},{"text":"gut"}']]))
    assert read_comments(path).remarks[0].text == "Sehr gut"


@pytest.mark.parametrize(
    "content",
    [
        "Date,Time,Comment\n2024-05-01,3:30 AM,x\n",
        "comment_date,comment_date_gmt,comment_content,comment_parent\n2024-05-01 10:30,2024-05-01 03:30,x,0\n",
    ],
    ids=["two columns", "wordpress"],
)
def test_the_time_comes_from_a_second_column(tmp_path, content):
    (remark,) = read_comments(saved(tmp_path, "a.csv", content)).remarks
    assert (remark.date.isoformat(), remark.parent) == ("2024-05-01T03:30:00", "")


def test_the_report_lists_what_was_left_out(tmp_path, post):
    import_file(post, saved(tmp_path, "a.csv", "id,text\na,Earlier wording\nb,Deleted here\n"))
    erase(post.comments.filter(key="b"))
    rows = [
        ["Exported on Monday"],
        ["id", "parent", "author", "author url", "text", "Comments", "Likes"],
        ["a", "", "", "", "New wording"],
        ["b", "", "", "", "Deleted here"],
        ["c", "", "Silent", "", "", "3"],
        ["d", "gone", "x" * 200, "ftp://a.example", "Stored", "", "7"],
    ]
    report = import_file(post, saved(tmp_path, "a.csv", format_csv(rows)))
    assert (report.added, report.already_there) == (1, 2)
    assert report.left_out == [
        "Entries with no text (1): row 5.",
        "Rows above the headings (1): row 1.",
        "Columns or fields that are not imported (2): Comments, Likes.",
        "Links to a missing comment, so that the reply stands alone (1): row 6.",
        "Different texts for comments that are already here (1): row 3.",
        "Comments that were deleted, here or in the file (1): row 4.",
        "The ends of overlong names (1): row 6.",
        "Writers' links that are not web addresses, or are too long (1): row 6.",
    ]


@pytest.mark.parametrize(
    ("name", "content", "option", "value", "expected"),
    [
        ("a.csv", THAI_TABLE, "encoding", "windows-874", "อร่อยมาก"),
        ("a.json", '[{"text": "Plzeň"}]'.encode("cp1250"), "encoding", "windows-1250", "Plzeň"),
        ("a.xlsx", build_workbook(), "sheet", "New", "New comment"),
        ("a.csv", b"date,text\n02/05/2024,Hello\n", "date_order", "dmy", "Hello"),
    ],
    ids=["csv", "json", "xlsx", "date"],
)
def test_the_api_and_the_command_name_the_option_and_take_it(
    api_for, post, make_post, author, tmp_path, name, content, option, value, expected
):
    def upload(**fields):
        body = {"file": SimpleUploadedFile(name, content)} | fields
        return api_for(author).post(f"/api/v1/posts/{post.pk}/comments/import/", body, format="multipart").json()

    question = upload()
    assert question["option"] == option and value in [choice["value"] for choice in question["choices"]]
    assert bool(upload(**{option: value})["left_out"]) == (option == "sheet")
    (tmp_path / name).write_bytes(content)
    call_command(
        "import_comments", (other := make_post()).slug, tmp_path / name, f"--{option.replace('_', '-')}", value
    )
    assert post.comments.get().text == other.comments.get().text == expected


def test_an_unknown_video_is_rejected_with_the_choices(tmp_path):
    with pytest.raises(AmbiguousInputError, match="no comments of the video “v9”") as error:
        read_comments(saved(tmp_path, "a.csv", "video id,text\nv1,One\n"), ReadOptions(video="v9"))
    assert [choice.value for choice in error.value.choices] == ["v1", "all"]


@pytest.mark.parametrize("ending", ["import", "cancel", "expiry"])
def test_a_kept_upload_is_private_survives_a_wrong_answer_and_is_deleted(client_for, post, author, editor, ending):
    client, url = client_for(author), f"/studio/posts/{post.pk}/comments/import/"
    question_url = client.post(url, {"file": SimpleUploadedFile("a.csv", THAI_TABLE)}).url
    form = dict(parse_qsl(urlsplit(question_url).query))
    assert "ข้อความ" not in client_for(editor).get(question_url, follow=True).text
    html = client.post(url, form | {"encoding": "windows-1252"}, follow=True).text
    assert "no column is headed" in html and 'value="windows-874"' in html
    if ending == "expiry":
        Job.objects.filter(name="storage.delete_file").update(run_at=timezone.now())
        run_jobs("storage.delete_file")
    else:
        client.post(url, form | {"encoding": "windows-874", ending: "yes"})
    assert (post.comments.count(), default_storage.listdir("comment-uploads")[1]) == (int(ending == "import"), [])

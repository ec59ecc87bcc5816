import gzip
import json
import random
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from comments.engine import readers
from comments.importing import import_file
from comments.models import ThreadProfile
from common.errors import InputError
from common.models import Job
from ontology_admin.models import Concept
from tests.comments.samples import COOKING, chatter

DAY = datetime(2024, 5, 1, tzinfo=UTC)
YT_DLP = {
    "id": "video",
    "title": "A video",
    "comments": [
        {"id": "a", "parent": "root", "text": "Rice & <beans>", "author": "@one", "timestamp": 1714521600},
        {"id": "a.b", "parent": "a", "text": "ข้าว\nตรง 0:07", "author": "@two", "timestamp": None},
    ],
}
FIRST = {"textDisplay": "Rice &amp; &lt;beans&gt;", "authorDisplayName": "@one", "publishedAt": "2024-05-01T00:00:00Z"}
REPLY = {"textDisplay": 'ข้าว<br>ตรง <a href="#">0:07</a>', "authorDisplayName": "@two", "parentId": "a"}
THREAD = {
    "id": "a",
    "snippet": {"topLevelComment": {"id": "a", "snippet": FIRST}},
    "replies": {"comments": [{"id": "a.b", "snippet": REPLY}]},
}
CSV = 'id,parent,author,date,text\na,,@one,2024-05-01T00:00Z,Rice & <beans>\na.b,a,@two,,"ข้าว\nตรง 0:07"\n'
FILES = {
    "video.info.json": json.dumps(YT_DLP),
    "page.json": json.dumps({"kind": "youtube#commentThreadListResponse", "items": [THREAD]}),
    "pages.json": json.dumps([{"items": [THREAD]}, {"items": []}]),
    "lines.jsonl": "\n".join(map(json.dumps, YT_DLP["comments"])),
    "lines.json": "\n".join(map(json.dumps, YT_DLP["comments"])),
    "playlist.json": json.dumps(
        {"id": "list", "entries": [YT_DLP, {"id": "b", "title": "None yet", "comments": None}]}
    ),
    "plain.csv": CSV,
    "saved.csv": "\ufeffComments;;;;\n\n"
    + CSV.replace(",", ";").replace("id;parent", "Comment ID;Parent ID")
    + ";;;;\n",
}


def saved(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return tmp_path / name


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_thread(tmp_path, name):
    found = readers.read_comments(saved(tmp_path, name, FILES[name])).remarks
    assert [(one.key, one.parent, one.author, one.date, one.text) for one in found] == [
        ("a", "", "@one", DAY, "Rice & <beans>"),
        ("a.b", "a", "@two", None, "ข้าว\nตรง 0:07"),
    ]


def test_youtubes_held_and_rejected_comments_stay_hidden(tmp_path):
    items = [{"snippet": {"textOriginal": "x", "moderationStatus": status}} for status in ("heldForReview", "rejected")]
    found = readers.read_comments(saved(tmp_path, "a.json", json.dumps({"items": items}))).remarks
    assert [one.status for one in found] == ["pending", "spam"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"id": "video", "comments": null}', "--write-comments"),
        ("a.json", '{\n"comments": [', "a.json, line 2"),
        ("a.json", "[" * 100_000, "not JSON"),
        ("a.csv", "who,when\nx,y\n", "no column is headed"),
        ("a.csv", "date,text\n2024-01-01,Fine\n01/02/2024,Unsure\n", "row 3: the date"),
        ("a.csv", "author,text\nOne,Fine\nTwo,Fine\nThree,Well, well\n", "row 4: there are more cells"),
        ("a.csv", "date,text\n25/02/2024,One\n02/25/2024,Two\n", "row 2.*day first, but row 3"),
        ("a.csv", "date,text\n31/02/2024,One\n", "row 2: “31/02/2024” is not a date"),
        ("a.csv", "date,text\nMay 2024,One\n", "row 2: the date “May 2024” has no day"),
        ("a.csv", "date,text\n2024-05-01 10:00 XYZT,One\n", "XYZT"),
        ("a.csv", "text,Text\nOne,Two\n", "two columns are headed"),
        ("a.csv", 'Comment Text\n"{""text"":""cut"\n', "row 2: the text is in Google Takeout"),
        ("a.csv", "status,text\nmaybe,Hello\n", "the status “maybe”"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        readers.read_comments(saved(tmp_path, name, text))


def test_the_number_of_comments_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "MAX_COMMENTS", 5)
    assert len(readers.read_comments(saved(tmp_path, "a.csv", "text\n" + "Hello\n" * 5)).remarks) == 5
    with pytest.raises(InputError, match="limit of 5"):
        readers.read_comments(saved(tmp_path, "a.csv", "text\n" + "Hello\n" * 500))


def test_damaged_files_are_read_or_refused_but_never_crash(tmp_path):
    chance, read = random.Random(0), 0
    for _ in range(400):
        name, text = chance.choice(list(FILES.items()))
        start = chance.randrange(len(text))
        damage = chance.choice(["", "null", "[]", '"', ",", "\n", "\\u0000", "9" * 30, '":{"a":1},"b'])
        with suppress(InputError):
            read += bool(
                readers.read_comments(
                    saved(tmp_path, name, text[:start] + damage + text[start + chance.randrange(9) :])
                )
            )
    assert 0 < read < 400


def test_two_files_that_number_their_rows_from_one_both_come_in(tmp_path, post):
    for word in ("Rice", "Beans", "Rice"):
        import_file(post, saved(tmp_path, "a.csv", f"id,parent,text\n1,,{word}\n2,1,More {word}\n"))
    assert post.comments.count() == 4
    assert post.comments.get(text="More Beans").parent.text == "Beans"


def test_the_page_and_the_command_import_once(client_for, post, author, tmp_path, capsys):
    file = SimpleUploadedFile("video.info.json.gz", gzip.compress(FILES["video.info.json"].encode()))
    answer = client_for(author).post(f"/studio/posts/{post.pk}/comments/import/", {"file": file}, follow=True)
    assert "Comments added: 2." in answer.text
    call_command("import_comments", post.slug, saved(tmp_path, "plain.csv", CSV))
    assert json.loads(capsys.readouterr().out) == {"added": 0, "already_there": 2, "left_out": []}


def test_mine_comments_prints_a_line_for_each_and_stores_nothing(make_post, say, tmp_path, capsys):
    say("Some galangal", post=make_post(tags=["galangal"]))
    mixed = [*chatter(COOKING), *({"text": f"durian {n}", "status": "spam"} for n in range(50))]
    lines = [{"id": "a", "comments": mixed}, {"id": 2}]
    jobs = Job.objects.count()
    call_command("mine_comments", saved(tmp_path, "a.jsonl", "\n".join(map(json.dumps, lines))), "--limit", "6")
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    uris = {tag["label"]: tag["uri"] for tag in first["tags"]}
    assert uris == dict.fromkeys(COOKING) | {"galangal": Concept.objects.get().uri}
    assert second == {"id": 2, "tags": []}
    assert (Job.objects.count(), ThreadProfile.objects.count()) == (jobs, 0)


@pytest.mark.parametrize("line", ['{"comments": []}', '{"id": "b", "comments": [{"body": "x"}]}', "{"])
def test_mine_comments_names_a_bad_line_and_prints_nothing(db, tmp_path, capsys, line):
    with pytest.raises(CommandError, match=r"a\.jsonl, line 2"):
        call_command("mine_comments", saved(tmp_path, "a.jsonl", '{"id": "a", "comments": ["rice"]}\n' + line))
    assert not capsys.readouterr().out

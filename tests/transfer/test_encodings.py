import gzip
import json

import pytest
from django.core.management import CommandError

from blogsite.transfer.importing import import_posts
from common.errors import InputError
from posts.models import Post
from tests.transfer.samples import build_page, comment, entries, get_notes, ghost, item, meta, tree, wxr
from tests.transfer.test_importing import command

pytestmark = pytest.mark.django_db
CZECH = "Příliš žluťoučký kůň úpěl ďábelské ódy"


def write_source(directory, name, encoding):
    """One post whose text is CZECH."""
    contents = {
        "a.md": lambda: build_page("Rice", text=CZECH),
        "a.jsonl": lambda: "\n" + json.dumps({"id": 1, "text": CZECH}, ensure_ascii=False),
        "a.xml": lambda: wxr(directory, item(content=CZECH)).read_text(),
        "a.json": lambda: ghost(directory, {"html": "TEXT"}).read_text().replace("TEXT", CZECH),
    }
    (directory / name).write_bytes(contents[name]().encode(encoding))
    return directory / name


@pytest.mark.parametrize(("name", "line"), [("a.md", 5), ("a.jsonl", 2), ("a.xml", 4), ("a.json", 1)])
def test_the_command_asks_for_an_encoding_and_takes_it(tmp_path, name, line):
    path = write_source(tmp_path, name, "cp1250")
    with pytest.raises(CommandError, match=rf"(?s){name}.*line {line}\b.*--encoding windows-1250 [^\n]*žluťoučký"):
        command(path)
    assert not Post.objects.exists()
    command(path, "--encoding", "cp1250")
    assert Post.objects.get().text == CZECH


@pytest.mark.parametrize("name", ["a.md", "a.jsonl", "a.xml", "a.json"])
def test_utf16_with_a_byte_order_mark_needs_no_option(tmp_path, name):
    assert entries(write_source(tmp_path, name, "utf-16"))[0].text == CZECH


def test_an_xml_declaration_names_the_encoding(tmp_path):
    path = write_source(tmp_path, "a.xml", "cp1250")
    path.write_bytes(path.read_bytes().replace(b"UTF-8", b"windows-1250"))
    assert entries(path)[0].text == CZECH


@pytest.mark.parametrize(("encoding", "expected"), [("windows-1252", "café"), ("utf-8-replace", "caf\ufffd")])
def test_an_encoding_does_not_garble_the_files_that_are_utf8(tmp_path, encoding, expected):
    import_posts(tree(tmp_path, {"a.md": CZECH, "b.md": b"caf\xe9"}), encoding=encoding)
    assert [post.text for post in Post.objects.order_by("pk")] == [CZECH, expected]


def test_an_invalid_byte_in_a_wordpress_export_costs_only_itself(tmp_path):
    path = wxr(tmp_path, item(1), item(2, "Bistro", "A cr~me br~l~e"), item(3, inner=comment(1, "Nice", date_gmt="x")))
    path.write_bytes(path.read_bytes().replace(b"~", b"\xe8", 1).replace(b"~", b"\xed\xa0", 1))
    notes = get_notes(import_posts(path))
    assert [post.text[:9] for post in Post.objects.public().order_by("pk")] == [
        "Boil it.",
        "A cr\ufffdme b",
        "Boil it.",
    ]
    assert notes["It has damaged characters, which are shown as \ufffd"] == ["blog.xml, line 5 (Bistro)"]
    assert Post.objects.get(slug="post-3").comment_count == 1


def test_a_field_or_a_pasted_picture_of_over_10_mb_is_no_damage(tmp_path, monkeypatch):
    large = "x" * 10_500_000
    path = tmp_path / "blog.xml.gz"
    pasted = f'Boil it.<img src="data:image/png;base64,{large}">'
    path.write_bytes(gzip.compress(wxr(tmp_path, item(content=pasted, inner=meta("_cache", large))).read_bytes(), 1))
    import_posts(path)
    assert Post.objects.get().text == "Boil it."
    monkeypatch.setattr("blogsite.transfer.engine.wxr.MAX_ITEM_BYTES", 2**20)
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        entries(path)


def test_an_invalid_markdown_file_is_a_draft_and_stops_no_other(tmp_path):
    files = {
        "content/a/good.md": build_page("Good", text='[Next]({{< ref "broken.md" >}})'),
        "content/a/broken.md": build_page("[", text="Words"),
        "content/b/_index.md": "---\ncascade: [\n---\n",
        "content/b/below.md": build_page("Below"),
    }
    notes = get_notes(import_posts(tree(tmp_path, files)))
    assert dict(Post.objects.values_list("title", "status")) == {
        "Good": "published",
        "Below": "draft",
        "broken": "draft",
    }
    assert Post.objects.get(title="broken").text == files["content/a/broken.md"]
    (place,) = notes["The file is invalid, so it is a draft that holds the whole file as its text"]
    assert place.startswith("a/broken.md (broken): the YAML settings are damaged")


@pytest.mark.parametrize("actual_encoding", ["utf-8", "cp1250"])
def test_valid_utf8_overrides_an_outdated_xml_declaration(tmp_path, actual_encoding):
    path = wxr(tmp_path, item(title="Brno a Plzeň"))
    path.write_bytes(path.read_text().replace("UTF-8", "windows-1250").encode(actual_encoding))
    assert entries(path)[0].title == "Brno a Plzeň"

"""Whatever the bytes, a reader gives posts or one clear refusal."""

import io
import json
import random
import shutil
import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from blogsite.transfer.engine.archives import unpacked
from common.errors import InputError
from tests.transfer import samples
from tests.transfer.samples import entries

HTML = '<p>A <a href="http://[x">b</a></p>[caption]<img src="a.png">c[/caption][gallery]'
HTML += '<object><embed src="x"></object><ul class="gallery"><li>d</ul>'
ODD = [
    None,
    True,
    -1,
    1e300,
    10**30,
    "",
    "\0",
    "9" * 13,
    "2020-13-45",
    "2020-01-01T00:00+99:00",
    [],
    [[]],
    [None],
    {},
    {"a": {}},
]
POST = {
    "id": "a",
    "title": "T",
    "text": "x",
    "date": "2020-01-02",
    "tags": ["a", {"label": "b"}],
    "author": {"name": "C"},
}
POST |= {"comments": [{"text": "t", "date": "2020-01-02", "author": "R"}], "status": "draft", "old_paths": ["/a"]}
GHOST = {"html": None, "lexical": {"root": {"children": [{"type": "image", "src": "a"}, {"text": "b", "format": 1}]}}}
GHOST |= {
    "tags": [{"name": "a"}],
    "authors": [{"name": "C"}],
    "published_at": 1,
    "visibility": "public",
    "status": "draft",
}
FRONT = POST | {
    "aliases": ["a"],
    "cover": {"image": "a"},
    "build": {"render": "x"},
    "categories": "a b",
    "url": "/a",
    "type": "a",
}


def spoil(value, chance):
    if not isinstance(value, dict | list) or not value or chance.random() < 0.1:
        return chance.choice(ODD)
    copy = value.copy()
    key = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    copy[key] = spoil(copy[key], chance)
    return copy


def test_values_of_the_wrong_shape_are_read_or_refused(tmp_path):
    chance, refused = random.Random(1), 0
    for _ in range(300):
        for path in (
            samples.jsonl(tmp_path, spoil(POST, chance)),
            samples.ghost(tmp_path, *[post for post in [spoil(GHOST, chance)] if isinstance(post, dict)]),
            samples.tree(tmp_path / "site", {"a.md": f"---\n{json.dumps(spoil(FRONT, chance))}\n---\n"}),
        ):
            try:
                entries(path)
            except InputError:
                refused += 1
    assert 100 < refused < 800


def zipped(folder, files):
    with zipfile.ZipFile(folder / "site.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return folder / "site.zip"


@pytest.mark.parametrize(
    "write",
    [
        lambda folder: samples.wxr(
            folder, samples.category("a", "A"), samples.item(content=HTML, inner=samples.comment(1, HTML))
        ),
        lambda folder: samples.ghost(folder, {"html": HTML}),
        lambda folder: samples.jsonl(folder, POST),
        lambda folder: (
            samples.tree(folder, {"a.md": "+++\ndate = 2020-01-02\n+++\n{{< gist a b >}}{% link a.md %}`a`"}) / "a.md"
        ),
        lambda folder: zipped(folder, {"posts/a.md": "Text"}),
    ],
    ids=["wordpress", "ghost", "jsonl", "markdown", "zip"],
)
def test_damaged_bytes_are_read_or_refused(tmp_path, write):
    chance, path = random.Random(2), write(tmp_path)
    whole, read = path.read_bytes(), 0
    for _ in range(300):
        start = chance.randrange(len(whole))
        path.write_bytes(
            whole[:start]
            + chance.choice([b"", b"<", b'"', b"9", chance.randbytes(2)])
            + whole[start + chance.randrange(4) :]
        )
        with suppress(InputError), unpacked(path) as source:
            read += len(entries(source))
    assert 0 < read < 300


def test_an_archive_cannot_write_outside_its_folder(tmp_path):
    with pytest.raises(InputError, match="points outside"), unpacked(zipped(tmp_path, {"../a.md": "Text"})):
        pass


def test_links_in_an_archive_are_left_out(tmp_path):
    link, file = tarfile.TarInfo("link.md"), tarfile.TarInfo("a.md")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "secret")
    with tarfile.open(tmp_path / "site.tar.gz", "w:gz") as archive:
        archive.addfile(link)
        archive.addfile(file, io.BytesIO())
    with unpacked(tmp_path / "site.tar.gz") as folder:
        assert [path.name for path in folder.iterdir()] == ["a.md"]


def test_a_tar_archive_with_a_wrong_checksum_is_refused(tmp_path):
    path = Path(shutil.make_archive(tmp_path / "site", "gztar", samples.tree(tmp_path / "site", {"a.md": "Text"})))
    content = path.read_bytes()
    path.write_bytes(content[:-8] + bytes(4) + content[-4:])
    with pytest.raises(InputError, match="CRC check failed"), unpacked(path):
        pass


def test_utf8_names_in_a_zip_need_no_flag(tmp_path):
    path = zipped(tmp_path, {"cafXX.md": "Text"})
    path.write_bytes(path.read_bytes().replace(b"XX.md", "é.md".encode()))
    with unpacked(path) as directory:
        assert [file.name for file in directory.iterdir()] == ["café.md"]


def test_an_archive_may_grow_only_so_much(tmp_path):
    with unpacked(zipped(tmp_path, {"a.bin": bytes(63 * 2**20)})) as folder:
        assert (folder / "a.bin").stat().st_size == 63 * 2**20
    with (
        pytest.raises(InputError, match="200 times its size"),
        unpacked(zipped(tmp_path, {"a.bin": bytes(70 * 2**20)})),
    ):
        pass

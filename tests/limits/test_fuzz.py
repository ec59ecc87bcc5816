"""Readers, and wrappings of them, that no area's own fuzz reaches."""

import gzip
import io
import random
import tarfile

import pytest

from blogsite.transfer.engine.archives import unpacked
from comments.engine.readers import read_comments
from common.errors import InputError
from ontology_admin.engine.reading import read_vocabulary
from surveys.engine.reading.survey import read_survey
from tests.ontology_admin.files import FOOD
from tests.transfer import samples

SHEET = b"name,text\nOne,Hello\nTwo,Again\n"


def tar(packing):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode=f"w:{packing}") as archive:
        (member := tarfile.TarInfo("posts/a.md")).size = 4
        archive.addfile(member, io.BytesIO(b"Text"))
    return stream.getvalue()


def read_blog(path):
    with unpacked(path) as source:
        return samples.entries(source)


def packed(content):
    return gzip.compress(content, mtime=0)


FILES = {
    "a.tar.gz": (read_blog, packed(tar(""))),
    "a.tar.bz2": (read_blog, tar("bz2")),
    "a.tar.xz": (read_blog, tar("xz")),
    "a.jsonl.gz": (read_blog, packed(b'{"id": 1, "title": "Rice"}')),
    "a.json.gz": (read_blog, packed(b'{"posts": [{"id": "1", "title": "Rice", "slug": "a", "html": "<p>A</p>"}]}')),
    "a.md": (read_blog, b"---\ntitle: &t Rice\ntags: [a, *t]\ndate: !!timestamp 2020-01-02\nn: !!int 1\n---\nText"),
    "a.ttl.gz": (read_vocabulary, packed(FOOD.encode())),
    "comments.csv.gz": (read_comments, packed(SHEET)),
    "survey.csv.gz": (read_survey, packed(SHEET)),
}


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, name):
    (read, whole), dice, path, refusals = FILES[name], random.Random(3), tmp_path / name, []
    path.write_bytes(whole)
    assert read(path)
    for _ in range(200):
        start = dice.randrange(len(whole))
        filling = dice.choice([b"", b"x", b"\0", dice.randbytes(2)])
        path.write_bytes(whole[:start] + filling + whole[start + dice.choice([0, 1, 2, len(whole)]) :])
        try:
            read(path)
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert not [message for message in refusals if name not in message]

"""The limits of each kind of file. Those that would take gigabytes are lowered."""

import gzip

import pytest

from blogsite.transfer.engine.archives import unpacked
from blogsite.transfer.importing import import_posts
from comments.engine.readers import read_comments
from common.errors import InputError
from common.tables import read_rows
from ontology_admin.engine.reading import read_vocabulary
from ontology_admin.engine.sparql import Limits, Sandbox
from ontology_admin.models import Concept
from posts.models import Post
from posts.video.engine.probe import probe
from surveys.engine.reading.survey import read_survey
from tests.ontology_admin.files import PREFIXES, write
from tests.transfer import samples
from tests.transfer.test_damaged_files import zipped
from tests.video import clips

MEGABYTE = 2**20


def assert_limit(read, limit, message, far=10):
    read(limit)
    for size in (limit + 1, far * limit):
        with pytest.raises(InputError, match=message):
            read(size)


def packed(path, start, filler, size):
    """A small gzip file that unpacks to `size` bytes."""
    megabytes, rest = divmod(size - len(start), MEGABYTE)
    block = filler * (MEGABYTE // len(filler))
    path.write_bytes(gzip.compress(start + block[:rest]) + gzip.compress(block) * megabytes)
    return path


@pytest.mark.parametrize(
    ("read", "name", "start", "megabytes"),
    [
        (read_comments, "a.json.gz", b'{"comments": [{"text": "Hello"}]}', 100),
        (samples.entries, "a.jsonl.gz", b'{"id": 1, "title": "Rice"}', 64),
    ],
    ids=["comments", "posts"],
)
def test_a_file_is_limited_by_its_unpacked_size(tmp_path, read, name, start, megabytes):
    limit = megabytes * MEGABYTE
    assert_limit(lambda size: read(packed(tmp_path / name, start, b" ", size)), limit, f"limit of {megabytes} MB", 50)


@pytest.mark.parametrize(("read", "megabytes"), [(read_vocabulary, 100), (read_comments, 100), (read_survey, 512)])
def test_a_sheet_that_unpacks_to_gigabytes_is_refused(tmp_path, read, megabytes):
    with pytest.raises(InputError, match=f"limit of {megabytes} MB"):
        read(packed(tmp_path / "a.csv.gz", b"name,text\n", b"a,b\n", 8000 * MEGABYTE))


@pytest.mark.parametrize("read", [read_vocabulary, read_comments])
def test_millions_of_tiny_rows_are_refused_before_they_fill_the_memory(tmp_path, read):
    with pytest.raises(InputError, match="1,048,576 rows"):
        read(packed(tmp_path / "a.csv.gz", b"name,text\n", b"a,b\n", 16 * MEGABYTE))


@pytest.mark.parametrize(("name", "limit"), [("MAX_HELD_ROWS", 100), ("MAX_HELD_CELLS", 200)])
def test_a_sheet_that_is_read_whole_is_limited(tmp_path, monkeypatch, name, limit):
    monkeypatch.setattr(f"common.tables.reading.{name}", limit)
    assert_limit(lambda size: read_rows(write(tmp_path, "a.csv", "a,b\n" * size)), 100, f" {limit} ")


def test_the_cells_of_a_survey_are_limited(tmp_path, monkeypatch):
    monkeypatch.setattr("surveys.engine.reading.sheet.MAX_CELLS", 200)
    assert_limit(lambda size: read_survey(write(tmp_path, "a.csv", "Age,Pet\n" + "30,cat\n" * size)), 100, "is 100 ")


def test_a_markdown_file_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr("blogsite.transfer.engine.front_matter.MAX_FILE_BYTES", 2**16)
    assert_limit(lambda size: samples.entries(samples.tree(tmp_path, {"a.md": "x" * size})), 2**16, "the limit")


def test_the_files_of_an_archive_are_limited(tmp_path, monkeypatch):
    def unpack(size):
        with unpacked(zipped(tmp_path, {f"{n}.md": "Text" for n in range(size)})) as folder:
            assert len(list(folder.iterdir())) == size

    monkeypatch.setattr("blogsite.transfer.engine.archives.MAX_FILES", 50)
    assert_limit(unpack, 50, "more than 50 files")


def yaml_lists(folder, depth):
    return samples.tree(folder, {"a.md": f"---\na: {'[' * (depth - 1)}{']' * (depth - 1)}\n---\nText"})


def categories(folder, depth):
    chain = [samples.category(f"c{n}", f"C{n}", f"c{n - 1}" if n else "") for n in range(depth)]
    return samples.wxr(folder, *chain, samples.item(inner=samples.filed(f"c{depth - 1}")))


def parents(folder, depth):
    tag = '{"label": "a", "parent": ' * depth + '{"label": "top"}' + "}" * depth
    return write(folder, "a.jsonl", f'{{"id": 1, "title": "Rice", "tags": [{tag}]}}')


@pytest.mark.parametrize(("make", "limit"), [(yaml_lists, 32), (categories, 50), (parents, 50)])
def test_nesting_in_a_blog_is_limited(tmp_path, make, limit):
    assert_limit(lambda depth: samples.entries(make(tmp_path, depth)), limit, f" {limit} ")


@pytest.mark.parametrize("shape", ["[{}]", "{{!!merge <<: [{}]}}"], ids=["lists", "merges"])
def test_yaml_aliases_cannot_multiply(tmp_path, shape):
    levels = "".join(f"a{n}: &a{n} {shape.format(', '.join([f'*a{n - 1}'] * 10))}\n" for n in range(1, 12))
    with pytest.raises(InputError, match=r"a\.md: "):
        samples.entries(samples.tree(tmp_path, {"a.md": f"---\na0: &a0 {{x: y}}\n{levels}tags: *a11\n---\nText"}))


@pytest.mark.parametrize(("field", "limit"), [("id", 300), ("text", 1_000_000)])
def test_an_imported_post_is_limited(db, tmp_path, field, limit):
    def read(size):
        import_posts(samples.jsonl(tmp_path, {"id": size, "title": "Rice", field: "x" * size}))

    assert_limit(read, limit, f"{limit:,}|{limit}")
    assert Post.objects.count() == 1


@pytest.mark.parametrize(("times", "is_kept"), [(1, True), (100, False)])
def test_an_imported_summary_is_cut_and_a_tag_left_out(db, tmp_path, times, is_kept):
    summary, tag = "s" * 2000 * times, "t" * 300 * times
    report = import_posts(samples.jsonl(tmp_path, {"id": 1, "date": "2020-05-01", "summary": summary, "tags": [tag]}))
    post = Post.objects.get()
    assert len(post.summary) == 2000 and summary in post.summary + post.text
    assert (post.assignments.count(), len(report.notes)) == ((1, 0) if is_kept else (0, 2))


def test_the_ancestors_of_a_concept_are_limited(load):
    def read(size):
        tops = [f":top{n}" for n in range(size)]
        typed = "".join(f"{top} a skos:Concept ." for top in tops)
        load(f"{PREFIXES}{typed} :low a skos:Concept ; skos:broader {', '.join(tops)} .", dry_run=True)

    assert_limit(read, 1000, "1000 ancestors", far=4)


@pytest.mark.parametrize("times", [1, 100])
def test_an_imported_name_and_definition_are_shortened_and_reported(load, times):
    texts = f'skos:prefLabel "{"n" * 300 * times}"@en ; skos:definition "{"d" * 20_000 * times}"@en'
    report = load(f"{PREFIXES} :a a skos:Concept ; {texts} .").report
    assert len(Concept.objects.get().name) == 300
    assert len(report["skipped"]) == (2 if times > 1 else 0)


def test_a_uri_is_limited(load):
    assert_limit(lambda size: load(f"{PREFIXES} <{'urn:x:'.ljust(size, 'u')}> a skos:Concept ."), 500, "500")


def test_the_size_of_a_sparql_result_is_limited():
    data = "".join(f'<urn:x:{n}> <urn:x:text> "{"x" * (MEGABYTE - 100)}" .\n' for n in range(20)).encode()
    sandbox = Sandbox(Limits(seconds=120))
    try:
        query = "SELECT ?c {{ ?a ?b ?c . ?d ?e ?f }} LIMIT {}"
        assert_limit(lambda rows: sandbox.query(query.format(rows), 1, lambda: data), 32, "limit of 32 MB")
    finally:
        sandbox.close()


@pytest.mark.parametrize("size", ["8192x4608", "12288x6144"])
def test_a_videos_picture_is_limited(tmp_path, size):
    path = tmp_path / "a.mp4"
    clips.ffmpeg("-f", "lavfi", "-i", f"color=blue:s={size}:r=1:d=1", *clips.H264, "-threads", 1, path)
    if size == "8192x4608":
        assert probe(path).width == 8192
    else:
        with pytest.raises(InputError, match="limit of 8K"):
            probe(path)

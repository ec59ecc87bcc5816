import io
import json
import random
import signal
import threading
import zipfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction

from blogsite.backup import making, restoring, tables
from blogsite.backup.archive import open_backup
from blogsite.backup.making import make_backup
from blogsite.backup.restoring import restore_backup
from blogsite.transfer.importing import import_posts
from common.errors import InputError
from common.output import DRAFT_PREFIX, replacing
from posts.models import Post
from posts.uploads.storing import store_picture
from tests.backup.sites import Site, content_of
from tests.support.processes import running, wait_for
from tests.transfer.samples import category, comment, filed, item, jsonl, picture, tree, wxr

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def site(tmp_path, make_post, author):
    inner = filed("t") + comment(1, "First") + comment(2, "Reply", parent=1)
    import_posts(wxr(tmp_path, category("f", "Food"), category("t", "ข้าว", "f"), item(inner=inner)))
    make_post("Rice 🍚", cover=store_picture(io.BytesIO(picture()), "pot.jpg", author))


@pytest.fixture
def backup(site, tmp_path):
    make_backup(tmp_path / "site.zip")
    return tmp_path / "site.zip"


def rewritten(backup, change):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["manifest.json"] = json.loads(members["manifest.json"])
    change(members)
    with zipfile.ZipFile(backup.with_name("changed.zip"), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return backup.with_name("changed.zip")


def test_a_backup_taken_under_load_restores_with_equal_content(site, new_site, tmp_path, make_post, author):
    written, ended = threading.Semaphore(0), threading.Event()

    def keep_writing():
        while not ended.is_set():
            with transaction.atomic():
                make_post(tags=["busy"], cover=store_picture(io.BytesIO(picture((8, 8))), "a.jpg", author))
            written.release()
        connection.close()

    def wait_for_a_write():
        waits.append(len(waits) > 150 or written.acquire(timeout=60))

    waits, writer = [], threading.Thread(target=keep_writing)
    writer.start()
    try:
        make_backup(tmp_path / "site.zip", wait_for_a_write)
    finally:
        ended.set()
        writer.join()
    assert all(waits)
    new_site.manage("restore", tmp_path / "site.zip")
    assert new_site.content() == content_of(tmp_path / "site.zip")

    new_site.manage("import_posts", jsonl(tmp_path, {"id": "new", "tags": ["new"], "comments": ["Ids go on"]}))
    assert "Missing" not in new_site.manage("export_posts", tmp_path / "posts.zip").stderr
    posts = list(map(json.loads, content_of(tmp_path / "posts.zip")["posts.jsonl"].splitlines()))[2:-1]
    assert 0 < len(posts) < Post.objects.count() - 2
    assert all(post["tags"] == ["busy"] and post["cover"] for post in posts)


def test_it_replaces_a_site_only_when_asked_and_only_with_a_whole_backup(backup, new_site, tmp_path):
    new_site.manage("migrate")
    new_site.manage("import_posts", jsonl(tmp_path, {"id": "mine"}))
    before = new_site.content()
    refusal = new_site.manage("restore", backup, check=False)
    assert refusal.returncode and "--overwrite" in refusal.stderr
    cut = rewritten(backup, lambda members: members.update({"tables/posts_post.jsonl": b'["id"]\n'}))
    refusal = new_site.manage("restore", cut, "--overwrite", check=False)
    assert "rows are missing from posts_post" in refusal.stderr and "Traceback" not in refusal.stderr
    assert new_site.content() == before
    new_site.manage("restore", backup, "--overwrite")
    assert new_site.content() == content_of(backup)


def test_it_restores_over_a_damaged_database_and_keeps_the_remains(backup, tmp_path):
    site = Site(tree(tmp_path / "new", {"tagvine.sqlite3": b"Not a database" * 999}))
    site.manage("restore", backup, "--overwrite")
    assert site.content() == content_of(backup)
    assert (site.folder / "damaged-tagvine.sqlite3").exists()


def test_files_move_from_a_disk_into_s3_and_out_again(backup, tmp_path, s3_storage):
    in_s3 = Site(tmp_path / "new")
    in_s3.variables |= s3_storage
    in_s3.manage("restore", backup)
    assert default_storage.exists(Post.objects.get(cover__isnull=False).cover.storage_name())
    assert in_s3.content() == content_of(backup)


def test_an_older_sites_database_is_copied_before_it_is_migrated_and_its_backup_restores(tmp_path):
    old, new = Site(tmp_path / "old"), Site(tmp_path / "new")
    copy = "from blogsite.backup.before_migrating import *; print(copy_before_migrating())"
    old.manage("migrate", "common")
    make_user = "from common.models import User; User.objects.create(username='cook'); "
    copied = old.manage("shell", "-v", 0, "-c", make_user + copy).stdout.strip()
    assert b"cook" in (old.folder / copied).read_bytes()
    old.manage("backup", tmp_path / "old.zip")
    assert "tables/posts_post.jsonl" not in content_of(tmp_path / "old.zip")
    new.manage("restore", tmp_path / "old.zip")
    content = new.content()
    assert b"cook" in content["tables/common_user.jsonl"] and "tables/posts_post.jsonl" in content
    assert new.manage("shell", "-v", 0, "-c", copy).stdout.strip() == "None"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda members: members["manifest.json"].update(format=99), "a newer Tagvine"),
        (lambda members: members["manifest.json"]["migrations"].append(["posts", "9999_later"]), "a newer Tagvine"),
        (lambda members: members.pop("tables/posts_post.jsonl"), "damaged at “tables/posts_post"),
        (lambda members: members.pop("manifest.json"), "not a Tagvine backup"),
        (lambda members: members.update({"files/../secret-key": b""}), "damaged at “../secret-key"),
    ],
    ids=range(5),
)
def test_a_backup_that_cannot_be_used_is_refused(backup, change, message):
    with pytest.raises(InputError, match=message):
        restore_backup(rewritten(backup, change), overwrite=True)
    assert Post.objects.count() == 2


def test_no_damage_to_the_content_goes_unnoticed(backup, tmp_path):
    chance, whole, content = random.Random(4), backup.read_bytes(), content_of(backup)
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        (tmp_path / "damaged.zip").write_bytes(damaged)
        with suppress(InputError), open_backup(tmp_path / "damaged.zip"):
            assert content_of(tmp_path / "damaged.zip") == content


def test_a_file_that_is_deleted_just_after_the_snapshot_is_kept(site, tmp_path, monkeypatch):
    default_storage.save("a/gone", ContentFile(b"Once here"))
    dump = tables.dump
    monkeypatch.setattr(tables, "dump", lambda *arguments: default_storage.delete("a/gone") or dump(*arguments))
    make_backup(tmp_path / "site.zip")
    assert content_of(tmp_path / "site.zip")["files/a/gone"] == b"Once here"


def test_a_file_that_lives_only_during_the_backup_is_kept(site, tmp_path, monkeypatch):
    dump, snapshot = tables.dump, making.snapshot
    monkeypatch.setattr(making, "snapshot", lambda: default_storage.save("a/part", ContentFile(b"Part")) and snapshot())
    monkeypatch.setattr(tables, "dump", lambda *arguments: default_storage.delete("a/part") or dump(*arguments))
    make_backup(tmp_path / "site.zip")
    assert content_of(tmp_path / "site.zip")["files/a/part"] == b"Part"


def test_an_interrupted_restore_leaves_the_site_and_its_files_as_they_were(backup, make_post, monkeypatch):
    *deleted_names, kept_name = making.stored_names()
    for name in deleted_names:
        default_storage.delete(name)
    kept_content = Path(default_storage.path(kept_name)).read_bytes()
    make_post("Newer")
    monkeypatch.setattr(restoring, "shutil", Mock(copyfileobj=Mock(side_effect=SystemExit)))
    with pytest.raises(SystemExit):
        restore_backup(backup, overwrite=True)
    assert deleted_names and list(making.stored_names()) == [kept_name]
    assert Path(default_storage.path(kept_name)).read_bytes() == kept_content
    assert Post.objects.count() == 3


def test_a_stopped_restore_deletes_its_directory_and_that_of_a_killed_one(backup, tmp_path):
    site = Site(tmp_path / "new")
    abandoned = tree(site.folder / "restoring-abandoned", {"draft.sqlite3": b"Private posts"})
    with running("restore", backup, **site.variables) as process:
        wait_for(lambda: not abandoned.exists() and list(site.folder.glob("restoring-*/draft.sqlite3")))
    assert process.returncode == 128 + signal.SIGTERM
    assert not list(site.folder.glob("restoring-*"))


def test_a_backup_deletes_the_draft_of_a_killed_one_but_not_of_a_running_one(site, tmp_path):
    abandoned = tree(tmp_path / f"{DRAFT_PREFIX}abandoned", {"site.zip": b"Private posts"})
    with replacing(tmp_path / "other.zip") as stream:
        stream.write(b"Still running")
        stream.flush()
        make_backup(tmp_path / "site.zip")
    assert not abandoned.exists()
    assert (tmp_path / "other.zip").read_bytes() == b"Still running"


def test_a_backup_that_fails_leaves_the_last_one(backup):
    def fill_the_disk():
        raise OSError(28, "No space left on device")

    before = backup.read_bytes()
    with pytest.raises(InputError, match="No space left"):
        make_backup(backup, fill_the_disk)
    assert backup.read_bytes() == before and not list(backup.parent.glob(".unfinished*"))
    assert backup.stat().st_mode & 0o077 == 0

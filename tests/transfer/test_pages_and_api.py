import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from blogsite.backup.making import stored_names
from blogsite.transfer.jobs import prune
from blogsite.transfer.models import Export, Import
from blogsite.transfer.transfers import request_import
from posts.models import Post
from tests.support.jobs import run_jobs
from tests.transfer.samples import filed, item, wxr
from tests.transfer.test_importing import command


@pytest.fixture
def upload(tmp_path):
    path = wxr(tmp_path, item(title="&lt;b&gt;Rice"), item(2, status="trash"))
    return SimpleUploadedFile("บล็อก (1).xml", path.read_bytes())


def test_the_page_previews_then_imports(client_for, admin, upload):
    client = client_for(admin)
    address = client.post("/studio/site/import/", {"file": upload})["Location"]
    assert "Checking the file" in client.get(address).text
    assert client.post(address).status_code == 409
    run_jobs()
    preview = client.get(address).text
    assert "&lt;b&gt;Rice" in preview and "Skipped: post in the bin" in preview
    assert not Post.objects.exists()
    client.post(address)
    run_jobs()
    assert "Tag the back catalogue" in client.get(address).text
    assert (Post.objects.count(), [name for name in stored_names() if name.startswith("transfers/")]) == (1, [])


def test_the_page_says_what_is_wrong_with_a_file(client_for, admin):
    client = client_for(admin)
    address = client.post("/studio/site/import/", {"file": SimpleUploadedFile("a.xml", b"<rss>\n</no>")})["Location"]
    run_jobs(allow_failure=True)
    assert "a.xml, line 2: the XML is damaged" in client.get(address).text
    client.post(f"{address}discard/")
    assert not Import.objects.exists() and not list(stored_names())


def test_a_stale_preview_cannot_discard_a_started_import(client_for, admin, upload):
    client = client_for(admin)
    url = client.post("/studio/site/import/", {"file": upload})["Location"]
    run_jobs()
    client.post(url)
    for expected_stage in ("importing", "done"):
        assert "has started already" in client.post(f"{url}discard/", follow=True).text
        assert Import.objects.get().stage == expected_stage
        run_jobs()
    assert Post.objects.count() == 1


def test_a_stale_preview_says_that_its_import_was_discarded(client_for, admin, upload):
    client = client_for(admin)
    url = client.post("/studio/site/import/", {"file": upload})["Location"]
    assert [client.post(f"{url}discard/").url for _ in range(2)] == ["/studio/site/import/"] * 2
    assert "This import was discarded." in client.post(url, follow=True).text


def test_the_api_previews_then_imports(api_for, admin, upload):
    api = api_for(admin)
    address = f"/api/v1/imports/{api.post('/api/v1/imports/', {'file': upload}, format='multipart').json()['id']}/"
    run_jobs()
    preview = api.get(address).json()
    assert (preview["stage"], preview["report"]["posts"], Post.objects.count()) == ("preview", 1, 0)
    assert api.post(f"{address}start/").json()["progress"]["is_working"]
    run_jobs()
    assert (api.get(address).json()["stage"], Post.objects.count()) == ("done", 1)


def test_an_export_is_downloaded_by_page_and_api_and_by_admins_alone(client_for, api_for, admin, editor, make_post):
    make_post("Rice")
    client_for(admin).post("/studio/site/export/", {"format": "markdown"})
    pk = Export.objects.get().pk
    addresses = [f"/studio/site/export/{pk}/download/", f"/api/v1/exports/{pk}/download/"]
    assert client_for(admin).get(addresses[1]).status_code == 404
    run_jobs()
    assert addresses[0] in client_for(admin).get("/studio/site/export/").text
    for address in addresses:
        content = client_for(admin).get(address, headers={"Accept": "application/zip"}).getvalue()
        assert zipfile.ZipFile(io.BytesIO(content)).namelist() == ["posts/000001-rice.md"]
        assert client_for(editor).get(address).status_code == 403


def test_old_exports_are_deleted(api_for, admin):
    assert api_for(admin).post("/api/v1/exports/", {}).status_code == 201
    run_jobs()
    Export.objects.update(created_at=timezone.now() - timedelta(days=8))
    prune.enqueue()
    run_jobs()
    assert not Export.objects.exists() and not list(stored_names())


@pytest.mark.parametrize("interface", ["command", "page", "api"])
def test_the_preview_counts_what_becomes_public_and_can_keep_it_private(tmp_path, api_for, admin, client, interface):
    future = {"status": "future", "post_date_gmt": "2300-01-01 00:00:00"}
    tag = filed("payroll", taxonomy="post_tag")
    path = wxr(tmp_path, item(1, inner=tag), item(2, **future), item(3, post_type="page"), item(4, status="draft"))
    if interface == "command":
        assert "Would become public: 3 of 4 (1 at a later date)." in command(path, "--dry-run")
        assert "public: 0 of 4." in command(path, "--keep-private")
    else:
        api, pk = api_for(admin), request_import(admin, SimpleUploadedFile(path.name, path.read_bytes())).pk
        run_jobs()
        assert api.get(f"/api/v1/imports/{pk}/").json()["report"]["public"] == 3
        assert "will become public: 3 of 4." in api.get(f"/studio/site/import/{pk}/").text
        url = f"/studio/site/import/{pk}/" if interface == "page" else f"/api/v1/imports/{pk}/start/"
        api.post(url, {"keep_private": True}, format="multipart")
        api.post(url, {}, format="multipart")  # from a second tab, which must not publish
        run_jobs()
    assert [post.status for post in Post.objects.order_by("pk")] == ["private", "private", "private", "draft"]
    assert client.get("/tags/payroll/").status_code == client.get("/2020/05/post-1/").status_code == 404


def test_the_api_asks_its_questions_and_keeps_the_upload(api_for, admin):
    api, content = api_for(admin), '{"id": 1, "title": "Café", "date": "03/04/2021"}'.encode("cp1252")
    response = api.post("/api/v1/imports/", {"file": SimpleUploadedFile("a.jsonl", content)}, format="multipart")
    url = f"/api/v1/imports/{response.json()['id']}/"
    for option, value in (("encoding", "windows-1252"), ("date_order", "mdy")):
        run_jobs()
        question, refusal = api.get(url).json()["question"], api.post(f"{url}start/")
        assert (refusal.status_code, refusal.json(), question["option"]) == (400, question, option)
        assert value in [choice["value"] for choice in question["choices"]]
        assert api.post(f"{url}preview/", {option: "other"}).status_code == 400
        assert api.post(f"{url}preview/", {option: value}).status_code == 202
    run_jobs()
    api.post(f"{url}start/")
    run_jobs()
    assert (Post.objects.get().title, Post.objects.get().published_at.month) == ("Café", 3)


def test_a_report_with_no_names_or_doubtful_count_is_displayed(api_for, admin):
    report = dict.fromkeys(("posts", "pages", "already_here", "comments", "tags", "authors", "files"), 1)
    notes = [{"reason": "Skipped: menu item", "count": 2, "places": ["blog.xml, line 4"]}]
    report |= {"format": "WordPress", "statuses": {"published": 2}, "samples": [], "notes": notes}
    api, pk = api_for(admin), Import.objects.create(name="blog.xml", stage="preview", report=report).pk
    assert "blog.xml, line 4" in api.get(f"/studio/site/import/{pk}/").text
    assert api.get(f"/api/v1/imports/{pk}/").json()["report"]["notes"] == [notes[0] | {"names": []}]

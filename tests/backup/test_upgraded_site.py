"""A site that an earlier release stored keeps its content, and its pending work and history still function."""

import json

import httpx
import pytest

from benchmarks.operations.servers import wait_for
from tests.backup.make_stored_site import PASSWORD, STORED
from tests.backup.sites import fetch_all_pages
from tests.backup.stored_content import CAPTIONS, DISMISSED
from tests.support.processes import running_site

ORIGIN_KEYS = {"form_url"}  # they hold the host and port


def select_recorded_keys(actual, recorded):
    """Drop the keys that later releases added to `actual`."""
    if isinstance(actual, dict) and isinstance(recorded, dict):
        shared = {key: select_recorded_keys(actual[key], recorded[key]) for key in recorded.keys() & actual.keys()}
        return shared | {key: recorded[key] for key in ORIGIN_KEYS & shared.keys()}
    if isinstance(actual, list) and isinstance(recorded, list) and len(actual) == len(recorded):
        return list(map(select_recorded_keys, actual, recorded, strict=True))
    return actual


class Clients:
    def __init__(self, url, record):
        options = {"trust_env": False, "timeout": 60, "follow_redirects": True}
        self.reader = httpx.Client(base_url=url, **options)
        self.api = httpx.Client(
            base_url=f"{url}/api/v1/", headers={"Authorization": f"Bearer {record['token']}"}, **options
        )
        self.ids = record["ids"]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.reader.close()
        self.api.close()

    def get(self, path):
        return fetch_all_pages(self.api, path)

    def post(self, path, data=None):
        response = self.api.post(path, json=data or {})
        assert response.is_success, response.text
        return response

    def get_tags(self, slug):
        return [tag["label"] for tag in self.get(f"posts/{self.ids[slug]}/")["tags"]]


@pytest.mark.parametrize("path", sorted(STORED.glob("*.json")), ids=lambda path: path.stem)
def test_an_upgraded_site_has_the_same_content_and_resumes_its_work(path, new_site):
    record = json.loads(path.read_text())
    new_site.manage("restore", path.with_suffix(".zip"))
    # No worker runs yet, so nothing but the migrations has touched the data.
    with running_site(command="serve", **new_site.variables) as server, Clients(server.url, record) as site:
        for address, expected in record["responses"].items():
            assert select_recorded_keys(site.get(address), expected) == expected, address
        check_visibility(site)
        check_captions(site)
        check_unsaved_typing(site)
    variables = new_site.variables | {"TAGVINE_ENCODER": "none"}
    with running_site(**variables) as server, Clients(server.url, record) as site:
        check_pending_jobs(site)
        check_dismissals(site)
        check_merge_can_be_undone(site)
        check_pinned_cut(site)
        assert not [job for job in site.get("jobs/") if job["error"]]


def check_visibility(site):
    for slug in ("plans", "diary", "far-future", "overdue"):
        assert site.reader.get(f"/posts/{slug}/").status_code == 404, slug
    page = site.reader.get("/posts/rice/").text
    assert "Ten minutes." in page
    assert "Held back." not in page


def check_captions(site):
    for track in site.get(f"posts/{site.ids['clip']}/video/")["captions"]:
        assert CAPTIONS[track["language"]] in site.reader.get(track["url"]).text
    assert "/posts/clip/" in site.reader.get("/search/?q=jasmine").text


def check_unsaved_typing(site):
    sign_in = site.reader.get(f"/studio/posts/{site.ids['mango']}/").url
    form = {"login": "owner", "password": PASSWORD, "csrfmiddlewaretoken": site.reader.cookies["csrftoken"]}
    assert "Unsaved typing." in site.reader.post(sign_in, data=form).text


def check_pending_jobs(site):
    wait_for(lambda: site.reader.get("/posts/overdue/").status_code == 200)
    wait_for(lambda: site.get_tags("untagged") == ["Grain"])
    wait_for(lambda: site.api.get(f"posts/{site.ids['unconverted']}/video/").json().get("renditions"))
    wait_for(lambda: len(site.get(f"surveys/{site.ids['imported_survey']}/respondents/")) == 32)
    assert site.reader.get("/posts/far-future/").status_code == 404
    assert any(job["run_at"].startswith("2099") and job["state"] == "waiting" for job in site.get("jobs/"))


def check_dismissals(site):
    path = f"viewer-tags/{site.ids['clip']}/"
    wait_for(lambda: site.get(path)["comment_count"] == 25)
    offered = [entry["word"].lower() for entry in site.get(path)["suggestions"] if entry["state"] == "open"]
    assert any("bamboo" in word for word in offered)
    assert not set(offered) & set(DISMISSED)


def check_merge_can_be_undone(site):
    assert site.get_tags("ramen") == ["Pasta"]
    site.post(f"ontology/changes/{site.ids['merge']}/undo/")
    assert (site.get_tags("ramen"), site.get_tags("penne")) == (["Noodles"], ["Pasta"])
    assert [tag["label"] for tag in site.get(f"posts/{site.ids['soba']}/suggestions/")["rejected"]] == ["Noodles"]
    assert "/posts/ramen/" in site.reader.get("/tags/noodles/").text


def check_pinned_cut(site):
    """A new respondent, whose form was opened before the options were edited, joins the pinned segments."""
    survey = f"surveys/{site.ids['edited_survey']}/"
    cut = f"{survey}cuts/{site.ids['pinned_cut']}/"
    before = {segment["name"]: segment["size"] for segment in site.get(cut)["segments"]}
    keys = [str(question["id"]) for question in site.get(f"{survey}questions/")]
    answers = dict(zip(keys, ["Excelent", "Trian", ["Hiking"], 22, "grain"], strict=False))
    site.post(f"survey-forms/{site.get(survey)['code']}/answers/", {"answers": answers})
    site.post(f"{cut}pin/")  # refreshes without the usual delay
    wait_for(lambda: site.get(cut)["respondents"] == 37)
    after = {segment["name"]: segment["size"] for segment in site.get(cut)["segments"]}
    assert after == {name: size + (name != "Regulars") for name, size in before.items()}
    assert site.get(survey)["pinned"] == site.ids["pinned_cut"]

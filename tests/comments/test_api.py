from django.core.files.uploadedfile import SimpleUploadedFile

from comments.bulk import import_comments
from comments.engine.records import Remark
from common.models import User
from tests.comments.samples import COOKING, chatter
from tests.support.jobs import run_jobs

COMMENTS = "/api/v1/comments/"


def texts(api, **query):
    return {comment["text"] for comment in api.get(COMMENTS, query).json()["results"]}


def test_each_person_lists_what_they_may_see(api_for, say, make_post, reader, author, other_author):
    say("Public", email="guest@example.org")
    say("Mine", user=reader, status="pending")
    say("Junk", status="spam")
    hidden = say("On a draft", post=make_post(status="draft"))
    assert texts(api_for(None)) == texts(api_for(other_author)) == {"Public"}
    assert texts(api_for(reader)) == {"Public", "Mine"}
    assert texts(api_for(author)) == {"Public", "Mine", "Junk", "On a draft"}
    assert (texts(api_for(author), queue="pending"), texts(api_for(reader), queue="pending")) == ({"Mine"}, set())
    assert api_for(None).get(f"{COMMENTS}{hidden.pk}/").status_code == 404
    assert "guest@example.org" not in api_for(None).get(COMMENTS).text


def test_a_comments_whole_life(api_for, post, reader, author, other_author):
    new = {"post": post.pk, "text": "Frist"}
    assert api_for(None).post(COMMENTS, new).status_code == 401
    comment = api_for(reader).post(COMMENTS, new).json()
    address = f"{COMMENTS}{comment['id']}/"
    assert (comment["status"], comment["username"]) == ("pending", "reader")
    approval = {"ids": [comment["id"]], "action": "approve"}
    assert api_for(reader).post(f"{COMMENTS}moderate/", approval).status_code == 403
    assert api_for(author).post(f"{COMMENTS}moderate/", approval).json() == {"count": 1}
    assert api_for(reader).put(address, {"text": "First"}).json()["text"] == "First"
    assert api_for(author).put(address, {"text": "Theirs"}).status_code == 403
    reply = api_for(author).post(COMMENTS, new | {"parent": comment["id"], "text": "Welcome"}).json()
    assert texts(api_for(None), root=reply["root"]) == {"Welcome"}
    api_for(other_author).post(f"{address}report/", {"reason": "Dull"})
    assert api_for(author).get(f"{address}reports/").json() == [{"reporter": "other_author", "reason": "Dull"}]
    assert api_for(other_author).get(f"{address}reports/").status_code == 404
    assert api_for(reader).delete(address).status_code == 204
    assert texts(api_for(author), post=post.pk) == {"Welcome"}


def test_a_file_can_be_imported(api_for, post, author, other_author):
    def upload(user, content):
        file = SimpleUploadedFile("comments.csv", content)
        return api_for(user).post(f"/api/v1/posts/{post.pk}/comments/import/", {"file": file}, format="multipart")

    assert upload(other_author, b"text\nHello\n").status_code == 404
    assert upload(author, b"text\nHello\n").json() == {"added": 1, "already_there": 0, "left_out": []}
    assert "comments.csv" in upload(author, b"a,b\n1,2\n").json()["detail"]


def test_mined_tags_can_be_read_accepted_dismissed_and_restored(api_for, post, author, other_author):
    api, address = api_for(author), f"/api/v1/viewer-tags/{post.pk}/"
    assert api.get(address).json()["cells"] is None
    import_comments({post.pk: [Remark(text) for text in chatter(COOKING)]})
    assert api.post(f"{address}mine/").json()["is_pending"]
    run_jobs("comments.mine")
    assert any("galangal" in cell["words"] for cell in api.get(address).json()["cells"])
    for action, state in [("dismiss", "dismissed"), ("restore", "open"), ("accept", "accepted")]:
        found = api.post(f"{address}{action}/", {"words": ["galangal"]}).json()
        assert {one["word"]: one["state"] for one in found["suggestions"]}["galangal"] == state
    assert [tag["label"] for tag in found["tags"]] == ["galangal"]
    assert api_for(other_author).get(address).status_code == 404


def test_a_search_finds_text_and_names_in_any_case_and_takes_signs_as_they_are(api_for, say, reader):
    User.objects.filter(pk=reader.pk).update(name="Somchai")
    for text in ("Sticky RICE", "ข้าวเหนียว OK", "100% café", "a_b\\c"):
        say(text)
    say("Signed", user=reader)
    for query, text in {
        "y rice": "Sticky RICE",
        "เหนียว ok": "ข้าวเหนียว OK",
        "%": "100% café",
        "CAFé": "100% café",
    }.items():
        assert texts(api_for(None), q=query) == {text}
    assert texts(api_for(None), q="_b\\") == {"a_b\\c"}
    assert texts(api_for(None), q="CHAI") == {"Signed"}
    assert len(texts(api_for(None), q="a GUEST")) == 4

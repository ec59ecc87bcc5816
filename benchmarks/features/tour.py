"""A person's way through every feature: pages and the API by Django's test client, and the jobs that they ask for."""

import json
import statistics
from collections.abc import Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path
from typing import Any

from django.test import Client

from benchmarks.features.meter import jobs, once, warm
from benchmarks.pages_corpus import ENGLISH, THAI, slug
from comments.models import Comment
from common.jobs import dispatch
from common.models import Job, Role, User
from ontology_admin.models import Concept
from posts.models import Post
from surveys.models import Survey

API = "/api/v1/"
ONTOLOGY = "/studio/ontology/"
SPARQL = "?query=SELECT * { ?concept skos:broader ?parent } LIMIT 100"


class Tour:
    def __init__(self, folder: Path) -> None:
        dispatch.use_broker(lambda job: None)
        Job.objects.all().delete()  # what the commands left for a worker
        self.folder = folder
        self.visitor, self.admin = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
        self.admin.force_login(User.objects.get_or_create(username="admin", role=Role.ADMIN)[0])
        new = map(json.loads, (folder / "new.jsonl").read_text().splitlines())
        self.texts: Iterator[dict[str, str]] = cycle({key: post[key] for key in ("title", "text")} for post in new)
        self.popular = Post.objects.get(slug="post-0")

    def show(self, title: str, page: str = "", api: str = "", client: Client | None = None) -> None:
        for door, path in (("page", page), ("API", api and API + api)):
            if path:
                warm(door, title, partial((client or self.admin).get, path))

    def send(self, path: str, **fields: Any) -> Any:
        return self.admin.post(API + path, fields, content_type="application/json")

    def upload(self, path: str, name: str) -> Any:
        with (self.folder / name).open("rb") as file:
            return self.admin.post(path, {"file": file})

    def reading(self) -> None:
        show, root = partial(self.show, client=self.visitor), slug(0)
        show("Newest posts", "/", "posts/")
        show("A post", "/posts/post-1/", f"posts/{self.popular.pk + 1}/")
        show("The popular post's comments", "/posts/post-0/", f"comments/?post={self.popular.pk}")
        show("The broadest tag", f"/tags/{root}/", f"posts/?tag={root}")
        show("All tags", "/tags/", "concepts/")
        for title, query in (("Search, common word", ENGLISH[0]), ("Search, Thai", THAI[0])):
            show(title, f"/search/?q={query}", f"search/?q={query}")
        for title, path in (("Archive", "/archive/"), ("Feed", "/feed/"), ("Sitemap", "/sitemap.xml")):
            show(title, path)

    def writing(self) -> None:
        self.show("Your account, which is mostly the menu", "/studio/account/", "me/")
        self.show("Post list", "/studio/posts/")
        self.show("Post list, searched", f"/studio/posts/?q={ENGLISH[300]}")
        self.show("Open the editor", f"/studio/posts/{self.popular.pk}/")
        warm("API", "Preview", lambda: self.send("preview/", text=next(self.texts)["text"]))
        once("API", "First suggestions, which load the model", lambda: self.send("suggestions/", **next(self.texts)))
        warm("page", "Suggestions", lambda: self.admin.post("/studio/posts/tag-panel/", next(self.texts)))
        warm("API", "Suggestions", lambda: self.send("suggestions/", **next(self.texts)))
        form = {"version": 1, "action": "publish", "auto_tag": "on"}
        warm("page", "Publish", lambda: self.admin.post("/studio/posts/new/", next(self.texts) | form))
        warm("API", "Publish", lambda: self.send("posts/", status="published", **next(self.texts)))
        jobs({"tagging.tag": "Tag one saved post"}, statistics.median)

    def tagging(self) -> None:
        run = self.send("tagging/runs/", scope="untagged").json()["id"]
        jobs({"tagging.catalogue": "Preview tags for the untagged posts"})
        self.show("A back catalogue run", f"/studio/tagging/runs/{run}/", f"tagging/runs/{run}/changes/")
        self.send(f"tagging/runs/{run}/apply/")
        jobs({"tagging.catalogue": "Apply them"})
        self.show("Review queue", "/studio/tagging/", "tagging/review/")
        self.show("Suggested tags", "/studio/tagging/?queue=suggested", "tagging/review/?queue=suggested")
        self.show("Tagging quality", "/studio/tagging/quality/", "tagging/quality/")

    def ontology(self) -> None:
        top = Concept.objects.get(uri="urn:bench:1").pk
        self.show("Ontology tree", f"{ONTOLOGY}{top}/", f"concepts/?parent={top}")
        self.show("Search concepts", f"{ONTOLOGY}search/?q=ba", "concepts/?search=ba")
        self.show("Ontology health", f"{ONTOLOGY}health/", "ontology/health/")
        self.show("Export the ontology", f"{ONTOLOGY}export/?format=ttl", "ontology/export/?format=ttl")
        once("API", "First SPARQL query", lambda: self.admin.get(f"{API}sparql/{SPARQL}"))
        self.show("SPARQL", f"/studio/sparql/{SPARQL}", f"sparql/{SPARQL}")
        self.admin.get(f"{ONTOLOGY}inbox/")
        jobs({"ontology.propose": "Propose concepts and parents"})
        self.show("New tags inbox", f"{ONTOLOGY}inbox/", "ontology/inbox/")
        once("page", "Upload the ontology", lambda: self.upload(f"{ONTOLOGY}files/", "concepts.csv"))
        jobs({Job.objects.latest("pk").name: "Compare that file with the ontology"})
        leaves = iter(Concept.objects.leaves().filter(uri__startswith="urn:bench:").values_list("pk", flat=True))
        for action, field in (("move", "to"), ("merge", "into")):
            title, page, api = f"{action.title()} a concept", f"{ONTOLOGY}do/{action}/", f"concepts/{action}/"
            warm("page", title, lambda: self.admin.post(page, {"concepts": next(leaves), "target": top}))  # noqa: B023
            warm("API", title, lambda: self.send(api, concepts=[next(leaves)], **{field: top}))  # noqa: B023
        jobs({"tagging.retrain": "Retrain after 24 moves and merges", "tagging.retag": "Tag again after them"})

    def comments(self) -> None:
        post, numbers = self.popular.pk, count()
        warm("page", "Comment", lambda: self.admin.post(f"/comments/on/{post}/", {"text": f"No. {next(numbers)}"}))
        warm("API", "Comment", lambda: self.send("comments/", post=post, text=f"No. {next(numbers)}"))
        self.show("Moderation queue", "/studio/posts/comments/", "comments/?queue=pending")
        held = iter(Comment.objects.filter(post=post, status="pending").values_list("pk", flat=True))
        warm("page", "Approve", lambda: self.admin.post("/studio/posts/comments/", {"approve": next(held)}))
        warm("API", "Approve", lambda: self.send("comments/moderate/", ids=[next(held)], action="approve"))
        jobs({"comments.mine": "Mine the popular post's comments"})
        self.show("Viewers' tags", f"/studio/posts/{post}/viewers/", f"viewer-tags/{post}/")

    def video(self) -> None:
        post = self.send("posts/", title="A clip", kind="video", status="published").json()["id"]
        clip, uploads = (self.folder / "clip.mkv").read_bytes(), f"posts/{post}/video/upload/"
        upload = self.send(uploads, name="clip.mkv", size=len(clip)).json()["id"]
        once("API", "Upload the video", lambda: self.admin.put(f"{API}{uploads}{upload}/bytes", clip))
        jobs({"video.prepare": "Convert the video", "posts.publish": "Publish it when it is ready"})
        self.show("A video", Post.objects.get(pk=post).get_absolute_url(), f"posts/{post}/video/", self.visitor)

    def surveys(self) -> None:
        survey = Survey.objects.get(pk=self.send("surveys/", title="Visitors", is_open=True).json()["id"])
        page, api = survey.get_absolute_url(), f"surveys/{survey.pk}/"
        file = once("API", "Preview the survey's file", lambda: self.upload(f"{API}{api}imports/", "survey.csv"))
        self.send(f"{api}imports/{file.json()['id']}/confirm/")
        jobs({"surveys.import": "Import respondents", "surveys.refresh": "Find segments"})
        self.show("Survey dashboard", page, f"{api}cuts/{survey.runs.get().shown_id}/")
        self.show("Respondents", f"{page}respondents/", f"{api}respondents/")
        self.show("Survey words", f"{page}words/", f"{api}words/")
        self.show("Survey form", f"/surveys/{survey.code}/", f"survey-forms/{survey.code}/", self.visitor)
        self.show("Export respondents", f"{page}respondents.csv", f"{api}export/")

    def moving(self) -> None:
        upload = once("API", "Upload new posts", lambda: self.upload(f"{API}imports/", "new.jsonl")).json()["id"]
        jobs({"transfer.import": "Preview the new posts"})
        self.show("An import's report", f"/studio/site/import/{upload}/", f"imports/{upload}/")
        self.send(f"imports/{upload}/start/")
        self.send("exports/", format="markdown")
        jobs({"transfer.import": "Import the new posts", "transfer.export": "Export posts as Markdown"})
        self.show("Jobs", "/studio/site/jobs/", "jobs/")


PARTS = ("reading", "writing", "tagging", "ontology", "comments", "video", "surveys", "moving")

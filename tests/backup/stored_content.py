"""The content of a stored site. It is written through the API, as a user's program would write it."""

import random
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from rest_framework.test import APIClient

from blogsite.accounts.people import add_person
from blogsite.transfer.importing import import_posts
from posts.models import Post
from tests.backup.sites import fetch_all_pages
from tests.support.jobs import run_jobs
from tests.transfer.samples import category, comment, filed, item, picture, wxr
from tests.video import clips

CAPTIONS = {"en": "Rinse the jasmine grains twice.", "th": "ล้างข้าวหอมมะลิสองครั้ง"}
COMMENT_TEMPLATES = [
    "The {} at the start made my day",
    "I came here only for the {}",
    "Did anyone else notice the {} near the end?",
    "That {} deserves its own video",
    "My children keep asking about the {}",
    "Never seen a {} so calm before",
]
COMMENT_SUBJECTS = ["elephant", "waterfall", "Chiang-Mai lantern", "bamboo raft"]
DISMISSED = ("elephant", "chiang-mai", "lantern")  # two new words and a concept
WRITE_IN = "my neighbour at number 12 drove me"


class SiteBuilder:
    def __init__(self, directory, password):
        self.directory = directory
        self.owner = add_person("owner", role="admin", password=password)
        self.client = APIClient(SERVER_NAME="localhost")
        self.client.force_login(self.owner)
        self.ids, self.paths = {}, []

    def request(self, method, path, data=None, **options):
        response = getattr(self.client, method)(f"/api/v1/{path}", data, **options)
        assert response.status_code < 300, (path, response.content)
        return response.json() if response.content else None

    def upload(self, path, name, content):
        return self.request("post", path, {"file": SimpleUploadedFile(name, content)}, format="multipart")

    def create_post(self, slug, title, **fields):
        self.ids[slug] = self.request("post", "posts/", {"slug": slug, "title": title} | fields)["id"]
        return self.ids[slug]

    def create_video(self, slug, title):
        path = f"posts/{self.create_post(slug, title, kind='video', status='draft')}/video/upload/"
        content = clips.make(self.directory / "clip.mp4").read_bytes()
        upload = self.request("post", path, {"name": "clip.mp4", "size": len(content)})
        self.request("put", f"{path}{upload['id']}/bytes?offset=0", content, content_type="application/octet-stream")
        return self.ids[slug]

    def build(self):
        """Return the API token, the ids of notable rows, and the responses to `self.paths`."""
        self.add_posts()
        self.add_ontology_history()
        self.add_video()
        self.add_edited_survey()
        self.add_imported_survey()
        run_jobs()
        self.add_pending_jobs()
        token = self.request("post", "tokens/")["token"]
        responses = {path: fetch_all_pages(self.client, f"/api/v1/{path}") for path in self.paths}
        return {"token": token, "ids": self.ids, "responses": responses}

    def add_posts(self):
        thread = comment(1, "How long?") + comment(2, "Ten minutes.", parent=1) + comment(3, "Held back.", approved=0)
        categories = category("food", "Food"), category("grain", "Grain", "food")
        import_posts(wxr(self.directory, *categories, item(post_name="rice", inner=filed("grain") + thread)))
        self.ids["rice"] = Post.objects.get(slug="rice").pk
        cover = self.upload("uploads/", "pot.jpg", picture((64, 32)))["token"]
        thai = {"text": "หุงข้าวเหนียว", "status": "published", "cover": cover, "add_tags": ["Grain", "ขนม"]}
        self.create_post("mango", "ข้าวเหนียวมะม่วง", **thai)
        plans = self.create_post("plans", "Plans", text="First outline.", status="draft")
        self.request("patch", f"posts/{plans}/", {"text": "Second outline."})
        self.create_post("diary", "Diary", text="Not for readers.", status="private")
        self.create_post("far-future", "Far future", status="scheduled", published_at="2099-01-01T09:00:00Z")
        mango = Post.objects.get(slug="mango")
        mango.autosaves.create(editor=self.owner, title=mango.title, text="Unsaved typing.", version=mango.version)
        self.paths += [f"posts/{pk}/" for pk in self.ids.values()] + [f"posts/{plans}/revisions/", "comments/"]

    def add_ontology_history(self):
        for name in ("Noodles", "Pasta"):
            labels = [{"text": name, "language": "en", "kind": "preferred"}]
            self.ids[name] = self.request("post", "concepts/", {"labels": labels})["id"]
        self.create_post("ramen", "Ramen", text="Boil the broth.", status="published", add_tags=["Noodles"])
        self.create_post("penne", "Penne", text="Salt the water.", status="published", add_tags=["Pasta"])
        self.create_post("udon", "Udon", text="Thick noodles in a bowl.", status="published", auto_tag=False)
        self.create_post("soba", "Soba", text="Cold noodles.", status="published", auto_tag=False)
        run_jobs()
        self.request("post", f"posts/{self.ids['soba']}/suggestions/", {"reject": ["Noodles"]})
        merge = {"concepts": [self.ids["Noodles"]], "into": self.ids["Pasta"]}
        self.ids["merge"] = self.request("post", "concepts/merge/", merge)["change"]["id"]
        self.paths += ["concepts/", "ontology/changes/", f"posts/{self.ids['ramen']}/"]

    def add_video(self):
        video = self.create_video("clip", "Clip")
        run_jobs()
        self.request("patch", f"posts/{video}/", {"status": "published"})
        for language, text in CAPTIONS.items():
            srt = f"1\n00:00:00,000 --> 00:00:01,000\n{text}\n"
            self.request("put", f"posts/{video}/video/captions/{language}/", {"text": srt})
        rows = [template.format(subject) for subject in COMMENT_SUBJECTS for template in COMMENT_TEMPLATES]
        table = "author,text\n" + "".join(f"Viewer {index},{text}\n" for index, text in enumerate(rows))
        self.upload(f"posts/{video}/comments/import/", "comments.csv", table.encode())
        self.request("post", "concepts/", {"name": "Lantern"})
        run_jobs()
        words = [suggestion["word"] for suggestion in self.request("get", f"viewer-tags/{video}/")["suggestions"]]
        dismissed = [word for word in words if word.lower() in DISMISSED]
        assert len(dismissed) == len(DISMISSED), words
        self.request("post", f"viewer-tags/{video}/dismiss/", {"words": dismissed})
        self.paths += [f"posts/{video}/video/"]

    def add_edited_survey(self):
        survey = self.request("post", "surveys/", {"title": "Visitors", "is_open": True})
        path, generator = f"surveys/{survey['id']}/", random.Random(3)
        questions = [
            {"title": "Rating", "kind": "scale", "options": ["Poor", "Fair", "Good", "Excelent"]},
            {"title": "Transport", "kind": "single", "options": ["Trian", "Bus", "Car"]},
            {"title": "Activities", "kind": "multiple", "options": ["Hiking", "Markets", "Temples"]},
            {"title": "Age", "kind": "number"},
            {"title": "Favourite dish", "kind": "word"},
            {"title": "Anything else?", "kind": "text"},
        ]
        keys = [str(self.request("post", f"{path}questions/", question)["id"]) for question in questions]

        def add_respondents(count, best, train, activity):
            for index in range(count):
                young = [generator.choice([best, "Good"]), train, [activity], generator.randint(18, 30), "grain"]
                old = [generator.choice(["Poor", "Fair"]), "Car", ["Markets", "Temples"], 60 + index % 9, "pasta"]
                answers = [*(young if index % 2 else old), f"Remark {generator.randrange(10**6)}"]
                self.request("post", f"{path}respondents/", {"answers": dict(zip(keys, answers, strict=True))})

        add_respondents(24, "Excelent", "Trian", "Hiking")
        edits = [["Poor", "Fair", "Good", "Excellent"], ["Train", "Bus", "Car"], [*questions[2]["options"], "Diving"]]
        for key, options in zip(keys, edits, strict=False):
            self.request("patch", f"{path}questions/{key}/", {"options": options})
        add_respondents(12, "Excellent", "Train", "Diving")
        run = self.request("post", f"{path}runs/", {"segments": 2})["id"]
        run_jobs()
        cut = self.request("get", f"{path}runs/{run}/")["cut"]
        self.request("post", f"{path}cuts/{cut}/rename/", {"number": 1, "name": "Regulars"})
        self.request("post", f"{path}cuts/{cut}/pin/")
        self.request("post", f"{path}runs/{run}/cut/", {"segments": 4})
        self.ids |= {"edited_survey": survey["id"], "pinned_cut": cut}
        self.paths += [path, f"{path}questions/", f"{path}respondents/", f"{path}cuts/{cut}/"]

    def add_imported_survey(self):
        survey = self.request("post", "surveys/", {"title": "Arrivals"})["id"]
        transport = [*["Train", "Bus", "Car"] * 10, WRITE_IN]
        meals = ["Breakfast, Lunch", "Lunch", "Breakfast, Dinner", "Dinner"]
        rows = [
            f'2026/03/{index % 28 + 1:02} 10:{index:02}:00,{way},"{meals[index % 4]}"'
            for index, way in enumerate(transport)
        ]
        self.import_survey_file(survey, rows)
        run_jobs()
        self.request("patch", f"surveys/{survey}/", {"is_open": True})
        self.ids["imported_survey"] = survey
        self.paths += [f"surveys/{survey}/respondents/"]

    def import_survey_file(self, survey, rows):
        table = "\n".join(["Timestamp,How did you arrive?,Which meals did you take?", *rows])
        upload = self.upload(f"surveys/{survey}/imports/", "arrivals.csv", table.encode())
        self.request("post", f"surveys/{survey}/imports/{upload['id']}/confirm/", {})

    def add_pending_jobs(self):
        """Work that the release accepted and had not done when it stopped."""
        soon = (timezone.now() + timedelta(seconds=30)).isoformat()
        self.create_post("overdue", "Overdue", text="On time at last.", status="scheduled", published_at=soon)
        self.create_post("untagged", "Grain, and more grain", text="Grain is sown in May.", status="published")
        self.create_video("unconverted", "Unconverted")
        self.request("post", "comments/", {"post": self.ids["clip"], "text": "One more vote for the bamboo raft"})
        self.import_survey_file(self.ids["imported_survey"], ["2026/04/01 09:00:00,Bus,Lunch"])

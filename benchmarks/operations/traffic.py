"""Posts, comments and survey answers, each with a mark by which it can be found again."""

import itertools
import random
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta

import httpx

from benchmarks.operations.site import Site, send

SUBJECTS = ["sushi", "badminton", "durian", "Chiang Mai", "marathon", "Linux"]


class Traffic:
    def __init__(self, client: httpx.Client) -> None:
        self.numbers = itertools.count()
        self.acknowledged: dict[str, list[str]] = defaultdict(list)
        self.posts = [self._post(client, "first", random.Random(0))]
        self.survey = send(client, "surveys", title="Visitors")["id"]
        questions = f"surveys/{self.survey}/questions"
        self.mark_question, self.age_question, self.motive_question = (
            str(send(client, questions, title=title, kind=kind)["id"])
            for title, kind in (("Remarks", "text"), ("Age", "number"), ("Motive", "word"))
        )

    def write(self, client: httpx.Client, dice: random.Random) -> None:
        """One write. It raises if the site does not acknowledge it."""
        kind, mark = dice.choice(["post", "comment", "answer"]), f"mark{next(self.numbers)}"
        if kind == "post":
            self.posts.append(self._post(client, mark, dice))
        elif kind == "comment":
            send(client, "comments", post=dice.choice(self.posts[:20]), text=f"{mark} Lovely {dice.choice(SUBJECTS)}.")
        else:
            answers = {
                self.mark_question: mark,
                self.age_question: dice.randint(18, 80),
                self.motive_question: dice.choice(SUBJECTS),
            }
            send(client, f"surveys/{self.survey}/respondents", answers=answers)
        self.acknowledged[kind].append(mark)

    def _post(self, client: httpx.Client, mark: str, dice: random.Random) -> int:
        subject = dice.choice(SUBJECTS)
        # Past the first twenty, which take the comments, some are scheduled a moment ahead.
        is_scheduled = len(self.acknowledged["post"]) > 30 and dice.random() < 0.2
        date = datetime.now(UTC) + timedelta(seconds=3 if is_scheduled else -1)
        text = f"Notes on {subject}. " * 20
        fields = {"title": f"{mark} {subject}", "text": text, "status": "published", "published_at": date.isoformat()}
        return int(send(client, "posts", **fields)["id"])

    def lost(self, site: Site) -> list[str]:
        """Acknowledged writes that the database does not hold exactly once."""
        answer = f"SELECT answers ->> '$.\"{self.mark_question}\"' FROM surveys_respondent"
        if site.environment["DATABASE_URL"]:
            answer = f"SELECT answers ->> '{self.mark_question}' FROM surveys_respondent"
        queries = {
            "post": "SELECT title FROM posts_post",
            "comment": "SELECT text FROM comments_comment",
            "answer": answer,
        }
        stored = {kind: [(row[0] or "").partition(" ")[0] for row in site.query(sql)] for kind, sql in queries.items()}
        counts = {kind: Counter(marks) for kind, marks in stored.items()}
        return [mark for kind, marks in self.acknowledged.items() for mark in marks if counts[kind][mark] != 1]

    def __len__(self) -> int:
        return sum(map(len, self.acknowledged.values()))

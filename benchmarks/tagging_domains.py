"""The domain classifier beside a plain linear SVM.

No set has domains, so its commonest tags stand in: a post that carries just one of them is filed under it.
"""

from collections import Counter
from pathlib import Path
from statistics import fmean

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.scoring import Item, read_lines, write_lines
from benchmarks.tagging_data import folder_of
from benchmarks.tagging_site import ScratchSite
from common.language.words import words

DOMAINS = 6


def _filed(posts: list[Item], commonest: list[str]) -> list[Item]:
    """Without their tags. A domain's name is a number, which gives nothing away."""
    found = ((post, [number for number, tag in enumerate(commonest) if tag in post["tags"]]) for post in posts)
    return [post | {"tags": [], "domain": f"section{held[0]}"} for post, held in found if len(held) == 1]


def measure(work: Path, name: str, weights: Path) -> dict[str, float]:
    train, test = (read_lines(folder_of(name) / f"{part}.jsonl.gz") for part in ("train", "test"))
    commonest = [tag for tag, _ in Counter(tag for post in train for tag in post["tags"]).most_common(DOMAINS)]
    train, test = _filed(train, commonest), _filed(test, commonest)
    site = ScratchSite({"TAGVINE_DATA_DIR": str(work / f"{name}-domains"), "TAGVINE_RANKER": str(weights)})
    site.manage("migrate")
    site.manage("import_posts", write_lines(work / "filed.jsonl", train))
    site.manage("train_tagger")
    ours = site.suggest(write_lines(work / "unfiled.jsonl", [post | {"domain": None} for post in test]))
    known, new = ([f"{post['title']} {post['text']}" for post in posts] for posts in (train, test))
    svm = make_pipeline(TfidfVectorizer(analyzer=words, sublinear_tf=True), LinearSVC(random_state=0))
    answers = {
        "domain": [answer["domain"] for answer in ours],
        "svm": svm.fit(known, [post["domain"] for post in train]).predict(new),
    }
    return {
        method: fmean(domain == post["domain"] for domain, post in zip(domains, test, strict=True))
        for method, domains in answers.items()
    }

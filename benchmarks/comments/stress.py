"""The miner on threads made hard on purpose: mixed, spammed, and very long."""

import random
from collections.abc import Sequence
from itertools import combinations, cycle, islice
from statistics import fmean

from benchmarks.comments.runs import Bench
from benchmarks.comments.scoring import scored_words
from benchmarks.scoring import Item

# The constants of the topics were chosen on mixes from other seeds.
MIXES, MIX_SEEDS = 60, range(1, 6)
SPAM = [
    "Visit {} today for a free Bitcoin giveaway and daily crypto prizes",
    "Buy cheap followers at {} now",
    "Contact Doctor {} on WhatsApp, his herbal medicine cured my diabetes and saved my marriage",
]
CHANGES = ["amazing", "friend", "quick", "really", "wow", "honestly", "tonight", "folks"]


def topic_agreement(bench: Bench, posts: Sequence[Item], seed: int) -> tuple[float, float]:
    """With three posts' comments shuffled together: the share of same-topic pairs of tags that come from one post,
    and the share of same-post pairs that share a topic. A tag comes from the post whose comments say it most."""
    chance = random.Random(seed)
    mixes = [[post["comments"][:100] for post in chance.sample(list(posts), 3)] for _ in range(MIXES)]
    pools = [[text for comments in mix for text in comments] for mix in mixes]
    lines = [{"id": n, "comments": chance.sample(pool, len(pool))} for n, pool in enumerate(pools)]
    purity, cover = [], []
    for mix, tags in zip(mixes, bench.mine(lines, "--limit", 30).tags.values(), strict=True):
        said = [[set(scored_words([text])) for text in comments] for comments in mix]
        placed = [(tag["topic"], _source(tag["label"], said)) for tag in tags]
        pairs = [(one[0] == other[0], one[1] == other[1]) for one, other in combinations(placed, 2)]
        purity.append(fmean(same_post for same_topic, same_post in pairs if same_topic))
        cover.append(fmean(same_topic for same_topic, same_post in pairs if same_post))
    return fmean(purity), fmean(cover)


def _source(label: str, said: list[list[set[str]]]) -> int:
    words = set(scored_words([label]))
    counts = [sum(words <= comment for comment in comments) for comments in said]
    return counts.index(max(counts))


def spam_reach(bench: Bench, posts: Sequence[Item]) -> float:
    """The share of threads whose top ten gains a word of twenty spam copies, each with one word changed."""
    chance, spammed, spam_words = random.Random(7), [], {}
    for post, pattern in zip(posts, cycle(SPAM)):
        brand = "".join(chance.choice("bdkmrvz") + chance.choice("aeiou") for _ in range(4)).title()
        spam, comments = pattern.format(brand), list(post["comments"])
        for _ in range(20):
            words = spam.split()
            words[chance.randrange(len(words))] = chance.choice(CHANGES)
            comments.insert(chance.randrange(len(comments)), " ".join(words))
        spammed.append({"id": post["id"], "comments": comments})
        spam_words[post["id"]] = set(scored_words([spam]))
    before, after = bench.mine(posts).labels, bench.mine(spammed).labels
    gained = {name: set(scored_words(after[name])) - set(scored_words(before[name])) for name in after}
    return fmean(bool(gained[name] & words) for name, words in spam_words.items())


def long_thread_cpu(bench: Bench, posts: Sequence[Item], size: int) -> float:
    """Each comment is the start of one real comment and the end of another, so that few are dropped as copies."""
    chance = random.Random(7)
    real = [text.split() for post in posts for text in post["comments"]]
    halves = zip(islice(cycle(real), size), chance.choices(real, k=size), strict=True)
    comments = [" ".join(first[: len(first) // 2] + last[len(last) // 2 :]) for first, last in halves]
    return bench.mine([{"id": "long", "comments": comments}]).cpu

"""What the ranker knows about each candidate word. Nothing here names a word, so the weights fit any site."""

import numpy as np

from comments.engine.candidates import Candidates
from comments.engine.tokens import Kind, Role
from common.language.lexicon import Speech, part_of_speech

Columns = dict[str, np.ndarray | float]


def features(candidates: Candidates) -> tuple[list[str], np.ndarray]:
    """The features' names, and a row of them for each candidate."""
    columns = _frequency(candidates) | _usage(candidates) | _language(candidates) | _site(candidates)
    rows = np.empty((len(candidates.keys), len(columns)), np.float32)
    for place, column in enumerate(columns.values()):
        rows[:, place] = column
    return list(columns), rows


def _rank(values: np.ndarray) -> np.ndarray:
    """log(1 + how many values are greater)."""
    return np.log1p(np.searchsorted(np.sort(-values), -values))


def _frequency(candidates: Candidates) -> Columns:
    thread, words = candidates.thread, candidates.words
    voices, size = thread.voices[words], max(thread.size, 1)
    threads_elsewhere, rate_elsewhere = candidates.elsewhere(words)
    keyness = candidates.keyness(words)
    return {
        "said": voices > 0,
        "voices": np.log1p(voices),
        "share of comments": np.sqrt(voices / size),
        "share of top voices": voices / max(voices.max(), 1),
        "voices rank": _rank(voices),
        "repeats": np.log((thread.uses[words] + 1) / (voices + 1)),
        "thread size": np.log(size),
        "comment length": np.log1p(len(thread.word) / size),
        "other threads": np.log1p(min(candidates.site.thread_count, 100)),
        "threads elsewhere": np.sqrt(threads_elsewhere),
        "rate elsewhere": np.log(rate_elsewhere),
        "lift": np.log1p(voices / size / rate_elsewhere),
        "keyness": np.log1p(keyness),
        "share of top keyness": np.sqrt(keyness / (keyness.max() or 1)),
        "keyness rank": _rank(keyness),
    }


def _usage(candidates: Candidates) -> Columns:
    thread, words = candidates.thread, candidates.words
    uses = thread.uses[words]
    mid_sentence, content = thread.mid_sentence & thread.content, thread.content
    role_before = candidates.role_before
    kind_before, kind_after = np.roll(thread.kind, 1), np.roll(thread.kind, -1)
    named = thread.count(thread.capital & mid_sentence)[words]
    masks = {
        "capital": thread.capital,
        "upper": thread.column("upper"),
        "possessive": thread.column("possessive"),
        "plural": thread.column("plural"),
        "starts sentence": ~thread.mid_sentence,
        "after article": role_before == Role.ARTICLE,
        "after preposition": role_before == Role.PREPOSITION,
        "after greeting": role_before == Role.GREETING,
        "after word": kind_before == Kind.WORD,
        "after filler": kind_before == Kind.FILLER,
        "before word": kind_after == Kind.WORD,
        "before number": kind_after == Kind.NUMBER,
        "before pause": kind_after <= Kind.MARK,
        "by quote": (kind_before == Kind.QUOTE) | (kind_after == Kind.QUOTE),
    }
    columns: Columns = {name: thread.count(mask & content)[words] / (uses + 0.5) for name, mask in masks.items()}
    keyness = np.zeros(len(thread.keys))
    keyness[words] = candidates.keyness(words)
    beside = np.sqrt(keyness / (keyness.max() or 1))[thread.word]
    beside = np.maximum(np.roll(beside, 1), np.roll(beside, -1))
    brevity = 1 / np.sqrt(np.bincount(thread.comment)[thread.comment])
    return columns | {
        "named": named / (thread.count(mid_sentence)[words] + 0.5),
        "named uses": np.log1p(named),
        "in a name": candidates.phrases.bound[words] / (uses + 0.5),
        "beside key words": np.bincount(thread.word, beside * content)[words] / (uses + 0.5),
        "in short comments": np.bincount(thread.word, brevity * content)[words] / (uses + 0.5),
    }


def _language(candidates: Candidates) -> Columns:
    keys, words = candidates.keys, candidates.words
    speech = np.array([part_of_speech(key) for key in keys])
    columns: Columns = {part.name.lower(): speech == part for part in Speech}
    return columns | {
        "commonness": candidates.commonness[words],
        "filler": candidates.kinds[words] == Kind.FILLER,
        "length": np.log([min(len(key), 12) for key in keys]),
        "digits": np.array([key.isascii() and not key.isalpha() for key in keys]),
    }


def _site(candidates: Candidates) -> Columns:
    site, keys = candidates.site, candidates.keys
    tagged = len(site.tagged)
    sources = (site.in_tags, site.said, site.said_in_tags, site.said_in_title, candidates.label_voices)
    polls = (candidates.votes, candidates.sharp_votes, candidates.ridge_votes)
    in_tags, said, said_in_tags, said_in_title, label_voices, votes, sharp_votes, ridge_votes = (
        np.array([counts.get(key, 0) for key in keys]) for counts in (*sources, *polls)
    )
    cosines = np.sort(candidates.cosines)[::-1][:10] if tagged else np.zeros(1)
    return {
        "tagged posts": np.log1p(min(tagged, 60)),
        "is in a tag": in_tags > 0,
        "share of tags": np.sqrt(in_tags / (tagged + 1)),
        "said on site": np.log1p(np.minimum(said, 60)),
        "tag when said": said_in_tags / (said + 1),
        "tag when unsaid": (in_tags - said_in_tags) / (tagged - said + 1),
        "said when tag": said_in_tags / (in_tags + 1),
        "title when said": said_in_title / (said + 1),
        "label voices": np.log1p(label_voices),
        "label share": np.sqrt(label_voices / max(candidates.thread.size, 1)),
        "vote": votes,
        "sharp vote": sharp_votes,
        "ridge vote": ridge_votes,
        "ridge gain": ridge_votes - in_tags / max(tagged, 1),
        "ridge rank": _rank(ridge_votes) * (tagged > 0),
        "vote rank": _rank(votes) * (tagged > 0),
        "nearest": cosines[0],
        "nearest's lead": (cosines[0] - cosines.mean()) / (cosines[0] or 1),
    }

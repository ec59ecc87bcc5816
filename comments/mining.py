"""Mining one post's approved comments, and keeping the result."""

from dataclasses import asdict
from functools import partial

from django.utils import timezone

from comments.background import load_site, tags_of
from comments.changes import lock_posts
from comments.dismissals import DismissalIndex, link_dismissals
from comments.engine import methods
from comments.engine.quotes import best_quotes
from comments.engine.results import Suggestion
from comments.engine.site import Vocabulary
from comments.invalidation import get_thread_versions
from comments.models import LISTED_SUGGESTIONS, Comment, Mining, ThreadProfile
from common.models import SiteSettings
from ontology_admin.models import Concept
from posts.models import Post

MAX_COMMENTS = 200_000


def mine(post_id: int) -> tuple[Mining, list[ThreadProfile], dict[int, str]]:
    """The result and the profiles computed for it, both unsaved, and the version of each thread that was read."""
    versions = get_thread_versions([post_id])
    read_at, method = timezone.now(), SiteSettings.load().mining_method
    newest = Comment.objects.minable().filter(post_id=post_id).order_by("-pk")[:MAX_COMMENTS]
    comments = list(newest.values_list("pk", "text"))[::-1]
    texts = [text for _, text in comments]
    thread = methods.read_thread(texts, method)
    site, profiles, profile_versions = load_site([thread], without=post_id)
    is_dismissed = partial(_is_dismissed, DismissalIndex(post_id), site.vocabulary)
    result = methods.mine_all(thread, site, method, LISTED_SUGGESTIONS, is_dismissed)
    suggestions = [
        {
            "label": one.label,
            "written": one.written or one.label,
            "concept": one.tag_id,
            "score": round(one.score, 4),
            "mentions": len(one.comments),
            "quotes": [comments[place][0] for place in quotes],
            "topic": one.topic,
            "cell": one.cell,
        }
        for one, quotes in zip(result.suggestions, best_quotes(texts, result.suggestions), strict=True)
    ]
    own_tags = tags_of(Concept.objects.filter(assignments__content_object_id=post_id))
    mining = Mining(
        post_id=post_id,
        method=method,
        read_at=read_at,
        comment_count=len(comments),
        suggestions=suggestions,
        cells=[asdict(cell) for cell in result.cells],
        mentions=methods.count_mentions(thread, own_tags),
    )
    return mining, profiles, versions | profile_versions


def _is_dismissed(dismissals: DismissalIndex, vocabulary: Vocabulary, suggestion: Suggestion) -> bool:
    synonyms = vocabulary.tags[suggestion.tag_id].synonyms if suggestion.tag_id else ()
    labels = [suggestion.label, suggestion.written or suggestion.label, *synonyms]
    return bool(dismissals.find_matches(labels, suggestion.tag_id))


def keep(mining: Mining, profiles: list[ThreadProfile], versions: dict[int, str]) -> None:
    """Call it in a transaction. It drops whatever was computed from a comment that has been edited or hidden since.

    A run that read the comments earlier never replaces one that read them later.
    """
    lock_posts(versions.keys())
    latest = get_thread_versions(list(Post.objects.filter(pk__in=versions).values_list("pk", flat=True)))
    unchanged = {post_id for post_id, version in latest.items() if version == versions[post_id]}
    if mining.pk in unchanged and not Mining.objects.filter(pk=mining.pk, read_at__gt=mining.read_at).exists():
        mining.save()
        # A tag that an author invents sends no `ontology_changed`.
        link_dismissals([one["concept"] for one in mining.suggestions if one["concept"]], mining.pk)
    ThreadProfile.objects.bulk_create([one for one in profiles if one.pk in unchanged], ignore_conflicts=True)

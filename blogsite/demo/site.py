"""The sample site that `start --demo` makes."""

import secrets
from datetime import UTC, datetime
from pathlib import Path

from django.db import transaction

from blogsite.accounts.people import add_person
from comments.demo import add_sample_threads
from common.errors import InputError
from common.files import read_json_lines
from common.models import Role, SiteSettings, User
from ontology_admin import starter_ontology
from ontology_admin.models import Concept
from posts.models import Post
from posts.saving import save_post
from posts.video.demo import add_sample_videos
from surveys.demo import add_sample_survey
from surveys.models import Survey


def install_demo() -> dict[str, str]:
    """Add the samples if they are not there. Returns new passwords for the sample accounts not yet used."""
    with transaction.atomic():
        if not Post.objects.filter(is_sample=True).exists():
            _add_samples()
        unused = User.objects.filter(username__in=Role.values, name__startswith="Sample ", last_login=None)
        return {user.username: _new_password(user) for user in unused.order_by("pk")}


def _add_samples() -> None:
    if any(model.objects.exists() for model in (Post, Survey, Concept, User)):
        raise InputError(
            "This site has real content or accounts, so --demo will not add samples to it. "
            "Start without --demo, or set TAGVINE_DATA_DIR to a new folder."
        )
    SiteSettings.objects.update_or_create(pk=1, defaults={"tagline": "A sample site that tags and sorts itself."})
    accounts = {role: add_person(role, role=role, name=f"Sample {role}") for role in Role.values}
    starter_ontology.install(accounts[Role.ADMIN])
    author = accounts[Role.AUTHOR]
    for _place, sample in read_json_lines(Path(__file__).with_name("posts.jsonl")):
        post = Post(author=author, is_sample=True, status=Post.Status.PUBLISHED, uid=f"sample:{sample['id']}")
        post.title, post.summary, post.text = sample["title"], sample["summary"], sample["text"]
        post.published_at = datetime.fromisoformat(sample["date"]).replace(tzinfo=UTC)
        save_post(post, author)
    add_sample_threads(add_sample_videos(author))
    add_sample_survey()


def _new_password(user: User) -> str:
    password = "-".join(secrets.token_hex(3) for _ in range(3))
    user.set_password(password)
    user.save(update_fields=["password"])
    return password

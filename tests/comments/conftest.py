import pytest

from comments.bulk import import_comments
from comments.engine.records import Remark
from common.models import User


@pytest.fixture
def post(make_post):
    return make_post("Curry night")


@pytest.fixture
def say(post):
    """`say(text)` stores a comment as an import would, and returns it."""

    def say(text="Hello", parent=None, user=None, post=post, **fields):
        account = {"username": user.username, "email": user.email} if user else {"author": "A guest"}
        key = f"said-{post.comments.count()}"
        import_comments({post.pk: [Remark(text, key, parent.key if parent else "", **account, **fields)]})
        post.refresh_from_db()
        return post.comments.get(key=key)

    return say


@pytest.fixture
def regular(say, make_post):
    """A reader who has had a comment approved elsewhere."""
    user = User.objects.create(username="regular", email="regular@example.org")
    say("An earlier remark", user=user, post=make_post("Earlier"))
    return user

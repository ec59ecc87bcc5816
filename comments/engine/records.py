"""A comment as files carry it, and its form in the JSON Lines post format."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from common import values
from common.errors import InputError

STATUSES = ("approved", "pending", "spam", "deleted")


@dataclass(slots=True)
class Remark:
    """`key` and `parent` tie a reply to its thread, within one post. `username` names an account on this site."""

    text: str
    key: str = ""
    parent: str = ""
    author: str = ""
    email: str = ""
    url: str = ""
    username: str = ""
    date: datetime | None = None
    status: str = "approved"
    is_pingback: bool = False


def remarks_from_json(comments: Any) -> list[Remark]:
    """A post's `comments`: strings, or objects with `text` and more."""
    return [_from_json(comment) for comment in values.listed(comments)]


def approved_texts(comments: Any) -> list[str]:
    """What the miner may read of a post's `comments`."""
    listed = values.listed(comments)
    if all(type(comment) is str for comment in listed):
        return listed
    return [
        remark.text for remark in remarks_from_json(listed) if remark.status == "approved" and not remark.is_pingback
    ]


def _from_json(comment: Any) -> Remark:
    if not isinstance(comment, dict):
        return Remark(values.text(comment, "comments"))
    fields = values.folded_keys(comment)
    if "text" not in fields:
        raise InputError("a comment needs a “text”.")
    if isinstance(author := fields.get("author"), dict):
        fields["author"] = author.get("name") or author.get("login")
    status = values.choice(fields.get("status"), "status of a comment", STATUSES)
    if status == "approved" and not values.flag(fields.get("approved"), "approved", default=True):
        status = "pending"
    key, parent, author, email, url, username = (
        values.line(fields.get(name), f"{name} of a comment")
        for name in ("id", "parent", "author", "email", "url", "username")
    )
    text, date = (
        values.text(fields["text"], "text of a comment"),
        values.moment(fields.get("date"), "date of a comment"),
    )
    return Remark(
        text, key, parent, author, email, url, username, date, status, values.flag(fields.get("pingback"), "pingback")
    )


def remark_to_json(remark: Remark) -> dict[str, Any]:
    optional = {
        "id": remark.key,
        "parent": remark.parent,
        "author": remark.author,
        "email": remark.email,
        "url": remark.url,
        "username": remark.username,
        "date": remark.date and remark.date.isoformat(),
        "pingback": remark.is_pingback,
    }
    return {"text": remark.text, "status": remark.status} | {name: value for name, value in optional.items() if value}

"""Runs a form's view once when a browser sends the same form twice, as after a double tap or a lost response."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import DatabaseError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from common.models.submission import Submission

RETENTION = timedelta(minutes=10)
VIEW_TIMEOUT = timedelta(seconds=60)  # after it, the first request's process is taken to have died
POLL_SECONDS = 0.1
_CLAIM = "tagvine.submission"


class DuplicateSubmissionMiddleware:
    """A repeat waits for the first request and gets its redirect. After any other response, the view runs again."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if claim := request.META.get(_CLAIM):
            _record_outcome(claim, request, response)
        return response

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *arguments: Any) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False) or not _has_nonce(request):
            return None
        claim = {"client": _compute_digest(request.META["CSRF_COOKIE"]), "fingerprint": _compute_fingerprint(request)}
        while earlier := _claim_or_get_earlier(**claim):
            if earlier.location:
                messages.info(request, _("This form had been sent already. It was counted once."))
                return HttpResponseRedirect(earlier.location)
            time.sleep(POLL_SECONDS)
        request.META[_CLAIM] = claim
        return None


def _has_nonce(request: HttpRequest) -> bool:
    """Whether the fields identify one rendering of a page. Django masks the CSRF token anew for each."""
    if "HX-Request" in request.headers or "CSRF_COOKIE" not in request.META:
        return False
    return "submission_id" in request.POST or len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH


def _compute_fingerprint(request: HttpRequest) -> str:
    files = [(field, [(file.name, file.size) for file in files]) for field, files in request.FILES.lists()]
    return _compute_digest(json.dumps([request.get_full_path(), list(request.POST.lists()), files]))


def _compute_digest(text: str) -> str:
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()


@transaction.atomic
def _claim_or_get_earlier(client: str, fingerprint: str) -> Submission | None:
    """Only the client's latest submission counts, so binning, restoring and binning again are three actions."""
    rows = Submission.objects.select_for_update()
    row, is_new = rows.get_or_create(client=client, defaults={"fingerprint": fingerprint})
    if is_new:
        return None
    lifetime = RETENTION if row.location else VIEW_TIMEOUT
    if row.fingerprint == fingerprint and timezone.now() - row.started_at < lifetime:
        return row
    Submission(client=client, fingerprint=fingerprint).save(force_update=True)
    return None


def _record_outcome(claim: dict[str, str], request: HttpRequest, response: HttpResponse) -> None:
    location = response.get("Location", "") if response.status_code in (302, 303) else ""
    has_failed = not location or location.startswith(reverse(settings.LOGIN_URL)) or _has_error_message(request)
    is_replayable = not has_failed and not request.session.modified  # a replay sets no session cookie
    rows = Submission.objects.filter(**claim)
    with suppress(DatabaseError):  # the view's own result matters more
        if is_replayable:
            rows.update(location=location)
        else:
            rows.delete()


def _has_error_message(request: HttpRequest) -> bool:
    storage: Any = messages.get_messages(request)
    was_used = storage.used
    has_error = any(message.level >= messages.ERROR for message in storage)
    storage.used = was_used  # iteration would otherwise consume the messages
    return has_error


def delete_expired_submissions() -> None:
    Submission.objects.filter(started_at__lt=timezone.now() - RETENTION).delete()

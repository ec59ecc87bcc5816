import json
import logging
from io import StringIO
from unittest.mock import Mock

import pytest
from django.db import OperationalError, connection
from django.test import Client
from pythonjsonlogger.json import JsonFormatter

from blogsite.accounts.first_run import setup_path
from blogsite.accounts.people import build_password_path
from blogsite.logs import RedactingFilter
from blogsite.settings.environment import collect_secret_values
from common.jobs.runner import record_failure
from common.models import Job
from common.redaction import redact_secrets

SECRET = "4f-d1c2b3-0123456789abcdef"


@pytest.fixture(params=[logging.Formatter(), JsonFormatter()], ids=["text", "json"])
def log(request, monkeypatch):
    """The output of the site's own log handler."""
    [handler] = [each for each in logging.root.handlers if RedactingFilter in map(type, each.filters)]
    monkeypatch.setattr(handler, "stream", StringIO())
    monkeypatch.setattr(handler, "formatter", request.param)
    return handler.stream


@pytest.mark.parametrize("error", [RuntimeError("Bug"), OperationalError("Down")], ids=["500", "503"])
def test_a_failed_request_logs_no_secret_from_its_url(log, admin, error):
    paths = [build_password_path(admin), setup_path(), f"/accounts/confirm-email/MQ:{SECRET}/", "/surveys/unlisted/"]
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    for path in paths:
        client.post(path)
    with connection.execute_wrapper(Mock(side_effect=error)):
        for path in paths:
            assert client.get(path, {"note": SECRET}).status_code >= 500
    output = log.getvalue()
    assert "/accounts/password/reset/key/" in output and str(error) in output
    assert [path for path in paths if path.split("/")[-2][-20:] in output] == []
    assert SECRET not in output


def test_tracebacks_extra_fields_and_job_errors_are_redacted(log, db):
    try:
        raise ValueError(f"Cannot open redis://:{SECRET}@127.0.0.1/0")
    except ValueError as error:
        logging.getLogger("library").exception("%d of %s", 1, error, extra={"data": {"error": error}})
        job = Job.objects.create(name="broken")
        record_failure(Job.objects.all(), job, str(error))
    assert "Traceback" in log.getvalue() and SECRET not in log.getvalue()
    assert Job.objects.get().error == "Cannot open redis://:[redacted]@127.0.0.1/0"
    if log.getvalue().startswith("{"):
        assert json.loads(log.getvalue())["message"].startswith("1 of Cannot open")


@pytest.mark.parametrize(
    "template",
    [
        "postgres://me:{}@db/blog",
        "smtps://me@example.org:{}@mail.example.org",
        "host=db password={} user=me",
        "Authorization: Bearer {}",
        "/accounts/login/?next=%2Faccounts%2Fpassword%2Freset%2Fkey%2F{}%2F",
        "/accounts/password/reset/key/{}",
        "https://s3.example.org/file?X-Amz-Signature={}&a=1",
    ],
)
def test_a_secret_is_masked_and_its_context_kept(template):
    assert redact_secrets(template.format(SECRET)) == template.format("[redacted]")


def test_a_configured_password_is_masked_anywhere(settings, monkeypatch):
    monkeypatch.setenv("TAGVINE_EMAIL_URL", "smtp://me:open%20sesame@127.0.0.1")
    settings.SECRET_VALUES = collect_secret_values()
    assert redact_secrets("535 open sesame is wrong") == "535 [redacted] is wrong"

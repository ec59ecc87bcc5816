"""Outgoing e-mail, against a real SMTP server on loopback."""

import email
import email.policy
import re
import runpy
import socket
import ssl
import zipfile
from contextlib import contextmanager
from datetime import timedelta
from io import StringIO

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.conf import settings as django_settings
from django.core.mail import send_mail
from django.core.management import call_command
from django.utils import timezone

from blogsite.accounts.people import delete_account
from blogsite.backup.making import make_backup
from blogsite.jobs import prune
from blogsite.mail import send_email
from blogsite.settings import services
from common.jobs import runner
from common.models import Job, OutgoingEmail, SiteSettings, User
from tests.conftest import PASSWORD
from tests.operations.certificates import create_loopback_certificate
from tests.support.jobs import run_jobs
from tests.support.processes import free_port
from tests.support.taxonomy import select

NEW_PASSWORDS = {"password1": "another long passphrase", "password2": "another long passphrase"}


class MailServer:
    def __init__(self):
        self.port, self.messages = free_port(), []
        self.recipient_reply, self.data_reply = "250 OK", "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.recipient_reply.startswith("250"):
            envelope.rcpt_tos.append(address)
        return self.recipient_reply

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.messages.append(message)
        return self.data_reply.format(link=extract_link(message))

    @contextmanager
    def listen(self, **options):
        controller = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="localhost", **options)
        controller.start()
        try:
            yield
        finally:
            controller.stop()


@pytest.fixture
def mail_server(settings, db):
    server = MailServer()
    settings.SENDS_EMAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "optional"
    settings.MAILERS = {
        "default": {"BACKEND": "blogsite.mail.QueueingEmailBackend"},
        "smtp": {"OPTIONS": {"host": "127.0.0.1", "port": server.port, "timeout": 30}},
    }
    return server


def extract_link(message):
    return re.search(r"http://\S+", message.get_content())[0]


def attempt_delivery():
    """Make every waiting message due, and run each job once."""
    jobs = Job.objects.filter(name=send_email.name, state="waiting")
    jobs.update(run_at=timezone.now())
    for pk in list(jobs.order_by("pk").values_list("pk", flat=True)):
        runner.run(pk)


def request_reset(client, user):
    return client.post("/accounts/password/reset/", {"email": user.email}, follow=True)


def test_sign_up_reset_and_invitation_outlast_an_outage(mail_server, admin, reader, client_for):
    SiteSettings(pk=1, name="ครัว\nไทย").save()
    signup = {"username": "newcomer", "email": "newcomer@example.org", **NEW_PASSWORDS}
    assert "on its way to newcomer@" in client_for().post("/accounts/signup/", signup, follow=True).text
    assert "on its way" in request_reset(client_for(), reader).text
    invitation = {"username": "guest", "email": "guest@example.org", "role": "author"}
    assert "on its way to guest@" in client_for(admin).post("/studio/site/people/", invitation).text

    two_days_ago = timezone.now() - timedelta(days=2)
    for model in (Job, OutgoingEmail):
        model.objects.update(created_at=two_days_ago)
    for _ in range(3 * runner.MAX_ATTEMPTS + 1):
        attempt_delivery()
    assert "ConnectionRefusedError" in client_for(admin).get("/studio/site/jobs/").text

    with mail_server.listen():
        attempt_delivery()
        attempt_delivery()
    messages = {message["To"]: message for message in mail_server.messages}
    assert len(mail_server.messages) == len(messages) == 3
    assert messages[reader.email]["Subject"].startswith("[ครัว ไทย]")
    assert not OutgoingEmail.objects.exists()
    client = client_for()
    client.post(client.get(extract_link(messages[reader.email])).url, NEW_PASSWORDS)
    assert User.objects.get(pk=reader.pk).check_password(NEW_PASSWORDS["password1"])


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtps"])
@pytest.mark.filterwarnings("ignore:Requiring AUTH while not", "ignore:Session.login_data")
def test_the_password_and_message_go_only_to_a_verified_server(mail_server, settings, monkeypatch, tmp_path, scheme):
    certificate, key = create_loopback_certificate(tmp_path)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    logins = []

    def authenticate(server, session, envelope, mechanism, credentials):
        logins.append(tuple(credentials))
        return AuthResult(success=True)

    def attempt_delivery_to(host):
        monkeypatch.setenv("TAGVINE_EMAIL_URL", f"{scheme}://cook:p%40ss@{host}:{mail_server.port}")
        settings.MAILERS = runpy.run_path(services.__file__)["MAILERS"]
        attempt_delivery()
        return Job.objects.get(name=send_email.name).error

    send_mail("Subject", "http://site.example/link", None, ["reader@example.org"])
    if scheme == "smtp+tls":
        with mail_server.listen():
            assert "STARTTLS extension not supported" in attempt_delivery_to("127.0.0.1")
    tls_options = {"ssl_context": context, "auth_require_tls": False} if scheme == "smtps" else {"tls_context": context}
    with mail_server.listen(authenticator=authenticate, **tls_options):
        assert "self-signed" in attempt_delivery_to("127.0.0.1")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert "mismatch" in attempt_delivery_to("localhost")
        assert logins == mail_server.messages == []
        attempt_delivery_to("127.0.0.1")
    assert (logins, len(mail_server.messages)) == ([(b"cook", b"p@ss")], 1)


def test_a_silent_server_costs_one_timeout_for_all_waiting_messages(mail_server, settings):
    settings.MAILERS["smtp"]["OPTIONS"]["timeout"] = 0.1
    send_mail("Subject", "Body", None, [f"reader{number}@example.org" for number in range(5)])
    OutgoingEmail.objects.update(created_at=timezone.now() - timedelta(hours=1))
    with socket.create_server(("127.0.0.1", mail_server.port)):
        attempt_delivery()
    assert Job.objects.filter(state="waiting", run_at__gt=timezone.now()).count() == 5
    assert Job.objects.filter(error__contains="timed out").count() == 1


@pytest.mark.parametrize(
    ("replies", "expected_state"),
    [
        ({"recipient_reply": "450 Greylisted"}, "waiting"),
        ({"recipient_reply": "550 No such mailbox"}, "failed"),
        ({"data_reply": "451 Cannot check {link}"}, "waiting"),
        ({"data_reply": "554 Blocked {link}"}, "failed"),
    ],
)
def test_only_a_permanent_rejection_erases_the_message(mail_server, admin, client_for, replies, expected_state):
    vars(mail_server).update(replies)
    request_reset(client_for(), admin)
    with mail_server.listen():
        attempt_delivery()
    job = Job.objects.get(name=send_email.name)
    assert (job.state, OutgoingEmail.objects.exists()) == (expected_state, expected_state == "waiting")
    assert next(iter(replies.values()))[:11] in job.error
    assert not any(extract_link(message).split("/")[-2] in job.error for message in mail_server.messages)


def test_a_message_is_erased_when_it_expires_its_job_fails_or_its_account_is_deleted(mail_server, reader):
    send_mail("Subject", "Body", None, ["expired@example.org", "crashed@example.org", reader.email, "kept@example.org"])
    OutgoingEmail.objects.filter(recipient="expired@example.org").update(created_at=timezone.now() - runner.MAX_OUTAGE)
    send_email.rows(OutgoingEmail.objects.get(recipient="crashed@example.org").pk).update(state="failed")
    delete_account(reader)
    attempt_delivery()
    assert Job.objects.filter(state="failed", error__contains="within 3 days").count() == 1
    prune.enqueue()
    run_jobs(prune.name)
    assert OutgoingEmail.objects.get().recipient == "kept@example.org"


@pytest.mark.django_db(transaction=True)
def test_no_link_or_session_key_is_readable_in_the_database_or_a_backup(mail_server, admin, client_for, tmp_path):
    client = client_for(admin)
    token = client.post(f"/studio/site/people/{admin.pk}/", {"invite": ""}).context["link"].split("/")[-2]
    outgoing = OutgoingEmail.objects.get()
    assert token[:20] not in outgoing.encrypted_content
    make_backup(tmp_path / "site.zip")
    with zipfile.ZipFile(tmp_path / "site.zip") as archive:
        content = b"".join(map(archive.read, archive.namelist())).decode()
    for secret in (token, outgoing.encrypted_content, client.cookies[django_settings.SESSION_COOKIE_NAME].value):
        assert secret not in content


def test_without_a_mail_server_no_page_promises_a_message(admin, client_for, capfd, caplog, settings):
    settings.MAILERS = {"default": {"BACKEND": "django.core.mail.backends.dummy.EmailBackend"}}
    client = client_for(admin)
    responses = [
        client_for().get("/accounts/password/reset/"),
        request_reset(client_for(), admin),
        client_for().get("/accounts/confirm-email/"),
        client.get("/accounts/email/"),
        client.post("/accounts/email/", {"action_add": "", "email": "second@example.org"}, follow=True),
        client.post("/accounts/email/", {"action_send": "", "email": admin.email}, follow=True),
    ]
    for response in responses:
        [text] = select(response, "//main")
        assert "This site sends no e-mail" in text
        assert not re.search(r"\bsent\b|on its way|we'll send|confirmation link", text, re.IGNORECASE)
    assert "second@example.org" in responses[-1].text
    assert "/reset/key/" not in "".join([*capfd.readouterr(), caplog.text])


def test_a_locked_out_admin_gets_a_link_from_the_command_line(admin, client):
    TOTP.activate(admin, generate_totp_secret())
    call_command("password_link", "Admin", "--remove-two-factor", stdout=(output := StringIO()), stderr=StringIO())
    client.post(client.get(output.getvalue().strip()).url, NEW_PASSWORDS)
    assert client.post("/accounts/login/", {"login": "admin", "password": PASSWORD}).status_code == 200
    assert client.post("/accounts/login/", {"login": "admin", "password": NEW_PASSWORDS["password1"]}).url == "/studio/"

"""Outgoing e-mail: a request stores each message, and a job delivers it to the SMTP server."""

import base64
import email.policy
import smtplib
from collections.abc import Sequence
from contextlib import suppress
from email.utils import make_msgid, parseaddr
from typing import TYPE_CHECKING, cast

from django.core.mail import EmailMessage, mailers
from django.core.mail.backends import smtp
from django.core.mail.backends.base import BaseEmailBackend
from django.db import transaction
from django.db.models import Min
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.encoding import punycode

from common.errors import InputError
from common.jobs import Run, job
from common.jobs.runner import MAX_OUTAGE, compute_outage_delay
from common.models import Job, OutgoingEmail
from common.outages import ServiceUnavailableError

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

SMTP_MAILER = "smtp"


class QueueingEmailBackend(BaseEmailBackend):
    """Enqueues a job for each recipient, in the caller's transaction."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        with transaction.atomic():
            for message in email_messages:
                # Django's default Message-ID needs a DNS lookup, which has no timeout.
                domain = punycode(parseaddr(message.from_email)[1].rpartition("@")[2])
                message.extra_headers.setdefault("Message-ID", make_msgid(domain=domain))
                content = _build_cipher().encrypt(message.message(policy=email.policy.SMTP).as_bytes()).decode()
                for recipient in message.recipients():
                    outgoing = OutgoingEmail(sender=message.from_email, recipient=recipient, encrypted_content=content)
                    outgoing.save()
                    send_email.enqueue(outgoing.pk)
        return len(email_messages)


def _build_cipher() -> Fernet:
    """Encryption keeps links out of database dumps, upgrade copies and the freed pages of a deleted row."""
    from cryptography.fernet import Fernet  # every process imports this module, and few of them send e-mail

    return Fernet(base64.urlsafe_b64encode(salted_hmac("outgoing e-mail", "", algorithm="sha256").digest()))


@job("site.send_email")
def send_email(run: Run) -> None:
    row = OutgoingEmail.objects.filter(pk=run.key)
    if (outgoing := row.first()) is None:
        raise InputError("The message is no longer stored, so it cannot be sent. Request a new one.")
    try:
        if outgoing.created_at < timezone.now() - MAX_OUTAGE:
            raise InputError(f"It was not accepted within {MAX_OUTAGE.days} days. {run.job.error}")
        _deliver_email(outgoing)
    except InputError as error:
        row.delete()
        raise InputError(f"The message to {outgoing.recipient} was not sent, and is erased. {error}") from error
    with run.finishing():
        row.delete()


def _deliver_email(outgoing: OutgoingEmail) -> None:
    """Raise `InputError` if the failure is permanent, and `ServiceUnavailableError` if a retry may succeed."""
    from cryptography.fernet import InvalidToken

    if SMTP_MAILER not in mailers:
        raise ServiceUnavailableError("TAGVINE_EMAIL_URL is not set for this worker.")
    backend = cast(smtp.EmailBackend, mailers[SMTP_MAILER])
    try:
        content = _build_cipher().decrypt(outgoing.encrypted_content)
        sender, recipient = backend.prep_address(outgoing.sender), backend.prep_address(outgoing.recipient)
    except InvalidToken as error:
        raise InputError("It was stored under another secret key.") from error
    except ValueError as error:
        raise InputError(str(error)) from error
    try:
        backend.open()
        assert backend.connection
        backend.connection.sendmail(sender, [recipient], content)
    except smtplib.SMTPRecipientsRefused as error:
        raise _build_rejection_error(*error.recipients[recipient]) from error
    except smtplib.SMTPDataError as error:
        raise _build_rejection_error(error.smtp_code, error.smtp_error) from error
    except OSError as error:  # including a rejected login or sender, which an admin can correct
        _postpone_other_emails()
        raise ServiceUnavailableError(f"The mail server failed: {type(error).__name__}: {error}") from error
    finally:
        with suppress(OSError):  # a failed QUIT must not cause an accepted message to be sent again
            backend.close()


def _build_rejection_error(code: int, reply: bytes | str) -> Exception:
    message = f"The mail server replied {code} {reply.decode(errors='replace') if isinstance(reply, bytes) else reply}"
    return InputError(message) if code >= 500 else ServiceUnavailableError(message)


def _postpone_other_emails() -> None:
    """Otherwise each waiting message would occupy the `quick` worker for one timeout."""
    oldest_created_at = OutgoingEmail.objects.aggregate(oldest=Min("created_at"))["oldest"] or timezone.now()
    run_at = timezone.now() + compute_outage_delay(oldest_created_at)
    waiting_jobs = Job.objects.filter(name=send_email.name, state=Job.State.WAITING, run_at__lt=run_at)
    waiting_jobs.update(run_at=run_at, sent_at=None)


def delete_abandoned_emails() -> None:
    """Delete the messages whose job failed without reaching its own cleanup, as when its worker crashed."""
    for pk in list(OutgoingEmail.objects.values_list("pk", flat=True)):
        if not send_email.rows(pk).exclude(state=Job.State.FAILED).exists():
            OutgoingEmail.objects.filter(pk=pk).delete()


def cancel_emails_to(addresses: Sequence[str]) -> None:
    outgoing = OutgoingEmail.objects.filter(recipient__in=addresses)
    Job.objects.filter(name=send_email.name, key__in=[str(pk) for pk in outgoing.values_list("pk", flat=True)]).delete()
    outgoing.delete()

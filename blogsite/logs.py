"""The filter through which every log record passes."""

import copy
import logging
from contextlib import suppress

from django.http import HttpRequest
from django.urls import Resolver404, resolve

from common.redaction import MASK, redact_secrets

SECRET_URL_PARAMETERS = ("code", "key", "token")

_formatter = logging.Formatter()


class RedactingFilter(logging.Filter):
    """Masks secrets in the message, the traceback and the extra fields, all of which the JSON format prints."""

    def filter(self, record: logging.LogRecord) -> logging.LogRecord:
        record = copy.copy(record)
        request = vars(record).pop("request", None)  # Django adds it, and its repr includes the query string
        path_secrets = _get_path_secrets(request) if isinstance(request, HttpRequest) else []
        with suppress(TypeError, ValueError):  # a filter that raises would fail the code that logs
            record.msg = record.getMessage()
        record.msg, record.args = str(record.msg), None
        if record.exc_info:
            record.exc_text, record.exc_info = _formatter.formatException(record.exc_info), None
        for name, value in vars(record).items():
            if not isinstance(value, int | float | None):
                text = str(value)
                for secret in path_secrets:
                    text = text.replace(f"/{secret}/", f"/{MASK}/")
                vars(record)[name] = redact_secrets(text)
        return record


def _get_path_secrets(request: HttpRequest) -> list[str]:
    try:
        parameters = (request.resolver_match or resolve(request.path_info)).kwargs
    except Resolver404:
        return []
    return [str(parameters[name]) for name in SECRET_URL_PARAMETERS if name in parameters]

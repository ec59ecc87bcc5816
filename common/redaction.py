"""Removing secrets from text that is logged or stored as a job's error."""

import re

from django.conf import settings

MASK = "[redacted]"
MIN_LITERAL_LENGTH = 8  # a shorter password also occurs in ordinary text, where masking it would reveal it

_SLASH = "(?:/|%2F)"
# Group 1 of each pattern is the context that is kept.
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(://[^\s:/]{0,256}:)[^\s/]{1,1024}(?=@)",
        rf"({_SLASH}(?:reset{_SLASH}key|confirm-email|setup){_SLASH})(?:[\w:-]|%3A){{16,}}",
        r"(\bBearer )[\w.~+/=-]{8,}",
        r"((?:password|secret|token|signature|credential)=)[^\s&'\",)]+",
    )
]


def redact_secrets(text: str) -> str:
    """Mask one-time links, tokens, passwords in URLs, and the values in `settings.SECRET_VALUES`."""
    for value in settings.SECRET_VALUES:
        if len(value) >= MIN_LITERAL_LENGTH:
            text = text.replace(value, MASK)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{MASK}", text)
    return text

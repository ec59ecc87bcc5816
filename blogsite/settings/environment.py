"""Reading settings from the environment. Every error names the variable at fault."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def choice(name: str, *options: str) -> str:
    """One of the options; the first is the default."""
    value = text(name, options[0]).lower()
    if value not in options:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(options)}, not {value!r}.")
    return value


def count(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def address(name: str, *schemes: str) -> SplitResult | None:
    if not (value := text(name)):
        return None
    with suppress(ValueError):
        parts = urlsplit(value)
        # An unescaped "/" or "#" in a password would turn its first part into the port, which errors then quote.
        if parts.scheme in schemes and parts.hostname and parts.port != 0 and "@" not in parts.path + parts.fragment:
            return parts
    # The value is not repeated, as it may hold a password.
    raise ImproperlyConfigured(
        f"{name} must be an address like {schemes[0]}://host[:port], with any password percent-encoded."
    )


def collect_secret_values() -> list[str]:
    """Return the tokens and passwords in the environment, the latter both as written and percent-decoded."""
    values = [text(name) for name in ("TAGVINE_METRICS_TOKEN", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")]
    for name in ("DATABASE_URL", "REDIS_URL", "TAGVINE_EMAIL_URL", "TAGVINE_S3_ENDPOINT"):
        with suppress(ValueError):
            password = urlsplit(text(name)).password or ""
            values += [password, unquote(password)]
    return list(dict.fromkeys(filter(None, values)))


def data_folder() -> Path:
    folder = Path(text("TAGVINE_DATA_DIR", "tagvine-data")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"TAGVINE_DATA_DIR: cannot make {folder} ({error.strerror}).") from error
    return folder


def stored_secret(path: Path) -> str:
    """The secret in a file, made on first use. Linking a finished file keeps racing processes on one value."""
    try:
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.link(draft.name, path)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"TAGVINE_DATA_DIR: cannot use {path} ({error.strerror}).") from error


DATA_DIR = data_folder()

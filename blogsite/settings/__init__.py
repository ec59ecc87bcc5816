"""One set of settings for every use. What differs between sites comes from the environment."""

from importlib.util import find_spec
from pathlib import Path
from zoneinfo import available_timezones

from django.core.exceptions import ImproperlyConfigured

from blogsite.settings import environment
from blogsite.settings.accounts import *  # noqa: F403
from blogsite.settings.api import *  # noqa: F403
from blogsite.settings.environment import DATA_DIR
from blogsite.settings.middleware import *  # noqa: F403
from blogsite.settings.security import *  # noqa: F403
from blogsite.settings.services import *  # noqa: F403

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries `templates` and `static` inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

INSTALLED_APPS = [
    "blogsite",
    "blogsite.transfer",
    "blogsite.backup",
    "comments",
    "surveys",
    "posts",
    "posts.reading",
    "posts.search",
    "posts.video",
    "tagging",
    "ontology_admin",
    "common",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "taggit",
]

ROOT_URLCONF = "blogsite.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "common.templatetags.pages",
                "common.templatetags.remembered",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "common.site.context",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

STATIC_URL = "/static/"
STATIC_ROOT = DATA_DIR / "static"
STATIC_ROOT.mkdir(exist_ok=True)
STATICFILES_DIRS: list[Path | tuple[str, Path]] = [_ASSETS / "static"]
if (_plotly := find_spec("plotly")) and _plotly.origin:
    STATICFILES_DIRS.append(("plotly", Path(_plotly.origin).parent / "package_data"))

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("th", "ไทย")]
LOCALE_PATHS = [_PACKAGE / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_SAMESITE = "Lax"
TIME_ZONE = environment.text("TAGVINE_TIME_ZONE", "UTC")
if TIME_ZONE != "UTC" and TIME_ZONE not in available_timezones():
    raise ImproperlyConfigured(f"TAGVINE_TIME_ZONE must be a name like Asia/Bangkok, not {TIME_ZONE!r}.")

SECRET_VALUES = [SECRET_KEY, *environment.collect_secret_values()]  # noqa: F405
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {"()": "pythonjsonlogger.json.JsonFormatter", "fmt": "%(asctime)s %(levelname)s %(name)s %(message)s"},
    },
    "filters": {"redact": {"()": "blogsite.logs.RedactingFilter"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "filters": ["redact"],
            "formatter": environment.choice("TAGVINE_LOG_FORMAT", "text", "json"),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        "tagvine": {"level": environment.choice("TAGVINE_LOG_LEVEL", "warning", "info").upper()},
    },
}

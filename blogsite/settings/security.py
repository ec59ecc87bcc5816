"""Who may reach the site, and what browsers may do with its pages."""

from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP

from blogsite.settings import environment

DEBUG = environment.choice("TAGVINE_DEBUG", "0", "1") == "1"
SECRET_KEY = environment.text("TAGVINE_SECRET_KEY") or environment.stored_secret(environment.DATA_DIR / "secret-key")
if len(SECRET_KEY) < 50:
    raise ImproperlyConfigured("TAGVINE_SECRET_KEY must be 50 or more random characters.")
METRICS_TOKEN = environment.text("TAGVINE_METRICS_TOKEN")

# Forwarding headers are believed only as far back as this many proxies, so a client cannot forge its address.
TRUSTED_PROXIES = ALLAUTH_TRUSTED_PROXY_COUNT = environment.count("TAGVINE_TRUSTED_PROXIES", 0)
if TRUSTED_PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

SILENCED_SYSTEM_CHECKS = ["mail.E001"]  # a site without a mail server is supported, and uses the dummy backend

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
SITE_URL = ""
if _site := environment.address("TAGVINE_SITE_URL", "https", "http"):
    SITE_URL = f"{_site.scheme}://{_site.netloc}"
    ALLOWED_HOSTS.append(_site.netloc.removesuffix(f":{_site.port}"))
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
    if _site.scheme == "https":
        if not TRUSTED_PROXIES:
            raise ImproperlyConfigured(
                "TAGVINE_TRUSTED_PROXIES must count the proxies in front (usually 1) when TAGVINE_SITE_URL is https."
            )
        SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
        SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
        SECURE_HSTS_SECONDS = 365 * 24 * 3600
        # Subdomains and the browsers' preload list bind the whole domain, which is not a blog's to decide.
        SILENCED_SYSTEM_CHECKS += ["security.W005", "security.W021"]

CSRF_FAILURE_VIEW = "blogsite.errors.csrf_failure"
SECURE_REFERRER_POLICY = "strict-origin-when-cross-origin"  # video hosts refuse to play with no referrer
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src-attr": [CSP.UNSAFE_INLINE],  # the site's colour and chart geometry; posts cannot carry styles
    "img-src": [CSP.SELF, "data:", "blob:", "https:"],
    "media-src": [CSP.SELF, "blob:", "https:"],
    "frame-src": ["https:"],  # PeerTube runs on any host
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5_000
MAX_REQUESTS_AT_ONCE = 4096  # for each web process

from blogsite.settings import environment

MIDDLEWARE = [
    "blogsite.operations.metrics.MetricsMiddleware",
    "common.pagecache.PageCacheMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "common.pagecache.CompressionMiddleware",
    "django.middleware.http.ConditionalGetMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "common.submissions.DuplicateSubmissionMiddleware",
    "common.site.TimeZoneMiddleware",
    "blogsite.errors.ErrorMiddleware",
]

PAGE_CACHE_BYTES = environment.count("TAGVINE_PAGE_CACHE_MB", 64) * 2**20
# These addresses hold no stored page, so they need not ask the database for its version.
PAGE_CACHE_SKIPS = ("/static/", "/media/", "/api/", "/healthz", "/readyz", "/metrics")
# Apps and models that no stored page reads. A write to any other table empties the cache.
PAGE_CACHE_IGNORES = [
    *["account", "knox", "mfa", "sessions", "surveys"],
    *["common.Job", "common.OutgoingEmail", "common.Submission"],
    *["posts.Autosave", "posts.Revision", "video.Transfer"],
]

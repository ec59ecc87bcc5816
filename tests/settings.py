"""The real settings, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

os.environ["TAGVINE_DATA_DIR"] = tempfile.mkdtemp(prefix="tagvine-test-")
atexit.register(shutil.rmtree, os.environ["TAGVINE_DATA_DIR"], ignore_errors=True)
# Tests flush what they use, so they never take a real site's addresses.
os.environ["DATABASE_URL"] = os.environ.get("TAGVINE_TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = os.environ.get("TAGVINE_TEST_REDIS_URL", "")
if os.environ["REDIS_URL"] and (worker := os.environ.get("PYTEST_XDIST_WORKER")):
    # A Redis database for each parallel worker. pytest-django does the same for the SQL database.
    os.environ["REDIS_URL"] = urlsplit(os.environ["REDIS_URL"])._replace(path=worker.removeprefix("gw")).geturl()
for name in ("TAGVINE_S3_BUCKET", "TAGVINE_SITE_URL", "TAGVINE_EMAIL_URL", "TAGVINE_TIME_ZONE"):
    os.environ.pop(name, None)

from blogsite.settings import *  # noqa: E402, F403
from blogsite.settings import DATA_DIR, DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}  # a file, which other processes can open
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher", "django.contrib.auth.hashers.PBKDF2PasswordHasher"]

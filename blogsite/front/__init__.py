"""What the web server serves. The event loop talks to clients, so that Django's threads never wait for one."""

import atexit
import gc
import time

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from blogsite.query_timeout import enable_query_timeout

_django = get_wsgi_application()

from blogsite.front.bridge import Front  # noqa: E402 - it imports models, which the line above has set up

enable_query_timeout()
application = Front(_django)

# Load every view now, and hide all this code from the collector, whose full passes would stop a page to walk it.
reverse("posts:list")
gc.freeze()

# granian 3.0 aborts with a Rust panic if Python exits before the server's own threads have wound down.
atexit.register(time.sleep, 0.1)

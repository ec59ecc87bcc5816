"""Per-view exceptions to the Content Security Policy."""

from typing import Any

from django.conf import settings
from django.utils.csp import CSP
from django.views.decorators.csp import csp_override

_policy: dict[str, Any] = settings.SECURE_CSP

# For pages whose library inserts <style> elements without a nonce: plotly and Swagger UI.
allow_inline_styles = csp_override({**_policy, "style-src": [CSP.SELF, CSP.UNSAFE_INLINE]})

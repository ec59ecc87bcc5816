import codecs
from typing import Any

import orjson
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from common.errors import InputError
from common.models import Role
from common.roles import SignedInRequest, requires
from ontology_admin.engine.sparql import TABLE_TYPES
from ontology_admin.querying import EXAMPLES, run_query, sandbox

ROWS_SHOWN = 1000
TEXT_SHOWN = 200_000


@requires(Role.READER)
@require_safe
def query_page(request: SignedInRequest) -> HttpResponse:
    query = request.GET.get("query", "")
    context: dict[str, Any] = {"query": query or EXAMPLES[0][1], "examples": EXAMPLES, "limits": sandbox.limits}
    try:
        if query and "download" in request.GET:
            answer = run_query(request, query, "text/csv")
            name = "results.csv" if answer.media_type == "text/csv" else "results.ttl"
            content = codecs.BOM_UTF8 + answer.content if answer.media_type == "text/csv" else answer.content
            return HttpResponse(
                content, answer.media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'}
            )
        if query:
            context |= _shown(*run_query(request, query))
    except InputError as error:
        context["error"] = str(error)
    return render(request, "ontology/query.html", context)


def _shown(media_type: str, content: bytes) -> dict[str, Any]:
    if media_type not in TABLE_TYPES:
        return {"text": content[:TEXT_SHOWN].decode(errors="ignore"), "is_answered": True}
    result = orjson.loads(content)
    if "boolean" in result:
        return {"text": str(result["boolean"]).lower(), "is_answered": True}
    names, rows = result["head"]["vars"], result["results"]["bindings"]
    cells = [[row.get(name, {}).get("value", "") for name in names] for row in rows[:ROWS_SHOWN]]
    return {"names": names, "rows": cells, "total": len(rows), "is_answered": True}

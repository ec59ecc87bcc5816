from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from common.errors import InputError
from common.models import Role
from common.roles import SignedInRequest, requires
from ontology_admin.health import checks
from ontology_admin.models import IgnoredFinding
from ontology_admin.pages.shared import changed, render_merge_confirmation
from ontology_admin.reports import UnconfirmedImpactError


@requires(Role.EDITOR)
@require_safe
def overview(request: SignedInRequest) -> HttpResponse:
    found = [(name, checks.CHECKS[name], count) for name, count in checks.count_findings().items()]
    return render(request, "ontology/health.html", {"checks": found})


@requires(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
def check(request: SignedInRequest, name: str) -> HttpResponse:
    if name not in checks.CHECKS:
        raise Http404
    try:
        if request.method == "POST":
            return _act(request, name)
    except UnconfirmedImpactError as error:
        return render_merge_confirmation(request, error)
    except InputError as error:
        messages.error(request, str(error))
    page = Paginator(checks.findings(name), 50).get_page(request.GET.get("page"))
    rows = [(row, request.POST.get(f"value-{row['key']}", "")) for row in checks.present(list(page))]
    ignored = IgnoredFinding.objects.filter(check_name=name).count()
    context = {"name": name, "check": checks.CHECKS[name], "page": page, "rows": rows, "ignored": ignored}
    return render(request, "ontology/check.html", context)


def _act(request: SignedInRequest, name: str) -> HttpResponse:
    data, address = request.POST, request.get_full_path()
    if "unignore" in data:
        checks.stop_ignoring(name)
    elif "ignore" in data:
        checks.ignore(name, data.getlist("keys"))
    else:
        typed = {
            key.removeprefix("value-"): str(text) for key, text in data.items() if key.startswith("value-") and text
        }
        values = typed if checks.CHECKS[name].asks_for else dict.fromkeys(data.getlist("keys"), "")
        if not values:
            raise InputError(_("Tick or fill in some rows first."))
        return changed(request, checks.fix(request.user, name, values, data.get("agreed", "")), address)
    return redirect(address)

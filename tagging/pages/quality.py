from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from common.errors import InputError
from common.models import Job, Role, SiteSettings
from common.roles import SignedInRequest, requires
from ontology_admin.concepts import find_unique_concept
from ontology_admin.editing import flag_concepts
from ontology_admin.models import Concept
from tagging import quality
from tagging.jobs import measure_tagger, retrain_tagger
from tagging.learning.store import retrain_soon

BARRED_LISTED = 200


@requires(Role.EDITOR)
def overview(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        try:
            _act(request)
        except InputError as error:
            messages.error(request, str(error))
        return redirect("tagging:quality")
    jobs = (measure_tagger.latest(), retrain_tagger.latest())
    context = quality.report() | {
        "method": SiteSettings.load().get_tagging_method_display(),
        "failures": [job.error for job in jobs if job and job.state == Job.State.FAILED],
        "barred": Concept.objects.filter(is_barred=True).by_name()[:BARRED_LISTED],
    }
    return render(request, "tagging/quality.html", context)


def _act(request: SignedInRequest) -> None:
    action = request.POST.get("action")
    if action == "measure":
        quality.measure_soon()
    elif action == "retrain":
        retrain_soon(at_once=True)
    elif "bar" in request.POST:
        concept = _set_barred(request, request.POST["bar"], True)
        messages.success(request, _("“%(tag)s” will no longer be suggested.") % {"tag": concept.label})
    elif "allow" in request.POST:
        concept = _set_barred(request, request.POST["allow"], False)
        messages.success(request, _("“%(tag)s” can be suggested again.") % {"tag": concept.label})


def _set_barred(request: SignedInRequest, tag: str, is_barred: bool) -> Concept:
    if (concept := find_unique_concept(tag)) is None:
        raise InputError(_("There is no tag called “%(tag)s”.") % {"tag": tag[:100]})
    flag_concepts(request.user, [concept.pk], "is_barred", is_barred)
    return concept

"""The admin's view of the job table, by page and by API."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from blogsite.operations.health import stalled_queues
from common.api import IsAdmin
from common.jobs import runner
from common.models import Job, Role
from common.plans import along_its_order
from common.roles import SignedInRequest, requires


@requires(Role.ADMIN)
def job_list(request: SignedInRequest) -> HttpResponse:
    counts = dict(Job.objects.values_list("state").annotate(Count("pk")))
    state = request.GET.get("state", "")
    jobs = Job.objects.filter(state=state) if state else Job.objects.exclude(state=Job.State.DONE)
    context = {
        "page": Paginator(jobs.order_by("state", "-pk"), 50).get_page(request.GET.get("page")),
        "state": state,
        "states": [(value, label, counts.get(value, 0)) for value, label in Job.State.choices],
        "stalled": stalled_queues(),
    }
    return render(request, "operations/jobs.html", context)


@requires(Role.ADMIN)
@require_POST
def retry(request: SignedInRequest, pk: int) -> HttpResponse:
    runner.retry(get_object_or_404(Job, pk=pk))
    messages.success(request, _("The job will run again."))
    return redirect("jobs")


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = (
            "id name key queue state attempts progress_done progress_total error created_at run_at finished_at".split()
        )


class JobViewSet(viewsets.ReadOnlyModelViewSet):
    permission_classes = [IsAdmin]
    queryset = Job.objects.all()
    serializer_class = JobSerializer
    filterset_fields = ["state", "queue", "name"]
    lookup_value_regex = r"[0-9]{1,18}"

    def paginate_queryset(self, queryset: Any) -> Any:
        return super().paginate_queryset(along_its_order(queryset))  # most jobs have one state, and one name

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        runner.retry(self.get_object())
        return Response(JobSerializer(Job.objects.get(pk=pk)).data)

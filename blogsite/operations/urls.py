from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from blogsite.operations import health, job_list, metrics, site_settings
from blogsite.schema import Generator
from common.csp import allow_inline_styles

router = SimpleRouter()
router.register("jobs", job_list.JobViewSet, "api-job")

urlpatterns = [
    path("healthz", health.healthz),
    path("readyz", health.readyz),
    path("metrics", metrics.metrics),
    path("studio/site/settings/", site_settings.settings_page, name="site_settings"),
    path("studio/site/jobs/", job_list.job_list, name="jobs"),
    path("studio/site/jobs/<int:pk>/retry/", job_list.retry, name="retry_job"),
    path("api/v1/site/", site_settings.SettingsView.as_view()),
    path("api/v1/schema/", SpectacularAPIView.as_view(generator_class=Generator), name="schema"),
    path("api/v1/docs/", allow_inline_styles(SpectacularSwaggerSplitView.as_view())),
    path("api/v1/", include(router.urls)),
]

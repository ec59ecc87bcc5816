from django.urls import include, path, re_path
from rest_framework.routers import SimpleRouter

from tagging.api import managing, suggestions
from tagging.pages import quality, review, runs
from tagging.panel import views as panel

app_name = "tagging"

router = SimpleRouter()
router.register("tagging/runs", managing.RunViewSet, "api-run")
router.register("tagging", managing.TaggerViewSet, "api")

urlpatterns = [
    path("studio/posts/tag-panel/", panel.redraw, name="panel"),
    path("studio/posts/tag-completions/", panel.complete, name="completions"),
    path("studio/tagging/", review.queue, name="review"),
    path("studio/tagging/runs/", runs.runs, name="runs"),
    path("studio/tagging/runs/<int:pk>/", runs.run, name="run"),
    path("studio/tagging/quality/", quality.overview, name="quality"),
    path("api/v1/suggestions/", suggestions.TextSuggestions.as_view(), name="api-suggestions"),
    re_path(
        r"^api/v1/posts/(?P<post_id>[0-9]{1,18})/suggestions/$",
        suggestions.PostSuggestions.as_view(),
        name="api-post-suggestions",
    ),
    path("api/v1/tagging/review/", managing.ReviewQueue.as_view(), name="api-review"),
    path("api/v1/", include(router.urls)),
]

from django.urls import include, path
from rest_framework.routers import SimpleRouter

from comments.api.comments import CommentViewSet, ImportView
from comments.api.mining import MiningViewSet
from comments.views import discussion, importing, moderation, viewers

app_name = "comments"

router = SimpleRouter(use_regex_path=False)
router.register("comments", CommentViewSet, basename="api-comment")
router.register("viewer-tags", MiningViewSet, basename="api-viewer-tags")

urlpatterns = [
    path("comments/on/<int:post_id>/", discussion.add, name="add"),
    path("comments/<int:pk>/edit/", discussion.edit, name="edit"),
    path("comments/<int:pk>/delete/", discussion.delete, name="delete"),
    path("comments/<int:pk>/report/", discussion.report, name="report"),
    path("studio/posts/comments/", moderation.queue, name="queue"),
    path("studio/posts/<int:pk>/comments/", moderation.queue, name="post_queue"),
    path("studio/posts/<int:pk>/comments/open/", moderation.set_open, name="set_open"),
    path("studio/posts/<int:pk>/comments/import/", importing.import_file, name="import"),
    path("studio/posts/<int:pk>/viewers/", viewers.viewers, name="viewers"),
    path("api/v1/posts/<int:pk>/comments/import/", ImportView.as_view(), name="api-import"),
    path("api/v1/", include(router.urls)),
]

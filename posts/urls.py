from django.urls import include, path
from rest_framework.routers import SimpleRouter

from posts.api import originals
from posts.api import views as api
from posts.uploads import views as uploads
from posts.writing import editor, listing, revisions

app_name = "posts"

router = SimpleRouter()
router.register("posts", api.PostViewSet, "api")
router.register(r"posts/(?P<post_id>[0-9]{1,18})/revisions", api.RevisionViewSet, "api-revision")

urlpatterns = [
    path("media/<slug:token>/<str:name>", uploads.serve, name="upload"),
    path("studio/posts/", listing.post_list, name="list"),
    path("studio/posts/new/", editor.new, name="new"),
    path("studio/posts/<int:pk>/", editor.edit, name="edit"),
    path("studio/posts/<int:pk>/discard/", editor.discard_autosave, name="discard_autosave"),
    path("studio/posts/<int:pk>/revisions/", revisions.revisions, name="revisions"),
    path("studio/posts/<int:pk>/revisions/<int:revision_pk>/", revisions.revisions, name="revision"),
    path("api/v1/", include(router.urls)),
    path("api/v1/preview/", api.PreviewView.as_view(), name="preview"),
    path("api/v1/uploads/", api.UploadView.as_view(), name="uploads"),
    path("api/v1/uploads/<slug:token>/original/", originals.OriginalView.as_view()),
]

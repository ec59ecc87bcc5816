from django.urls import include, path
from rest_framework.routers import SimpleRouter

from blogsite.transfer import api, old_addresses, views

app_name = "transfer"

router = SimpleRouter()
router.register("imports", api.ImportViewSet, basename="api-import")
router.register("exports", api.ExportViewSet, basename="api-export")

urlpatterns = [
    path("studio/site/import/", views.move_in, name="move_in"),
    path("studio/site/import/<int:pk>/", views.one_import, name="import"),
    path("studio/site/import/<int:pk>/discard/", views.discard_import, name="discard_import"),
    path("studio/site/export/", views.move_out, name="move_out"),
    path("studio/site/export/<int:pk>/download/", views.download, name="download"),
    path("studio/site/export/<int:pk>/discard/", views.discard_export, name="discard_export"),
    path("studio/posts/<int:pk>/expiry/", views.edit_expiry, name="expiry"),
    path("api/v1/", include(router.urls)),
    *old_addresses.urlpatterns,
]

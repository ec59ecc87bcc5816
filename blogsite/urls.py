from django.urls import include, path

urlpatterns = [
    path("", include("posts.reading.urls")),
    path("", include("posts.search.urls")),
    path("", include("posts.urls")),
    path("", include("posts.video.urls")),
    path("", include("comments.urls")),
    path("", include("tagging.urls")),
    path("", include("ontology_admin.urls")),
    path("", include("surveys.urls")),
    path("", include("blogsite.transfer.urls")),
    path("", include("blogsite.accounts.urls")),
    path("", include("blogsite.operations.urls")),
]

handler400 = "blogsite.errors.bad_request"
handler403 = "blogsite.errors.forbidden"
handler404 = "blogsite.errors.not_found"
handler500 = "blogsite.errors.server_error"

from django.urls import include, path

from posts.video import api, caption_views, panel, watching

app_name = "video"

in_the_editor = [
    path("", panel.state, name="state"),
    path("upload/", panel.upload, name="upload"),
    path("link/", panel.link, name="link"),
    path("remove/", panel.remove, name="remove"),
    path("cancel/", panel.cancel, name="cancel"),
    path("retry/", panel.retry, name="retry"),
    path("original/", panel.download_original, name="original"),
    path("convert/", panel.reconvert, name="convert"),
    path("captions/", caption_views.add_captions, name="add_captions"),
    path("captions/form/", caption_views.show_form, name="captions_form"),
    path("captions/remove/", caption_views.remove_captions, name="remove_captions"),
]
in_the_api = [
    path("", api.VideoView.as_view(), name="api"),
    path("upload/", api.UploadView.as_view(), name="api_upload"),
    path("upload/<slug:upload>/bytes", api.PieceView.as_view(), name="api_piece"),
    path("retry/", api.RetryView.as_view(), name="api_retry"),
    path("original/", api.OriginalView.as_view(), name="api_original"),
    path("convert/", api.ConvertView.as_view(), name="api_convert"),
    path("captions/<slug:language>/", api.CaptionsView.as_view(), name="api_captions"),
]
urlpatterns = [
    path("media/videos/<slug:token>/<int:quality>.mp4", watching.rendition, name="rendition"),
    path("media/captions/<int:pk>/<slug:language>.vtt", watching.captions, name="captions"),
    path("studio/posts/<int:pk>/video/", include(in_the_editor)),
    path("api/v1/posts/<int:id>/video/", include(in_the_api)),
]

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from common.models import Role, SiteSettings
from common.roles import has_role
from common.serving import send_file
from posts.models import Post, Upload


@require_safe
def serve(request: HttpRequest, token: str, name: str) -> HttpResponseBase:
    upload = get_object_or_404(Upload, token=token)
    showing = Post.objects.filter(uploads=upload)
    is_public = showing.public().exists() or SiteSettings.load().logo_url == upload.get_absolute_url()
    if not (is_public or _may_see_unpublished(request, upload)):
        raise Http404
    width = next((width for width in upload.smaller_widths if str(width) == request.GET.get("w")), None)
    # Other types, such as HTML and SVG, could run scripts as this site.
    is_shown = upload.content_type == "image/webp" or upload.content_type.startswith(("audio/", "video/"))
    download_as = "" if is_shown else upload.name
    return send_file(
        request, upload.storage_name(width), upload.content_type, public=is_public, download_as=download_as
    )


def _may_see_unpublished(request: HttpRequest, upload: Upload) -> bool:
    if not has_role(request.user, Role.AUTHOR):
        return False
    is_theirs = upload.owner_id == request.user.pk or has_role(request.user, Role.EDITOR)
    return is_theirs or Post.objects.editable_by(request.user).filter(uploads=upload).exists()

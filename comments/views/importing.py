"""Importing a file from a post's Comments page, with a question wherever the file is ambiguous."""

from dataclasses import asdict, fields, replace
from urllib.parse import urlencode

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from comments import importing
from comments.engine.readers import ReadOptions, read_comments
from comments.uploads import find_upload, store_upload
from comments.views.moderation import own_post
from common.errors import AmbiguousInputError, InputError
from common.models import Role
from common.roles import SignedInRequest, requires
from posts.models import Post


@require_http_methods(["GET", "HEAD", "POST"])
@requires(Role.AUTHOR)
def import_file(request: SignedInRequest, pk: int) -> HttpResponse:
    """`upload` and `name` identify a kept file. The other parameters are the answers given so far."""
    post, parameters = own_post(request, pk), request.POST if request.method == "POST" else request.GET
    if "upload" not in parameters:
        return _import_new_upload(request, post) if request.method == "POST" else _redirect_to_queue(post)
    token, name = parameters.get("upload", ""), parameters.get("name", "").replace("\0", "")
    if (storage_name := find_upload(token, post.pk, request.user.pk)) is None:
        messages.warning(request, _("That file has been imported or cancelled already, or has expired."))
        return _redirect_to_queue(post)
    options = _parse_options(parameters)
    if request.method != "POST":
        return _render_question(request, post, storage_name, token, name, options)
    if "cancel" not in parameters:
        try:
            with default_storage.open(storage_name) as file, importing.copy_to_path(file, name) as path:
                _add_report_messages(request, importing.import_file(post, path, options))
        except AmbiguousInputError:
            return _redirect_to_question(request, token, name, options)
        except InputError as error:  # a wrong answer may be the cause, so the questions start again
            messages.error(request, str(error))
            return _redirect_to_question(request, token, name, ReadOptions())
    default_storage.delete(storage_name)
    return _redirect_to_queue(post)


def _import_new_upload(request: SignedInRequest, post: Post) -> HttpResponse:
    file, options = request.FILES.get("file"), _parse_options(request.POST)
    if file is None or not file.name:
        messages.error(request, _("Choose a file first."))
        return _redirect_to_queue(post)
    try:
        with importing.copy_to_path(file, file.name) as path:
            _add_report_messages(request, importing.import_file(post, path, options))
    except AmbiguousInputError:
        return _redirect_to_question(request, store_upload(file, post.pk, request.user.pk), path.name, options)
    except InputError as error:
        messages.error(request, str(error))
    return _redirect_to_queue(post)


def _render_question(
    request: SignedInRequest, post: Post, storage_name: str, token: str, name: str, options: ReadOptions
) -> HttpResponse:
    context = {"post": post, "name": name, "hidden_fields": _build_parameters(token, name, options)}
    try:
        with default_storage.open(storage_name) as file, importing.copy_to_path(file, name) as path:
            read_comments(path, options)
    except AmbiguousInputError as question:
        other_fields = _build_parameters(token, name, replace(options, **{question.option: None}))
        context |= {"question": question, "hidden_fields": other_fields}
    except InputError as error:
        context["error"] = str(error)
    return render(request, "comments/import_question.html", context)


def _parse_options(parameters: QueryDict) -> ReadOptions:
    return ReadOptions(**{field.name: parameters.get(field.name) or None for field in fields(ReadOptions)})


def _build_parameters(token: str, name: str, options: ReadOptions) -> dict[str, str]:
    return {"upload": token, "name": name} | {option: value for option, value in asdict(options).items() if value}


def _add_report_messages(request: SignedInRequest, report: importing.ImportReport) -> None:
    messages.success(request, _("Comments added: %(added)d. Already there: %(already_there)d.") % asdict(report))
    for omission in report.left_out:
        messages.warning(request, _("Left out: %(what)s") % {"what": omission})


def _redirect_to_question(request: SignedInRequest, token: str, name: str, options: ReadOptions) -> HttpResponse:
    return redirect(f"{request.path}?{urlencode(_build_parameters(token, name, options))}")


def _redirect_to_queue(post: Post) -> HttpResponse:
    return redirect("comments:post_queue", post.pk)

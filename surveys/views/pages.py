"""What the analyst's pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from common.errors import InputError
from common.models import Role
from common.roles import requires
from surveys.models import Survey


def survey_page(
    view: Callable[Concatenate[HttpRequest, Survey, ...], HttpResponseBase],
) -> Callable[..., HttpResponseBase]:
    """Keep a view to analysts, and hand it the survey that the address names."""

    @requires(Role.ANALYST)
    @wraps(view)
    def with_survey(request: HttpRequest, survey: int, **kwargs: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(Survey, pk=survey), **kwargs)

    return with_survey


def show(request: HttpRequest, survey: Survey, template: str, **context: Any) -> HttpResponse:
    return render(request, f"surveys/{template}.html", {"survey": survey, **context})


def posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


def saved[AnyForm: forms.BaseForm](form: AnyForm, save: Callable[[AnyForm], object]) -> bool:
    """Save a valid form. A refusal goes onto the form, so that what was typed stays."""
    try:
        if form.is_valid():
            save(form)
    except InputError as error:
        form.add_error(None, str(error))
    return form.is_valid()


def valid_data(form: forms.Form) -> dict[str, Any]:
    """For small forms that have no page of their own."""
    if not form.is_valid():
        raise InputError(" ".join(str(message) for errors in form.errors.values() for message in errors))
    return form.cleaned_data

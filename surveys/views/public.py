"""The form that visitors answer."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from common.errors import RateLimitError
from common.models import Role
from common.roles import has_role
from surveys.answering import AnswerForm, limit_answers
from surveys.models import Survey
from surveys.views.pages import posted


@never_cache
def answer(request: HttpRequest, code: str) -> HttpResponse:
    """An analyst can look at the form while it is closed."""
    survey = get_object_or_404(Survey, code=code)
    is_shown = "thanks" not in request.GET and (survey.is_open or has_role(request.user, Role.ANALYST))
    form, status = AnswerForm(survey, posted(request), request.POST.get("version", "")) if is_shown else None, 200
    if form is not None and survey.is_open and form.is_valid():
        try:
            limit_answers(request)
        except RateLimitError as error:
            form.add_error(None, str(error))
            status = 429
        else:
            form.save()
            return redirect(f"{survey.form_path}?thanks")
    context = {"survey": survey, "form": form, "thanks": "thanks" in request.GET}
    return render(request, "surveys/form.html", context, status=status)

from django.urls import URLPattern, URLResolver, include, path

from surveys.api.routes import router
from surveys.views import building, collecting, importing, public, segments

app_name = "surveys"

survey_pages = [
    path("", segments.dashboard, name="dashboard"),
    path("questions/", building.questions, name="questions"),
    path("questions/<int:pk>/", building.edit_question, name="question"),
    path("questions/<int:pk>/arrange/", building.arrange_question, name="arrange"),
    path("sharing/", building.sharing, name="sharing"),
    path("qr.png", building.qr_code, name="qr"),
    path("delete/", building.delete_survey, name="delete"),
    path("imports/", importing.imports, name="imports"),
    path("imports/<int:pk>/", importing.preview, name="preview"),
    path("imports/<int:pk>/undo/", collecting.undo_import, name="undo_import"),
    path("respondents/", collecting.respondents, name="respondents"),
    path("respondents/<int:pk>/", collecting.respondent, name="respondent"),
    path("words/", collecting.words, name="words"),
    path("words/choose/", collecting.choose_meaning, name="choose"),
    path("runs/", segments.run_list, name="runs"),
    path("runs/new/", segments.new_run, name="new_run"),
    path("runs/<int:pk>/", segments.show_run, name="run"),
    path("cuts/<int:pk>/", segments.show_cut, name="cut"),
    path("cuts/<int:pk>/edit/", segments.edit_cut, name="edit_cut"),
    path("cuts/<int:pk>/report/", segments.show_cut, {"template": "report"}, name="report"),
    *(
        path(f"{place}respondents.{extension}", segments.export, {"extension": extension}, name=extension)
        for extension in ("csv", "xlsx")
        for place in ("", "cuts/<int:pk>/")
    ),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("surveys/<slug:code>/", public.answer, name="form"),
    path("studio/surveys/", building.survey_list, name="list"),
    path("studio/surveys/<int:survey>/", include(survey_pages)),
    path("api/v1/", include(router.urls)),
]

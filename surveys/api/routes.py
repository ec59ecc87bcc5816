from rest_framework.routers import SimpleRouter

from surveys.api import answers, imports, questionnaires, segments

IN_SURVEY = "surveys/<int:survey>/"

router = SimpleRouter(use_regex_path=False)
router.register("surveys", questionnaires.SurveyViewSet, "api-survey")
router.register("survey-forms", answers.FormViewSet, "api-form")
router.register(IN_SURVEY + "questions", questionnaires.QuestionViewSet, "api-question")
router.register(IN_SURVEY + "respondents", answers.RespondentViewSet, "api-respondent")
router.register(IN_SURVEY + "imports", imports.ImportViewSet, "api-import")
router.register(IN_SURVEY + "words", answers.WordViewSet, "api-word")
router.register(IN_SURVEY + "runs", segments.RunViewSet, "api-run")
router.register(IN_SURVEY + "cuts", segments.CutViewSet, "api-cut")

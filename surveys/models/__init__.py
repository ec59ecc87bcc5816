from surveys.models.answers import (
    ErasedRespondent,
    ImportedFile,
    QuestionSet,
    Respondent,
    RespondentRevision,
    WordChoice,
)
from surveys.models.questionnaire import Question, Survey, TaxonomyName
from surveys.models.segments import Cut, Run

__all__ = [
    "Cut",
    "ErasedRespondent",
    "ImportedFile",
    "Question",
    "QuestionSet",
    "Respondent",
    "RespondentRevision",
    "Run",
    "Survey",
    "TaxonomyName",
    "WordChoice",
]

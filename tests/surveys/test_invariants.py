"""Seeded properties of generated surveys. Each has a test that breaks the product to show that the check can fail."""

import random

import pytest

from common.models import Job
from surveys import question_editing
from surveys.answering import AnswerForm
from surveys.erasing import deletion
from surveys.importing import uploads
from surveys.meanings import choose_meaning
from surveys.models import Cut, Question, Survey
from surveys.question_editing import EditIntent
from surveys.questionnaires import save_question
from surveys.respondents import search_respondents
from surveys.segmenting.runs import cut_run, pin, rename_segment
from surveys.stored import unpack
from tests.support.jobs import run_jobs
from tests.surveys.inspection import compute_cut, find_text_locations

SEEDS = range(3)
QUESTIONS = {
    "By": ("single", ["Bus", "Car", "Train"]),
    "Saw": ("multiple", ["Birds", "Dunes", "Seals"]),
    "Rating": ("scale", ["Poor", "Fair", "Good", "Don't know"]),
    "Score": ("scale", ["0", "5", "10"]),
    "Why": ("word", []),
    "Note": ("text", []),
}
# Texts that read as a blank, a non-response, a list, or one another.
WORDINGS = ["N/A", "-", "Don't know", "Not sure", "a, b; c", "yes", "YES", "Yes.", "รถไฟ", "=sum", "None", "Other"]
TEXT_KEYS = {"title", "label", "steps"}


class GeneratedSurvey:
    """Respondents from the form and from a file, with a filtered run and a pinned cut.

    `secrets` has the words that each of three respondents typed.
    """

    def __init__(self, survey, seed, as_upload):
        self.survey, self.generator = survey, random.Random(seed)
        self.secrets = [[f"secret{author}{column}x{seed}q" for column in "abcd"] for author in range(3)]
        self.questions = {
            title: save_question(Question(survey=survey, title=title, kind=kind, options=options))
            for title, (kind, options) in QUESTIONS.items()
        }
        for _ in range(12):
            self.send(self.generate_answers())
        self.questions["Saw"].options += ["Whales"]
        save_question(self.questions["Saw"])
        self.send(self.generate_answers() | {"Why": self.secrets[0][2], "Note": " ".join(self.secrets[0])})
        rows = [self.generate_answers() for _ in range(24)]
        for by, saw, why, note in self.secrets[1:]:
            rows.append(self.generate_answers() | {"By": f"With {by}", "Saw": ["Birds", saw], "Why": why, "Note": note})
        self.table = [["Timestamp", *QUESTIONS]] + [
            [f"2026-05-01 10:{minute:02}:00", *(row | {"Saw": ";".join(row["Saw"])}).values()]
            for minute, row in enumerate(rows)
        ]
        uploads.confirm_upload(uploads.preview_upload(survey, as_upload(self.table)), {})
        run_jobs("surveys.import")
        chosen = [*self.generator.sample(QUESTIONS["By"][1], 2), f"With {self.secrets[1][0]}"]
        self.filtered = compute_cut(
            survey, segments=2, filters=[{"question": self.questions["By"].pk, "answers": chosen}]
        )
        self.pinned = compute_cut(survey, segments=3, method=self.generator.choice(["default", "paper"]))
        pin(survey, self.pinned)

    def generate_answers(self):
        choose = self.generator.choice
        answers = {title: choose(question.options or ["rest", "work"]) for title, question in self.questions.items()}
        return answers | {"Saw": self.generator.sample(self.questions["Saw"].options, choose([1, 2]))}

    def send(self, answers):
        form = AnswerForm(self.survey, {self.questions[title].key: value for title, value in answers.items()})
        assert form.is_valid(), form.errors
        form.save()

    def correct_every_wording(self):
        for question in self.survey.questions.all():
            is_numeric = question == self.questions["Score"]  # Correcting one number to another does change it.
            wordings = [*WORDINGS, *([] if is_numeric else [*question.options, "7", "70", "700"])]
            texts = self.generator.sample(list(dict.fromkeys(wordings)), len(question.options))
            corrections = dict(zip(question.options, texts, strict=True))
            question.title, question.options = f"Reworded {self.generator.random()}", texts
            save_question(question, EditIntent("correction", corrections))

    def compute_figures(self):
        """The stored cuts' figures, and those of the same runs computed afresh."""
        stored = [Cut.objects.get(pk=cut.pk) for cut in (self.filtered, self.pinned)]
        fresh = [compute_cut(self.survey, **cut.run.settings) for cut in stored]
        return [(strip_texts(cut.profile), unpack(cut.members)["labels"].tolist()) for cut in (*stored, *fresh)]


def strip_texts(value):
    if isinstance(value, dict):
        return {key: strip_texts(item) for key, item in value.items() if key not in TEXT_KEYS}
    return list(map(strip_texts, value)) if isinstance(value, list) else value


@pytest.fixture
def generate_survey(survey, as_upload, django_capture_on_commit_callbacks):
    def generate_survey(seed):
        with django_capture_on_commit_callbacks(execute=True):
            return GeneratedSurvey(survey, seed, as_upload)

    return generate_survey


@pytest.mark.parametrize("seed", SEEDS)
def test_correcting_any_wording_changes_no_figure(generate_survey, seed):
    generated = generate_survey(seed)
    expected = generated.compute_figures()
    for _ in range(2):
        generated.correct_every_wording()
    assert generated.compute_figures() == expected


def test_the_figures_do_change_if_options_lose_their_identity(generate_survey, monkeypatch):
    generated = generate_survey(0)
    expected = generated.compute_figures()
    monkeypatch.setattr(question_editing, "_pair_options", lambda *arguments, **options: {})
    generated.correct_every_wording()
    assert generated.compute_figures() != expected


@pytest.fixture
def copy_secrets(as_upload):
    def copy_secrets(generated):
        """Put the typed words wherever the product or an analyst can."""
        survey = generated.survey
        uploads.preview_upload(survey, as_upload(generated.table))
        cut_run(generated.pinned.run, 12)
        for number, words in enumerate(generated.secrets, start=1):
            choose_meaning(survey, words[2], None)
            rename_segment(generated.pinned, number, f"Like {words[2]}")
            Job.objects.create(name="surveys.run", queue="slow", state="failed", error=f"KeyError: '{words[2]}'")
            file = survey.imports.get(state="done")
            file.notes.append(f"The row “{words[2]}” was left out.")
            file.save()
        Survey.objects.update(settings=generated.filtered.run.settings)

    return copy_secrets


@pytest.fixture
def delete_author(survey, django_capture_on_commit_callbacks):
    def delete_author(words):
        """Return where the author's words remain, before any job has run."""
        with django_capture_on_commit_callbacks(execute=True):
            deletion.delete_respondent(search_respondents(survey, words[2]).get())
        return set().union(*map(find_text_locations, words))

    return delete_author


@pytest.mark.parametrize("seed", SEEDS)
def test_a_deleted_respondents_text_is_in_no_table_or_file(generate_survey, copy_secrets, delete_author, seed):
    generated = generate_survey(seed)
    copy_secrets(generated)
    if seed % 2:
        generated.correct_every_wording()
    *deleted, kept = generated.generator.sample(generated.secrets, 3)
    for words in deleted:
        assert delete_author(words) == set()
    run_jobs("surveys.forget", "surveys.refresh")
    assert not any(find_text_locations(word) for words in deleted for word in words)
    assert find_text_locations(kept[2]) >= {"surveys_respondent", "surveys_wordchoice", "surveys_cut"}


def test_the_scan_finds_every_copy_if_erasure_is_disabled(generate_survey, copy_secrets, delete_author, monkeypatch):
    generated = generate_survey(0)
    copy_secrets(generated)
    monkeypatch.setattr(deletion, "erase_traces", lambda *arguments, **options: set())
    tables = {"question", "cut", "wordchoice", "importedfile"}
    assert delete_author(generated.secrets[1]) >= {"common_job", "stored file", *(f"surveys_{name}" for name in tables)}

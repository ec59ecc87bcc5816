"""The site's taxonomies as the engine takes them, and the choices that analysts make in them."""

from django.db import transaction
from django.utils.translation import gettext as _

from common.errors import InputError
from common.language.wordnet import get_wordnet
from ontology_admin.models import Concept
from surveys import jobs
from surveys.engine.columns import answer_key
from surveys.engine.matching import Meanings
from surveys.engine.taxonomy import Taxonomy, WordNetTaxonomy
from surveys.models import Survey, TaxonomyName, WordChoice
from surveys.models.answers import MAX_WORD_LENGTH
from surveys.site_ontology import site_ontology


def load_meanings(taxonomy: str) -> Meanings:
    rows = WordChoice.objects.filter(taxonomy=taxonomy).values_list("word", "concept", "sense", "fits_none")
    # A choice whose concept was deleted waits, unused, in case that is undone.
    choices = {word: concept or sense for word, concept, sense, fits_none in rows if concept or sense or fits_none}
    return Meanings(_wordnet() if taxonomy == TaxonomyName.WORDNET else site_ontology(), choices)


def _wordnet() -> Taxonomy:
    if (wordnet := get_wordnet()) is None:
        raise InputError(_("WordNet is not installed. An admin can name its folder in TAGVINE_WORDNET_DIR."))
    return WordNetTaxonomy(wordnet)


@transaction.atomic
def choose_meaning(survey: Survey, word: str, concept: int | None) -> None:
    """Remember a concept of the survey's taxonomy for the word, or with None that no concept fits."""
    chosen: dict[str, object] = {"concept": None, "sense": None, "fits_none": concept is None}
    if concept is not None and survey.taxonomy == TaxonomyName.WORDNET:
        _wordnet().name(concept)  # Refuses a sense that does not exist.
        chosen["sense"] = concept
    elif concept is not None:
        chosen["concept"] = Concept.objects.public().filter(pk=concept).first()
        if chosen["concept"] is None:
            raise InputError(_("There is no such concept. It may have been merged or deleted."))
    WordChoice.objects.update_or_create(taxonomy=survey.taxonomy, word=_key(word), defaults=chosen)
    jobs.refresh_survey.enqueue(survey.pk, delay=jobs.REFRESH_DELAY)


def concept_named(survey: Survey, name: str) -> int:
    concepts = load_meanings(survey.taxonomy).taxonomy.candidates(name)[1]
    if not concepts:
        raise InputError(_("No concept is called “%(name)s”. An editor can add it to the ontology.") % {"name": name})
    return concepts[0]


@transaction.atomic
def forget_meaning(survey: Survey, word: str) -> None:
    WordChoice.objects.filter(taxonomy=survey.taxonomy, word=_key(word)).delete()
    jobs.refresh_survey.enqueue(survey.pk, delay=jobs.REFRESH_DELAY)


def _key(word: str) -> str:
    if not 0 < len(key := answer_key(word)) <= MAX_WORD_LENGTH:
        raise InputError(_("A word answer has from 1 to %(limit)d characters.") % {"limit": MAX_WORD_LENGTH})
    return key

import pytest

from ontology_admin.editing import create_concept
from ontology_admin.importing import import_file
from ontology_admin.models import Concept
from ontology_admin.querying import sandbox
from tests.ontology_admin.files import FOOD, write


@pytest.fixture
def make(editor):
    """`make("Rice", food)` is a new concept under these parents."""
    return lambda name, *parents, **details: create_concept(
        editor, {"name": name, "parents": [p.pk for p in parents], **details}
    )[0]


@pytest.fixture
def load(db, tmp_path):
    return lambda content, name="terms.ttl", **options: import_file(write(tmp_path, name, content), **options)


@pytest.fixture
def food(load):
    """Food > Rice > Jasmine rice, and Food > Curry, by name."""
    load(FOOD)
    return {concept.name: concept for concept in Concept.objects.all()}


@pytest.fixture(autouse=True)
def fresh_sandbox():
    """Each test's database starts again at revision 0, so the data loaded for another test would pass for its own."""
    yield
    sandbox.close()

import pytest

from ontology_admin.importing import import_file
from ontology_admin.models import Concept
from tagging.learning import tagger

ONTOLOGY = """uri,label@en,label@th,parents,synonyms@en,domain
urn:t:food,Food,อาหาร,,,yes
urn:t:drink,Drink,เครื่องดื่ม,urn:t:food,beverage,
urn:t:tea,Tea,ชา,urn:t:drink,chai,
urn:t:coffee,Coffee,กาแฟ,urn:t:drink,espresso,
urn:t:rice,Rice,ข้าว,urn:t:food,,
urn:t:jasmine,Jasmine rice,ข้าวหอมมะลิ,urn:t:rice,,
urn:t:mango,Mango,มะม่วง,urn:t:food,,
urn:t:tourism,Tourism,การท่องเที่ยว,,,yes
urn:t:travel,Travel,การเดินทาง,urn:t:tourism,,
urn:t:temple,Temple,วัด,urn:t:tourism,wat,
urn:t:beach,Beach,ชายหาด,urn:t:tourism,,
"""


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    """Each test starts as a new process would, with no model loaded."""
    monkeypatch.setattr(tagger, "_serving", None)


@pytest.fixture(autouse=True)
def no_encoder(request, monkeypatch):
    if "encoder" not in request.fixturenames:
        monkeypatch.setenv("TAGVINE_ENCODER", "none")


@pytest.fixture
def encoder():
    from common.language.encoder import load

    return load() or pytest.skip("The sentence encoder has not been fetched.")


@pytest.fixture
def concepts(db, tmp_path):
    """A small ontology, by the last part of each URI."""
    (path := tmp_path / "ontology.csv").write_text(ONTOLOGY)
    import_file(path, None)
    return {concept.uri.rpartition(":")[2]: concept for concept in Concept.objects.all()}

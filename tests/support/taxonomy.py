"""A small ontology for the tests of readers' pages and search."""

import tempfile
from pathlib import Path

from lxml import html

from ontology_admin.importing import import_file

TABLE = """uri,label@en,label@th,parents,synonyms@en,definition@en
urn:t:food,Food,อาหาร,,,What people eat.
urn:t:fruit,Fruit,ผลไม้,urn:t:food,,
urn:t:mango,Mango,มะม่วง,urn:t:fruit,,
urn:t:durian,Durian,ทุเรียน,urn:t:fruit,,
urn:t:vegetable,Vegetable,ผัก,urn:t:food,,
urn:t:aubergine,Aubergine,มะเขือยาว,urn:t:vegetable,eggplant|brinjal,
urn:t:tomato,Tomato,มะเขือเทศ,urn:t:fruit|urn:t:vegetable,,
urn:t:travel,Travel,ท่องเที่ยว,,,
urn:t:train,Night train,รถไฟตู้นอน,urn:t:travel,sleeper,
urn:t:usa,United States,สหรัฐอเมริกา,urn:t:travel,US,
"""


def plant():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "concepts.csv")
        path.write_text(TABLE)
        import_file(path, None)


def select(response, xpath):
    """The text of each match in a page."""
    assert response.status_code == 200
    found = html.fromstring(response.content.decode()).xpath(xpath)
    return [" ".join((item if isinstance(item, str) else item.text_content()).split()) for item in found]


def titles(response):
    return select(response, "//main//article//h2")

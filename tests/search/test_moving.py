import json

import pytest
from django.core.management import call_command

from tests.support.processes import manage
from tests.support.taxonomy import titles

SEARCH = """
from posts.reading.conditions import Selection
from posts.search.results import search
print([hit.card.title for hit in search("นโยบาย", Selection()).hits])
"""


@pytest.mark.django_db(transaction=True)
def test_imported_posts_are_found_and_again_after_a_restore(client_for, tmp_path):
    posts = tmp_path / "posts.jsonl"
    posts.write_text(json.dumps({"id": "a", "title": "News", "text": "รัฐบาลประกาศนโยบายการศึกษาใหม่"}))
    call_command("import_posts", str(posts))
    assert titles(client_for().get("/search/", {"q": "นโยบาย"})) == ["News"]
    call_command("backup", str(tmp_path / "site.zip"))
    elsewhere = {"TAGVINE_DATA_DIR": tmp_path / "restored", "DATABASE_URL": ""}
    manage("restore", tmp_path / "site.zip", **elsewhere)
    assert manage("shell", "-v0", "-c", SEARCH, **elsewhere).stdout.strip() == "['News']"

import re

from lxml import html

from tests.support.processes import ROOT


def test_the_interface_follows_the_readers_language(client_for, author):
    for address, words in (("/", "เข้าสู่ระบบ"), ("/studio/posts/new/", "บันทึกฉบับร่าง")):
        client = client_for(author if "studio" in address else None)
        page = html.fromstring(client.get(address, headers={"Accept-Language": "th"}).text)
        assert (page.get("lang"), words in page.text_content()) == ("th", True)
        assert words not in client.get(address, headers={"Accept-Language": "en"}).text


def test_the_catalogue_has_no_gaps():
    catalogue = (ROOT / "blogsite/locale/th/LC_MESSAGES/django.po").read_text("utf-8")
    assert not re.findall(r'.*\nmsgstr(?:\[0\])? ""\n(?!")|#, fuzzy', catalogue)

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from common.models import SiteSettings
from tests.posts.editor_tab import read_fields
from tests.support.pictures import picture

FORM = {"name": "Rice notes", "colour": "#aa3300", "tagging_method": "default", "mining_method": "default"}


def test_name_colour_logo_and_menu_reach_readers(admin, client_for, client):
    logo = SimpleUploadedFile("logo.png", picture().read())
    client_for(admin).post("/studio/site/settings/", FORM | {"logo": logo, "navigation": "About us /pages/about/\n"})
    home, logo_url = client.get("/").text, SiteSettings.load().logo_url
    assert all(part in home for part in ("Rice notes", "#aa3300", logo_url, '<a href="/pages/about/">About us</a>'))
    assert client.get(logo_url).status_code == 200


@pytest.mark.parametrize("url", ["javascript:alert(1)", "//example.org", "about"])
def test_a_menu_link_must_be_an_address(admin, client_for, api_for, url):
    assert "needs a label" in client_for(admin).post("/studio/site/settings/", FORM | {"navigation": f"A {url}"}).text
    assert api_for(admin).patch("/api/v1/site/", {"navigation": [{"label": "A", "url": url}]}).status_code == 400
    assert SiteSettings.load().navigation == []


@pytest.mark.parametrize(("links", "status"), [(12, 200), (1200, 400)])
def test_the_limit_on_menu_links(admin, api_for, links, status):
    menu = [{"label": "A", "url": "/"}] * links
    assert api_for(admin).patch("/api/v1/site/", {"navigation": menu}).status_code == status


def test_the_time_zone_must_be_an_iana_name(admin, client_for, api_for):
    client_for(admin).post("/studio/site/settings/", FORM | {"time_zone": "America/New_York"})
    assert api_for(admin).patch("/api/v1/site/", {"time_zone": "Bangkok"}).status_code == 400
    assert SiteSettings.load().tzinfo.key == "America/New_York"


def test_a_stale_settings_page_writes_only_the_changed_fields(admin, client_for, api_for):
    client = client_for(admin)
    fields = read_fields(client.get("/studio/site/settings/").text)
    menu = [{"label": "About", "url": "/pages/about/"}]
    api_for(admin).patch("/api/v1/site/", {"open_signup": False, "navigation": menu})
    client.post("/studio/site/settings/", fields | {"tagline": "Grain"})
    assert SiteSettings.objects.values_list("tagline", "open_signup", "navigation").get() == ("Grain", False, menu)

"""Every page that links lead to: whole, accessible, and showing what people typed as text."""

from axe_playwright_python.sync_playwright import Axe
from lxml import etree, html

from tests.whole_site.addresses import crawl, route_of
from tests.whole_site.marks import numbered_from_one

START = ["/", "/studio/", "/search/?q=rice", "/sitemap.xml", "/studio/ontology/2/"]
STRANGERS_PAGES = ["/posts/public/", "/accounts/login/", "/accounts/signup/", "/nothing-here/"]


@numbered_from_one
def test_no_link_is_broken_and_typed_markup_stays_text(whole_site, client_for, admin, author, analyst):
    faults, shown = [], 0
    for user in (None, author, analyst, admin):
        for address, response in crawl(
            client_for(user), [*START[: 5 if user == admin else 4], whole_site.survey.form_path]
        ):
            kind = response.get("Content-Type", "")
            if response.status_code >= 400:
                faults.append(f"{user and user.role}: {response.status_code} at {address}")
            elif kind.startswith("text/html") and response.content.strip():
                page = html.fromstring(response.content)
                faults += [f"markup at {address}" for _ in page.xpath("//*[@id='planted' or @href='/planted']")[:1]]
                shown += "id=planted" in page.text_content()
            elif kind.endswith(("xml", "xml; charset=utf-8")):
                assert not etree.fromstring(response.content).xpath("//*[@id='planted']")
    assert not faults, "\n".join(faults)
    assert shown > 100


@numbered_from_one
def test_pages_pass_axe_fit_a_phone_and_charts_show_text(whole_site, client_for, open_page, admin):
    pages = {
        route_of(response.request["PATH_INFO"]): address
        for address, response in reversed(list(crawl(client_for(admin), START, per_route=1)))
        if not response.streaming and response.content.startswith(b"<!doctype html>")
    }
    assert len(pages) > 40
    faults = []
    for user, visits in ((admin, pages.values()), (None, [*STRANGERS_PAGES, whole_site.survey.form_path])):
        page = open_page(user)
        for address in visits:
            page.set_viewport_size({"width": 1280, "height": 900})
            page.goto(address, wait_until="networkidle")
            for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
                page.emulate_media(color_scheme=scheme)
                for found in Axe().run(page, options={"resultTypes": ["violations"], **options}).response["violations"]:
                    if found["impact"] in ("serious", "critical"):
                        faults.append(f"{address} ({scheme}): {found['id']}: {found['nodes'][0]['html'][:150]}")
            if page.locator("#planted, [*|href='/planted']").count():
                faults.append(f"{address}: typed markup became an element")
            page.set_viewport_size({"width": 390, "height": 800})
            page.wait_for_timeout(300)  # charts redraw after a resize
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                faults.append(f"{address}: wider than a phone")
    assert not faults, "\n".join(faults)

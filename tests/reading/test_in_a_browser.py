from playwright.sync_api import expect

from tests.support.taxonomy import plant


def test_a_reader_on_a_phone_drills_down_searches_and_reads_in_thai(open_page, make_post):
    plant()
    make_post("Orchard " + "long" * 30, "| a | b |\n|---|---|\n| " + "wide" * 40 + " | c |", tags=["Mango"])
    make_post("ข้าวเหนียวมะม่วง", "มะม่วงสุกกับข้าวเหนียวมูน", tags=["Durian"], auto_tag=False)
    page = open_page(viewport={"width": 390, "height": 800}, java_script_enabled=False)

    def follow(name):
        page.get_by_role("link", name=name).first.click()
        assert page.locator("main").bounding_box()["width"] == 390
        assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.goto("/")
    for name in ("Tags", "Food", "Fruit", "Mango", "Orchard", "ข้าวเหนียวมะม่วง"):  # the last is a related post
        follow(name)
    expect(page.locator(".prose")).to_have_attribute("lang", "th")
    follow("Search")
    page.get_by_role("searchbox").fill("mangoes")
    page.keyboard.press("Enter")
    expect(page.locator("article.entry")).to_have_count(2)
    expect(page.locator("h2 mark")).to_have_text("มะม่วง")
    follow("ไทย")
    follow("ทุเรียน 1")
    expect(page.locator("article.entry")).to_have_count(1)

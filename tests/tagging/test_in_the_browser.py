from playwright.sync_api import expect

from posts.models import Post
from tagging.models import Feedback
from tests.support.processes import wait_for
from tests.tagging.support import tags


def test_an_author_answers_suggestions_and_readers_find_the_post_under_the_parent(concepts, author, open_page):
    """One test for both languages, as each live site costs seconds."""
    page = open_page(author)
    write_in_english(page)
    find_under(page, concepts["drink"], "A morning at the beach")
    page.goto("/language/th/?next=/")
    write_in_thai(page)
    find_under(page, concepts["rice"], "มื้อเย็นของเรา")


def chips(page):
    return page.locator("[data-part=chips] .chip > span")


def suggestion(page, tag):
    return page.locator(f".tag-suggestions > li[data-tag='urn:t:{tag}']")


def publish(page):
    page.locator("button[value=publish]").click()
    page.wait_for_url(lambda url: "/studio/" not in url)
    return Post.objects.latest("pk")


def find_under(page, parent, title):
    page.goto(parent.get_absolute_url())
    expect(page.get_by_role("link", name=title)).to_be_visible()


def write_in_english(page):
    page.goto("/studio/posts/new/")
    expect(page.get_by_text("Start writing, and tags that fit will appear here.")).to_be_visible()
    page.fill("#id_title", "A morning at the beach")
    page.fill("#id_text", "An espresso first, then a mango, and later the temple.")
    expect(suggestion(page, "coffee")).to_contain_text("Food › Drink")
    expect(suggestion(page, "coffee").locator("mark")).to_have_text("espresso")
    expect(page.locator(".chip.auto")).to_contain_text("Beach")

    page.get_by_role("button", name="Accept Temple").click()
    expect(chips(page)).to_have_text(["Temple", "Beach"])
    expect(page.locator("#id_text")).to_be_focused()
    page.get_by_role("button", name="Undo").click()
    expect(chips(page)).to_have_text(["Beach"])
    page.get_by_role("button", name="Accept Coffee").click()
    expect(chips(page)).to_have_text(["Coffee", "Beach"])
    page.get_by_role("button", name="Accept Mango").press("Delete")
    expect(suggestion(page, "mango")).to_have_count(0)

    box = page.get_by_role("combobox", name="Add a tag")
    box.fill("Bangkok, Thailand")
    box.press("Enter")
    box.fill("jasm")
    expect(page.get_by_role("option", name="Jasmine rice")).to_be_visible()
    box.press("ArrowDown")
    box.press("Enter")
    page.get_by_label("Domain").select_option("Food")
    expect(page.locator("#save-state")).to_have_text("Draft saved")
    expect(page.locator("[data-choices] input")).to_have_count(0)
    expect(page.locator("[name=tag_domain_was]")).to_have_value("urn:t:food")
    box.fill("machine learning")

    post = publish(page)
    wait_for(lambda: tags(post) == {"Coffee", "Jasmine rice", "Bangkok, Thailand", "machine learning", "Beach?"})
    assert (post.domain.name, post.is_domain_confirmed) == ("Food", True)
    answers = Feedback.objects.filter(was_suggested=True, concept__name__in=["Coffee", "Mango", "Temple"])
    assert set(answers.values_list("concept__name", "is_accepted")) == {("Coffee", True), ("Mango", False)}


def write_in_thai(page):
    page.goto("/studio/posts/new/")
    page.fill("#id_title", "มื้อเย็นของเรา")
    page.fill("#id_text", "วันนี้หุงข้าวหอมมะลิ แล้วดื่มกาแฟหลังอาหาร")
    expect(suggestion(page, "jasmine")).to_contain_text("อาหาร › ข้าว")
    suggestion(page, "jasmine").locator("[data-verb=accept]").click()
    suggestion(page, "coffee").locator("[data-verb=reject]").click()
    expect(chips(page)).to_have_text(["ข้าวหอมมะลิ"])
    post = publish(page)
    assert tags(post) == {"Jasmine rice"}
    assert post.feedback.get(is_accepted=False).concept.name == "Coffee"
    wait_for(lambda: Post.objects.filter(pk=post.pk, domain__name="Food").exists())

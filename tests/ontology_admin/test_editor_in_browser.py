import re

from playwright.sync_api import expect

from ontology_admin.editing import move_concepts
from ontology_admin.jobs import keep_inbox_fresh
from ontology_admin.models import Concept
from tests.ontology_admin.files import FOOD, write
from tests.ontology_admin.state import edges, labels_of, tags_of
from tests.support.jobs import run_jobs


def node(page, name):
    return page.locator("#tree .node").filter(has=page.get_by_role("link", name=name, exact=True))


def said(page, text):
    """Wait for the notice of a change, and for the tree to be drawn again."""
    expect(page.locator("#done")).to_contain_text(text)
    expect(page.locator("#workspace")).not_to_have_attribute("aria-busy", "true")


def test_an_editor_imports_drags_merges_undoes_and_works_by_keyboard(open_page, editor, make_post, tmp_path):
    page = open_page(editor)
    page.goto("/studio/ontology/files/")
    page.get_by_label("File").set_input_files(write(tmp_path, "food.ttl", FOOD + ":rice skos:broader :lost ."))
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".differences")).to_contain_text("Jasmine rice")
    expect(page.locator("#import")).to_contain_text("This parent is neither in the file nor on the site.")
    assert not Concept.objects.exists()
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Open the tree").click()
    post = make_post(tags=["Jasmine rice"])

    node(page, "Food").click()
    node(page, "Rice").locator(".twist").click()
    node(page, "Jasmine rice").drag_to(node(page, "Curry"))
    said(page, "Moved “Jasmine rice” under “Curry”")
    assert ("Jasmine rice", "Curry") in edges()
    node(page, "Food").drag_to(node(page, "Jasmine rice"))
    expect(page.get_by_role("alert")).to_contain_text("Food → Jasmine rice → Curry → Food")

    page.locator("#panel").get_by_role("link", name="Merge").click()
    page.get_by_placeholder("Find a concept").fill("padd")
    page.keyboard.press("Enter")
    expect(page.locator("#question")).to_contain_text("tags on posts (1)")
    page.locator("#question").get_by_role("button", name="Merge").click()
    said(page, "Merged “Jasmine rice” into “Rice”")
    assert tags_of(post) == ["Rice"]
    page.get_by_role("button", name="Undo").click()
    said(page, "Undid: Merged")
    expect(node(page, "Jasmine rice")).to_contain_text("1")
    assert tags_of(post) == ["Jasmine rice"]

    for key in ("Control+x", "ArrowDown", "Control+v"):
        page.keyboard.press(key)
    said(page, "Moved “Jasmine rice” under “Rice”")
    page.keyboard.press("n")
    page.locator("#question").get_by_label("Name").fill("Red jasmine")
    page.keyboard.press("Enter")
    said(page, "Created “Red jasmine”")
    page.get_by_label("Synonyms").first.fill("red cargo")
    page.keyboard.press("Control+Enter")
    said(page, "Edited “Red jasmine”")
    assert ("alternative", "en", "red cargo") in labels_of(Concept.objects.get(name="Red jasmine"))
    for undone in ("Edited", "Created", "Moved “Jasmine rice” under “Rice”"):
        page.keyboard.press("Control+z")
        said(page, f"Undid: {undone}")
    assert edges() == {("Rice", "Food"), ("Curry", "Food"), ("Jasmine rice", "Curry")}

    node(page, "Rice").click()
    node(page, "Jasmine rice").click(modifiers=["Control"])
    page.locator("#selection").get_by_role("button", name="Move").click()
    page.get_by_role("button", name="Move to the top").click()
    said(page, "to the top")
    assert edges() == {("Curry", "Food")}

    make_post(tags=["wild rice"])
    page.get_by_role("link", name="Inbox").click()
    entry = page.locator(".entry").filter(has=page.get_by_role("link", name="wild rice", exact=True))
    expect(entry.get_by_role("radio", checked=True)).to_have_accessible_name(re.compile("Under Rice"))
    entry.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("Placed “wild rice” from the inbox")).to_be_visible()
    assert ("wild rice", "Rice") in edges()


def test_an_editor_clears_the_inbox_by_group_and_by_keyboard(open_page, editor, food, make_post):
    post = make_post(tags=["wild rice", "brown rice", "Jasmine rices", "xylophone", "quartz"])
    keep_inbox_fresh(), run_jobs()
    page = open_page(editor)
    page.goto("/studio/ontology/inbox/")
    page.get_by_role("checkbox", name="Under Rice").check()
    page.locator(".bulk").get_by_role("button", name="Accept").click()
    expect(page.locator(".entry")).to_have_count(3)
    assert {("wild rice", "Rice"), ("brown rice", "Rice")} < edges()

    twin = page.locator(".entry").filter(has=page.get_by_role("link", name="Jasmine rices", exact=True))
    for answer in ("Escape", "Enter"):
        twin.press("1")
        expect(page.locator("#question[open]")).to_contain_text("tags on posts (1)")
        assert "Jasmine rices" in tags_of(post)
        page.keyboard.press(answer)
        expect(page.locator(".entry[inert]")).to_have_count(0)
    assert "Jasmine rice" in tags_of(post)

    page.locator(".entry").first.press("t")
    page.keyboard.press("p")
    page.keyboard.type("Oddments")
    page.get_by_role("button", name="Place under it").click()
    expect(page.locator(".entry")).to_have_count(0)
    assert [parent for _child, parent in edges()].count("Oddments") == 1


def test_writes_are_checked_against_what_the_editor_saw(open_page, editor, make, make_post, tmp_path):
    drinks = make("Drinks")
    coffee, _tea, juice = (make(name, drinks) for name in ("Coffee", "Tea", "Juice"))
    page = open_page(editor)
    dialog = page.locator("#question[open]")
    page.goto(f"/studio/ontology/{coffee.pk}/")

    page.get_by_role("link", name="New top concept").click()
    dialog.get_by_label("Name").fill("open data")
    page.keyboard.press("Enter")
    said(page, "Created “open data”")
    post = make_post(tags=["open data"])
    page.keyboard.press("Control+z")
    expect(dialog).to_contain_text("tags on posts (1)")
    make_post(tags=["open data"])
    dialog.get_by_role("button", name="Undo").click()
    expect(dialog).to_contain_text("tags on posts (2)")
    assert tags_of(post) == ["open data"]
    dialog.get_by_role("button", name="Undo").click()
    said(page, "Undid: Created")
    assert tags_of(post) == []
    page.get_by_role("button", name="Redo").click()
    said(page, "Redid: Created")
    assert tags_of(post) == ["open data"]

    node(page, "Coffee").click()
    expect(page.locator("#panel h2")).to_have_text("Coffee")
    page.keyboard.press("F2")
    dialog.get_by_label("Name").fill("tea")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("already exists")
    dialog.get_by_role("link", name="Cancel").click()
    page.locator("#details").get_by_label("Name").first.fill("Tea")
    page.keyboard.press("Control+Enter")
    dialog.get_by_role("button", name="Merge").click()
    said(page, "Merged “Coffee” into “Tea”")

    move_concepts(None, [juice.pk], None)
    node(page, "Juice").drag_to(node(page, "Tea"))
    expect(page.get_by_role("alert")).to_contain_text("Someone has moved “Juice”")
    assert edges() == {("Tea", "Drinks")}

    page.get_by_role("link", name="Inbox").click()
    page.get_by_role("checkbox", name="open data").check()
    picker = page.get_by_placeholder("Find a concept, or name a new one")
    picker.fill("Open")
    expect(page.get_by_role("option", name="open data")).to_be_visible()
    picker.press("Enter")
    expect(page.get_by_role("listbox")).to_be_hidden()
    expect(picker).to_have_value("Open")
    page.get_by_role("button", name="Place under it").click()
    expect(page.get_by_text("Placed “open data” from the inbox")).to_be_visible()
    assert ("open data", "Open") in edges()

    page.get_by_role("link", name="Import and export").click()
    page.get_by_label("File").set_input_files(write(tmp_path, "towns.csv", "name\nŘíčany\n".encode("cp1250")))
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("radio", name=re.compile("^Central European [^,]*Říčany")).check()
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#import")).to_contain_text("Imported.")
    assert Concept.objects.filter(name="Říčany").exists()
    import_url = page.url
    page.get_by_role("link", name="Undo").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Redo")).to_be_visible()
    page.goto(import_url)
    expect(page.locator("#import").get_by_role("status")).to_contain_text("Undone")

    post = make_post("Tea")
    make("Juices")
    run_jobs("tagging.tag")
    for url, field in (("/studio/tagging/", "items"), ("/studio/ontology/health/duplicates/", "keys")):
        page.goto(url)
        page.evaluate("addEventListener('submit', (event) => (window.submitMethod = event.submitter.formMethod), true)")
        checkbox = page.locator(f"[name={field}]").first
        checkbox.check()
        checkbox.press("Enter")
        page.wait_for_load_state("networkidle")
        assert page.evaluate("window.submitMethod") == "dialog"
        expect(checkbox).to_be_checked()
    assert not post.assignments.get(tag__name="Tea").is_confirmed


def test_a_double_click_or_a_lost_connection_changes_nothing_more(open_page, editor, food, make_post):
    make_post(tags=["xylophone", "quartz", "yak"])
    keep_inbox_fresh(), run_jobs()
    page = open_page(editor)
    page.goto("/studio/ontology/inbox/")
    entries = page.locator(".entry")
    dismiss_button = entries.first.get_by_role("button", name="Dismiss")
    dismiss_button.click()
    expect(entries).to_have_count(2)
    dismiss_button.hover()  # the next row has moved under the pointer
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    assert page.locator(".entry:not([inert])").count() == 2
    page.context.set_offline(True)
    dismiss_button.click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator(".entry:not([inert])")).to_have_count(2)
    page.context.set_offline(False)

    page.goto(f"/studio/ontology/{food['Curry'].pk}/")
    page.context.set_offline(True)
    node(page, "Rice").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator("#tree [aria-current]")).to_have_attribute("data-id", str(food["Curry"].pk))
    page.context.set_offline(False)
    node(page, "Rice").click()
    expect(node(page, "Jasmine rice")).to_be_visible()
    expect(page.locator("#panel h2")).to_have_text("Rice")

import re

from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from posts.models import Post
from tests.conftest import PASSWORD
from tests.support.pictures import picture


def test_typing_survives_a_reload_and_a_picture_is_published_with_its_post(open_page, author):
    page = open_page(author)
    page.goto("/studio/posts/new/")
    page.get_by_label("Title").fill("Steaming at home")
    text = page.locator("#id_text")
    text.fill("Rinse twice")
    text.press("Control+a")
    text.press("Control+b")
    expect(page.get_by_text("Draft saved")).to_be_visible()
    page.reload()
    expect(text).to_have_value("**Rinse twice**")

    text.press("Control+End")
    page.locator("#pictures").set_input_files({"name": "pot.png", "mimeType": "image/png", "buffer": picture().read()})
    page.wait_for_function("() => document.getElementById('id_text').value.includes('/media/')")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview strong")).to_have_text("Rinse twice")
    page.get_by_role("button", name="Publish").click()
    page.wait_for_url("**/posts/steaming-at-home/")

    stranger = open_page()
    stranger.goto(Post.objects.get().get_absolute_url())
    expect(stranger.get_by_alt_text("pot")).to_have_js_property("naturalWidth", 40)


def test_hasty_clicks_and_a_second_tab_lose_nothing_and_give_nothing_away(open_page, author):
    page, held, warnings = open_page(author), [], []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.goto("/studio/posts/new/")
    page.get_by_label("Title").fill("Diary")
    page.get_by_text("Date, address, cover and privacy").click()
    page.locator("#id_is_private").check()
    page.locator("#id_cover_file").set_input_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": picture().read()}
    )
    with page.expect_response("**/new/"):
        page.locator("#id_text").dispatch_event("keydown", {"key": "ห", "code": "KeyS", "ctrlKey": True})
    page.wait_for_url(re.compile(r"/posts/\d+/"))
    expect(page.get_by_text("Unsaved changes")).to_be_visible()  # autosave does not send the cover
    assert Post.objects.get().is_private
    page.goto("/studio/posts/new/")
    assert warnings == ["beforeunload"]

    page.route("**/uploads/", lambda route: held.append(route))
    page.get_by_label("Title").fill("Pot")
    with page.expect_request("**/uploads/"):
        page.locator("#pictures").set_input_files(
            {"name": "a.png", "mimeType": "image/png", "buffer": picture().read()}
        )
    page.get_by_role("button", name="Publish").dblclick()
    held[0].continue_()
    page.wait_for_url("**/posts/pot/")
    post = Post.objects.get(title="Pot")
    assert "/media/" in post.text

    other_tab = open_page(author)
    for tab in (page, other_tab):
        tab.goto(f"/studio/posts/{post.pk}/")
        tab.get_by_text("Date, address, cover and privacy").click()
    other_tab.locator("#id_is_private").check()
    other_tab.locator("#id_published_at").fill("2020-02-03T04:05")
    other_tab.get_by_role("button", name="Update").click()
    expect(other_tab.get_by_text("Saved.")).to_be_visible()
    page.locator("#id_slug").fill("pan")
    page.get_by_role("button", name="Update").click()
    expect(page.get_by_text("Below, struck words")).to_be_visible()
    page.get_by_role("button", name="Update").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    post.refresh_from_db()
    assert (post.status, post.published_at.year, post.slug) == ("private", 2020, "pan")


def test_typing_survives_being_signed_out(open_page, author):
    author.password = make_password(PASSWORD, hasher="pbkdf2_sha256")  # the live site has no quick test hasher
    author.save()
    page = open_page(author)
    page.goto("/studio/posts/new/")
    Session.objects.all().delete()
    page.get_by_label("Title").fill("Still here")
    expect(page.get_by_text("You are signed out")).to_be_visible()

    other_tab = page.context.new_page()
    other_tab.goto("/accounts/login/")
    other_tab.locator("[name=login]").fill("author")
    other_tab.locator("[name=password]").fill(PASSWORD)
    other_tab.keyboard.press("Enter")
    other_tab.wait_for_url("**/studio/posts/")
    page.get_by_role("button", name="Publish").click()
    page.wait_for_url("**/posts/still-here/")

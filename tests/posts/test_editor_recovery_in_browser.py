"""Back, a lost connection, dates and uploads, in Chromium. Playwright turns the back-forward cache off."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from comments.moderation import set_open
from posts.models import Post
from posts.saving import save_post
from tests.support.pictures import picture
from tests.video import clips

SETTINGS_SUMMARY = "Date, address, cover and privacy"


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def test_back_a_conflict_and_a_lost_connection_lose_nothing(open_page, make_post, author, editor):
    post = make_post("Rice", "Rinse it.")
    page = open_page(author)
    page.on("dialog", lambda dialog: dialog.accept())
    text, save_state = page.locator("#id_text"), page.locator("#save-state")
    page.goto(f"/studio/posts/{post.pk}/")
    set_open(post, False)
    text.fill("Rinse it twise.")
    press(page, "Update")
    page.wait_for_url("**/posts/rice/")
    save_post(Post.objects.get(), editor, changes={"text": "Rinse it twice.", "status": "private"})

    page.go_back()
    expect(text).to_have_value("Rinse it twise.")
    text.fill("Rinse it twise. Steam it.")
    page.locator("#id_cover_file").set_input_files(
        {"name": "pot.png", "mimeType": "image/png", "buffer": picture().read()}
    )
    press(page, "Update")
    expect(page.locator(".changes del")).to_have_text("twice.")
    assert Post.objects.values_list("text", "status").get() == ("Rinse it twice.", "private")
    expect(page.locator("#id_is_private")).to_be_checked()

    text.fill("Rinse it twice. Steam it.")
    page.context.set_offline(True)
    press(page, "Update")
    expect(save_state).to_contain_text("Not saved. The site cannot be reached")
    page.context.set_offline(False)
    press(page, "Update")
    expect(save_state).to_have_text("Saved.")
    post.refresh_from_db()
    assert (post.text, post.status, post.comments_open) == ("Rinse it twice. Steam it.", "private", False)
    assert post.cover.name.startswith("pot")

    # A page with no typing comes back as the post now is.
    page.reload()
    page.get_by_role("combobox", name="Add a tag").fill("tea")
    page.keyboard.press("Enter")
    expect(save_state).to_contain_text("Typing kept")
    page.goto("/studio/posts/")
    save_post(post, editor, changes={"text": "Boil it."})
    page.go_back()
    expect(page.locator("[data-part=chips]")).to_contain_text("tea")
    expect(text).to_have_value("Boil it.")

    Session.objects.all().delete()
    text.fill("Typed while signed out.")
    press(page, "Update")
    expect(save_state).to_contain_text("Not saved. You are signed out")
    expect(text).to_have_value("Typed while signed out.")


def test_dates_mean_what_an_author_in_new_york_typed_and_slugs_can_change_back(open_page, author):
    page = open_page(author, timezone_id="America/New_York", locale="en-US")
    page.goto("/studio/posts/new/")
    page.get_by_label("Title").fill("Rice")
    date, message = page.locator("#id_published_at"), page.locator("#date-field .errorlist")
    page.get_by_text(SETTINGS_SUMMARY).click()
    date.press_sequentially("01052030")
    page.get_by_text(SETTINGS_SUMMARY).click()
    press(page, "Publish")
    expect(message).to_be_visible()
    expect(message).to_contain_text("both a day and a time")
    date.fill("0027-01-05T10:00")
    press(page, "Publish")
    expect(message).to_contain_text("The year 27")

    expected = (datetime.now(ZoneInfo("America/New_York")) + timedelta(hours=2)).replace(second=0, microsecond=0)
    date.fill(f"{expected:%Y-%m-%dT%H:%M}")
    expect(page.locator("#date-field output")).to_contain_text("in 2 hours")
    press(page, "Schedule")
    expect(page.get_by_text("Scheduled.")).to_be_visible()
    assert Post.objects.values_list("status", "published_at").get() == ("scheduled", expected)
    page.reload()
    expect(date).to_have_value(f"{expected:%Y-%m-%dT%H:%M}")
    date.fill("")
    press(page, "Publish")
    page.wait_for_url("**/posts/rice/")

    for slug, requested_slug in (("grain", "rice"), ("rice", "grain")):
        save_post(Post.objects.get(), author, changes={"slug": slug})
        page.goto(f"/posts/{requested_slug}/")
        expect(page).to_have_url(re.compile(f"/posts/{slug}/$"))


def test_an_upload_goes_on_after_publish_and_the_post_then_goes_public(open_page, author, tmp_path):
    page, held_routes = open_page(author), []
    page.goto("/studio/posts/new/?kind=video")
    page.get_by_role("textbox", name="Title").fill("Sunday soup")
    page.route(re.compile("offset="), lambda route: held_routes.append(route), times=1)
    with page.expect_request(re.compile("offset=")):
        page.set_input_files("#video-file", clips.make(tmp_path / "clip.mp4"))
    press(page, "Publish")
    expect(page.get_by_text("will go public by itself")).to_be_visible()
    assert not Post.objects.public().exists()
    held_routes[0].continue_()
    expect(page.locator(".editor-bar .badge")).to_have_text("Published")
    assert Post.objects.public().get().video.renditions


def test_replaced_typing_can_be_recovered_and_the_list_keeps_privacy_and_counts(open_page, make_post, author):
    post = make_post("Rice", "Rinse it.", tags=["Grain"])
    laptop, phone = open_page(author), open_page(author, viewport={"width": 390, "height": 800})
    text, save_state = laptop.locator("#id_text"), laptop.locator("#save-state")
    for page in (laptop, phone):
        page.goto(f"/studio/posts/{post.pk}/")
    text.fill("Rinse it, then soak it overnight.")
    expect(save_state).to_contain_text("Typing kept")
    phone.locator("#id_text").fill("Rinse it twice.")
    press(phone, "Update")
    phone.wait_for_url("**/posts/rice/")
    laptop.reload()
    expect(text).to_have_value("Rinse it twice.")
    laptop.get_by_role("link", name="Continue with it").click()
    expect(text).to_have_value("Rinse it, then soak it overnight.")

    laptop.goto("/studio/posts/new/")
    text.fill("Toast the spices, then grind them.")
    expect(save_state).to_have_text("Draft saved")
    text.press("ControlOrMeta+a")
    text.press("x")
    expect(save_state).to_have_text("Draft saved")
    assert Post.objects.get(status="draft").text == "x"
    laptop.get_by_role("link", name="Revisions").click()
    laptop.get_by_role("navigation", name="Revisions").get_by_role("link").nth(1).click()
    press(laptop, "Restore this version")
    expect(text).to_have_value("Toast the spices, then grind them.")

    diary = make_post("Diary", status="private")
    phone.goto(f"/studio/posts/{diary.pk}/")
    press(phone, "Move to the bin")
    phone.get_by_role("link", name="In the bin").click()
    phone.get_by_role("checkbox", name="Diary").check()
    press(phone, "Restore as a draft")
    expect(phone.get_by_text("1 post changed.")).to_be_visible()
    phone.goto(f"/studio/posts/{diary.pk}/")
    expect(phone.locator("#id_is_private")).to_be_checked()

    phone.goto("/studio/posts/")
    for tag, expected_message in (("Noodles", "0 posts changed."), ("Grain", "1 post changed.")):
        phone.get_by_label("Select all").check()
        phone.get_by_placeholder("Tag", exact=True).fill(tag)
        press(phone, "Remove tag")
        expect(phone.get_by_text(expected_message)).to_be_visible()


def test_autosave_a_failed_picture_and_a_deletion_leave_what_was_typed(open_page, make_post, author):
    def add_picture(content):
        page.set_input_files("#pictures", {"name": "pot.png", "mimeType": "image/png", "buffer": content})

    post = make_post("Rice", "Rinse it.", status="draft")
    page = open_page(author, timezone_id="Asia/Bangkok")
    text, save_state = page.locator("#id_text"), page.locator("#save-state")
    page.goto(f"/studio/posts/{post.pk}/")
    text.select_text()
    add_picture(b"not a picture")
    expect(page.locator(".toast")).to_be_visible()
    expect(text).to_have_value("Rinse it.")

    add_picture(picture().read())
    page.get_by_text("Original images").click()
    page.get_by_text(SETTINGS_SUMMARY).click()
    page.locator("#id_published_at").fill("2040-01-05T10:00")
    expect(save_state).to_have_text("Draft saved")
    expect(page.get_by_role("link", name="pot.png")).to_be_visible()
    page.locator("#id_time_zone").select_option("UTC")
    expect(page.locator("#id_published_at")).to_have_value("2040-01-05T10:00")
    expect(save_state).to_have_text("Draft saved")

    Post.objects.all().delete()
    text.fill("Typed after the deletion.")
    expect(save_state).to_contain_text("This post has been deleted")
    expect(text).to_have_value("Typed after the deletion.")

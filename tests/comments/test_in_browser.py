import re

from playwright.sync_api import expect

from tests.video import clips

AT = "seconds => document.querySelector('video').currentTime >= seconds"
GUESTS = [
    "My galangal was too woody. Does lemongrass freeze well?",
    "Bruise the lemongrass first, and slice the galangal thin",
    "Which tripod holds your camera over the stove?",
    "That tripod is wobbling, and so is the camera",
]


def comment(page, text, name=None):
    page.get_by_label("Your comment").fill(text)
    if name:
        page.get_by_label("Your name").fill(name)
    with page.expect_response(lambda answer: answer.request.method == "GET" and "/posts/" in answer.url):
        page.get_by_role("button", name="Post comment").click()
    expect(page.get_by_label("Your comment")).to_have_value("")


def test_a_video_goes_from_upload_to_the_page_of_a_tag_that_its_viewers_gave(open_page, author, reader, tmp_path):
    studio = open_page(author)
    studio.goto("/studio/posts/new/?kind=video")
    studio.set_input_files("#video-file", clips.make(tmp_path / "clip.mp4", seconds=300, sound=False, rate=2))
    expect(studio.locator("#video-state video")).to_be_visible()
    studio.get_by_role("textbox", name="Title").fill("Sunday soup")
    studio.get_by_role("button", name="Publish").click()
    studio.wait_for_url("**/posts/sunday-soup/")

    viewer = open_page(reader)
    viewer.goto("/posts/sunday-soup/")
    viewer.locator("video").press("Space")
    viewer.wait_for_function(AT, arg=0.5)
    comment(viewer, "The galangal goes in at 4:10")
    expect(viewer.get_by_text("Waiting for approval")).to_be_visible()
    expect(viewer.locator("video")).to_have_js_property("paused", False)
    viewer.get_by_role("link", name="4:10").click()
    assert viewer.evaluate(AT, 250)

    guest = open_page()
    guest.goto("/posts/sunday-soup/")
    for number, text in enumerate(GUESTS):
        comment(guest, text, f"Guest {number}")
    expect(guest.get_by_text("once it is approved")).to_be_visible()
    expect(guest.locator(".comment")).to_have_count(0)

    studio.get_by_role("link", name="Moderate").click()
    studio.get_by_label("Select all").check()
    studio.get_by_role("button", name="Approve selected").click()
    expect(studio.get_by_text("Done for 5 comments.")).to_be_visible()
    studio.get_by_role("link", name="Viewers' tags").click()
    expect(studio.locator(".honeycomb").get_by_role("link", name="galangal")).to_be_visible()
    expect(studio.locator("blockquote").first).to_contain_text(re.compile("galangal|lemongrass|tripod|camera"))
    studio.locator(".topic", has_text="tripod").get_by_role("button", name="Dismiss topic").click()
    expect(studio.get_by_role("button", name="Bring back camera")).to_be_visible()
    studio.get_by_role("button", name="Accept galangal").click()
    expect(studio.get_by_text("On the post")).to_be_visible()

    guest.reload()
    expect(guest.locator(".comment")).to_have_count(5)
    guest.get_by_role("link", name="galangal", exact=True).click()
    guest.wait_for_url("**/tags/galangal/")
    expect(guest.get_by_role("link", name="Sunday soup").first).to_be_visible()


def test_replying_editing_reporting_and_deleting_work_with_and_without_scripts(open_page, post, say, regular):
    for scripts in (True, False):
        first = say(f"A question, with scripts {scripts}")
        page = open_page(regular, java_script_enabled=scripts)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(post.get_absolute_url())
        page.locator(f"#comment-{first.pk}").get_by_role("link", name="Reply").click()
        page.get_by_label("Your reply").fill("An anser")
        page.get_by_role("button", name="Post reply").click()
        page.locator(".replies").get_by_role("link", name="Edit").click()
        page.get_by_label("Your comment").fill("An answer")
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".replies")).to_contain_text(re.compile(r"edited\s+An answer"))
        page.get_by_role("link", name="Report").click()
        page.get_by_label("What is wrong with it?").fill("Off the subject")
        page.get_by_role("button", name="Send report").click()
        expect(page.get_by_text("A moderator will look at it")).to_be_visible()
        page.get_by_role("button", name="Delete").click()
        expect(page.get_by_text("The comment is deleted.")).to_be_visible()
        assert first.reports.get().reason == "Off the subject"
        assert post.comments.get(parent=first).status == "deleted"


def test_half_written_comments_and_replies_survive_reading_on(open_page, post, say, regular):
    question = say("A question")
    page = open_page(regular)
    page.goto(post.get_absolute_url())
    asked = page.locator(f"#comment-{question.pk}")
    page.get_by_label("Your comment").fill("Half a comment")
    asked.get_by_role("link", name="Reply").click()
    page.get_by_label("Your reply").fill("Half a reply")
    asked.get_by_role("link", name="Report").click()
    expect(page.get_by_label("Your comment")).to_have_value("Half a comment")
    asked.get_by_role("link", name="Reply").click()
    expect(page.get_by_label("Your reply")).to_have_value("Half a reply")
    page.get_by_role("button", name="Post reply").click()
    expect(page.locator(".replies")).to_contain_text("Half a reply")
    asked.get_by_role("link", name="Reply").click()
    expect(page.get_by_label("Your reply")).to_have_value("")


def test_the_queue_ignores_enter_and_shows_an_edited_comment_again(open_page, post, say, author, reader, client_for):
    edited, untouched = say("Polite words", user=reader, status="pending"), say("Other words", status="pending")
    for scripts in (False, True):
        page = open_page(author, java_script_enabled=scripts)
        page.goto("/studio/posts/comments/")
        methods = []
        page.on("request", lambda request, methods=methods: methods.append(request.method))
        for checkbox in page.get_by_role("checkbox").all():
            checkbox.check()
            checkbox.press("Enter")
        page.get_by_role("link", name="Waiting").click()
        assert "POST" not in methods
    page.get_by_label("Select all").check()
    client_for(reader).post(f"/comments/{edited.pk}/edit/", {"text": "Rude words"})
    page.get_by_role("button", name="Approve selected").click()
    row = page.locator(".queue > li", has_text="Changed since you read it")
    expect(row).to_contain_text("Rude words")
    assert list(post.comments.approved()) == [untouched]
    row.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("heading", name="Nothing here")).to_be_visible()
    assert post.comments.approved().count() == 2


def test_an_edit_survives_a_conflict_and_a_deleted_reply_leaves_a_placeholder(
    open_page, post, say, regular, client_for
):
    question = say("A question")
    reply = say("First wording", parent=question, user=regular)
    say("An answer to the reply", parent=reply)
    page = open_page(regular)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(post.get_absolute_url())
    page.get_by_role("link", name="Edit").click()
    page.locator(".replies").get_by_label("Your comment").fill("From this tab")
    page.locator(f"#comment-{question.pk}").get_by_role("link", name="Reply").click()
    expect(page.get_by_label("Your reply")).to_be_visible()
    client_for(regular).post(f"/comments/{reply.pk}/edit/", {"text": "From another tab"})
    page.get_by_role("link", name="Edit").click()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#comments blockquote")).to_have_text("From another tab")
    expect(page.get_by_label("Your comment")).to_have_value("From this tab")

    cookies = page.context.cookies()
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    page.context.add_cookies(cookies)
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".replies")).to_contain_text("From this tab")

    page.get_by_role("button", name="Delete").click()
    expect(page.locator(".replies > li")).to_contain_text(["This comment was removed.", "to a removed comment"])


def test_an_ambiguous_file_is_uploaded_once_and_its_questions_answered(open_page, post, author):
    table = "video id,date,text\nv1,02/05/2024,อร่อยมาก\nv2,03/05/2024,วิวสวย\n"
    page = open_page(author)
    page.goto(f"/studio/posts/{post.pk}/comments/")
    page.set_input_files("#comment-file", {"name": "a.csv", "mimeType": "text/csv", "buffer": table.encode("cp874")})
    page.get_by_role("button", name="Import").click()
    for preview, legend in [("อร่อยมาก", "encoding"), ("วิวสวย", "2 videos"), ("2024-05-03", "day or the month")]:
        expect(page.locator("legend")).to_contain_text(legend)
        page.locator("label", has_text=preview).click()
        page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Comments of other videos (1): v1.")).to_be_visible()
    assert [(comment.text, comment.created_at.month) for comment in post.comments.all()] == [("วิวสวย", 5)]
    page.go_back()
    page.reload()
    expect(page.get_by_text("has been imported or cancelled already")).to_be_visible()

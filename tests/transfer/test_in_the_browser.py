import shutil

from playwright.sync_api import expect

from posts.models import Post
from tests.transfer.samples import build_page, item, picture, tree, wxr


def test_an_admin_moves_a_blog_in_and_out(open_page, admin, tmp_path):
    tree(tmp_path, {"uploads/2020/pot.jpg": picture()})
    content = '[caption]<img src="https://old.example/wp-content/uploads/2020/pot.jpg"> A pot[/caption]'
    page = open_page(admin)
    page.goto("/studio/site/import/")
    page.get_by_label("Export file").set_input_files(wxr(tmp_path, item(content=content)))
    page.get_by_label("Media").set_input_files(shutil.make_archive(tmp_path / "media", "zip", tmp_path, "uploads"))
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import now").click()
    page.get_by_role("link", name="Tag the back catalogue").click()
    page.wait_for_url("**/studio/tagging/runs/")

    page.goto("/2020/05/post-1/")
    shown = page.get_by_role("figure", name="A pot").locator("img")
    assert shown.evaluate("picture => picture.decode().then(() => picture.naturalWidth)") == 800

    page.goto("/studio/site/export/")
    page.get_by_role("button", name="Make an export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name=".zip").click()
    shutil.unpack_archive(download.value.path(), tmp_path / "out", "zip")
    assert "A pot" in (tmp_path / "out/posts.jsonl").read_text()
    assert list(tmp_path.glob("out/media/*/pot.webp"))


def test_an_admin_chooses_an_encoding_and_keeps_the_import_private(open_page, admin, tmp_path):
    files = {
        "_posts/2020-05-01-a.md": build_page("Plzeň", "author: [One, Two]\nmood: calm").encode("cp1250"),
        "_posts/2020-05-02-b.md": build_page("Sale", "expires: 2300-01-01\nmood: keen\nweather: wet"),
    }
    page = open_page(admin)
    page.goto("/studio/site/import/")
    archive = shutil.make_archive(tmp_path / "blog", "zip", tree(tmp_path / "blog", files))
    page.get_by_label("Export file").set_input_files(archive)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("radio", name="Western European title: Plzeò").check()
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("cell", name="Plzeò")).to_be_visible()

    stale_tab = page.context.new_page()
    stale_tab.goto(page.url)
    page.get_by_text("Change your answer").click()
    page.get_by_role("radio", name="Central European title: Plzeň").check()
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("cell", name="Plzeň")).to_be_visible()
    stale_tab.get_by_role("button", name="Import now").click()
    expect(stale_tab.get_by_role("alert")).to_contain_text("made again with other answers")

    expect(page.get_by_text("will become public: 2 of 2")).to_be_visible()
    page.get_by_text("Front matter keys were left out").click()
    expect(page.get_by_text("(Sale): mood, weather")).to_be_visible()
    page.get_by_label("Keep everything private").check()
    page.get_by_role("button", name="Import now").dblclick()
    expect(page.get_by_text("Private: 2")).to_be_visible()
    assert dict(Post.objects.values_list("title", "status")) == {"Plzeň": "private", "Sale": "private"}

    page.goto(f"/studio/posts/{Post.objects.get(title='Sale').pk}/")
    page.get_by_role("link", name="Becomes private on 1 Jan 2300").click()
    page.get_by_role("button", name="Remove the expiry").click()
    expect(page.get_by_text("This post has no expiry.")).to_be_visible()

"""Posts that a membership plug-in closed by a rule, which their own status does not show."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from blogsite.transfer.importing import import_posts
from posts.models import Post
from tests.support.jobs import run_jobs
from tests.transfer.samples import element, filed, item, meta, wxr

pytestmark = pytest.mark.django_db
ALL = {"Free", "Club", "Below", "Tagged", "Hall", "Room", "Shelf"}


def term(kind, **fields):
    inner = fields.pop("inner", "")
    return f"<wp:{kind}>{''.join(element(f'wp:{key}', value) for key, value in fields.items())}{inner}</wp:{kind}>"


def site(on_category="", on_tag="", on_page=""):
    on_category, on_tag = (fields.replace("postmeta", "termmeta") for fields in (on_category, on_tag))
    return (
        term("category", term_id=30, category_nicename="club", cat_name="Club", inner=on_category),
        term("category", term_id=31, category_nicename="below", cat_name="Below", category_parent="club"),
        term("tag", term_id=32, tag_slug="club", tag_name="Club", inner=on_tag),
        item(1, "Free"),
        item(2, "Club", inner=filed("club")),
        item(3, "Below", inner=filed("below")),
        item(4, "Tagged", inner=filed("club", taxonomy="post_tag")),
        item(7, "Shelf", post_type="page", post_parent=6, link="https://old.example/hall/room/shelf/"),
        item(6, "Room", post_type="page", post_parent=5, link="https://old.example/hall/room/"),
        item(5, "Hall", post_type="page", post_parent=0, link="https://old.example/hall/", inner=on_page),
    )


def rule(kind, content="", is_pattern="", **wp):
    fields = {"_mepr_rules_type": kind, "_mepr_rules_content": content, "_is_mepr_rules_content_regexp": is_pattern}
    return item(90, post_type="memberpressrule", inner="".join(meta(*pair) for pair in fields.items()), **wp)


def private():
    return set(Post.objects.filter(status="private").values_list("title", flat=True))


@pytest.mark.parametrize(
    ("written", "closed"),
    [
        (rule("all", "1, 5"), ALL - {"Free", "Hall"}),
        (rule("all_posts"), {"Free", "Club", "Below", "Tagged"}),
        (rule("all_pages", "7"), {"Hall", "Room"}),
        (rule("single_post", "2"), {"Club"}),
        (rule("single_page", "5"), {"Hall"}),
        (rule("parent_page", "5"), {"Room", "Shelf"}),
        (rule("category", "30"), {"Club", "Below"}),
        (rule("all_tax_category", "31"), {"Below"}),
        (rule("tag", "32"), {"Tagged"}),
        (rule("tax_post_tag||cpt_page", "32"), set()),
        (rule("custom", "/hall/room"), {"Room", "Shelf"}),
        (rule("custom", "POST-[12]/$", "1"), {"Free", "Club"}),
        (rule("custom", "(?<unreadable", "1"), ALL),
        (rule("a_later_kind"), ALL),
        (rule("all_mpcs-course"), set()),
        (rule("partial"), set()),
        (rule("all", status="trash"), set()),
    ],
    ids=lambda value: "",
)
def test_a_memberpress_rule_closes_what_it_names(tmp_path, written, closed):
    import_posts(wxr(tmp_path, *site(), written))
    assert private() == closed


@pytest.mark.parametrize(
    ("fields", "closed"),
    [
        ({"on_category": meta("rcp_restricted_meta", 'a:1:{s:9:"paid_only";s:1:"1";}')}, {"Club", "Below"}),
        ({"on_category": meta("rcp_restricted_meta", 'a:1:{s:12:"access_level";s:1:"0";}')}, set()),
        ({"on_tag": meta("um_content_restriction", 'a:1:{s:14:"_um_accessible";s:1:"2";}')}, {"Tagged"}),
        ({"on_tag": meta("memberful_available_to_any_registered_user", "1")}, {"Tagged"}),
        ({"on_page": meta("_members_access_role", "editor")}, {"Hall", "Room", "Shelf"}),
    ],
)
def test_a_setting_closes_all_that_is_under_its_term_or_page(tmp_path, fields, closed):
    report = import_posts(wxr(tmp_path, *site(**fields)))
    assert private() == closed
    assert sum(note["count"] for note in report.notes if "for members" in note["reason"]) == len(closed)


def test_a_rule_reaches_the_other_files_of_its_export(tmp_path):
    wxr(tmp_path, *site()).rename(tmp_path / "a.xml")
    wxr(tmp_path, rule("category", "31")).rename(tmp_path / "b.xml")
    import_posts(tmp_path)
    assert private() == {"Below"}


def test_pages_that_are_each_others_parents_are_read(tmp_path):
    import_posts(wxr(tmp_path, item(1, post_type="page", post_parent=2), item(2, post_type="page", post_parent=1)))
    assert Post.objects.filter(status="published").count() == 2


@pytest.mark.parametrize(
    ("trace", "plug_in"),
    [
        (item(8, post_type="wc_membership_plan"), "WooCommerce Memberships"),
        (item(8, post_type="page", content="[pmpro_levels]"), "Paid Memberships Pro"),
        (item(8, post_type="page", content="<!-- wp:pmpro/checkout-page /-->"), "Paid Memberships Pro"),
        (item(8, post_type="page", content="[swpm_login_form]"), "Simple Membership"),
        (item(8, post_type="cc_restriction"), "Content Control"),
        (item(8, inner=meta("_mepr_unauthorized_message_type", "default")), "MemberPress"),
        (rule("category", "30"), "MemberPress"),  # the export does not say which category has that id
    ],
    ids=lambda value: "",
)
def test_nothing_is_published_if_the_rules_are_not_in_the_export(tmp_path, trace, plug_in):
    report = import_posts(wxr(tmp_path, item(1), item(2, status="future"), item(3, status="draft"), trace))
    assert set(report.statuses) == {"private", "draft"}
    assert report.doubtful == report.statuses["private"]
    assert any(plug_in in note["reason"] and note["count"] == report.doubtful for note in report.notes)


def test_a_post_about_a_plug_in_or_a_deleted_plan_closes_nothing(tmp_path):
    plan = item(8, post_type="wc_membership_plan", status="trash")
    assert import_posts(wxr(tmp_path, item(content="Type [pmpro_levels]."), plan)).statuses == {"published": 1}


def test_a_post_that_the_plug_in_opened_to_all_is_published(tmp_path):
    opened, usual = (meta("_wc_memberships_force_public", value) for value in ("yes", "no"))
    import_posts(wxr(tmp_path, item(1, "Open", inner=opened), item(2, "Usual", inner=usual)))
    assert private() == {"Usual"}


@pytest.mark.parametrize("door", ["command", "page", "api"])
def test_the_admin_can_publish_the_doubtful_posts_and_no_others(tmp_path, door, admin, client_for, api_for):
    paid = item(2, "Paid", content="[wcm_restrict]Rice[/wcm_restrict]")
    path = wxr(tmp_path, item(1, "Free"), paid, item(3, "Own", status="private"), item(8, post_type="cc_restriction"))
    upload = {"file": SimpleUploadedFile("blog.xml", path.read_bytes())}
    if door == "command":
        call_command("import_posts", path, "--publish-doubtful", stdout=io.StringIO())
    elif door == "page":
        address = (client := client_for(admin)).post("/studio/site/import/", upload)["Location"]
        run_jobs()
        assert 'name="publish_doubtful"' in client.get(address).text
        client.post(address, {"publish_doubtful": "on"})
    else:
        number = (api := api_for(admin)).post("/api/v1/imports/", upload, format="multipart").json()["id"]
        run_jobs()
        api.post(f"/api/v1/imports/{number}/start/", {"publish_doubtful": True}, format="json")
    run_jobs()
    assert (private(), Post.objects.listed().get().title) == ({"Paid", "Own"}, "Free")


def test_a_second_import_lists_the_closed_posts_that_are_public_here(tmp_path):
    import_posts(wxr(tmp_path, *site()))
    report = import_posts(wxr(tmp_path, *site(), rule("single_post", "2")), dry_run=True)
    (places,) = (note["places"] for note in report.notes if "public here" in note["reason"])
    assert [place.endswith("(Club)") for place in places] == [True]

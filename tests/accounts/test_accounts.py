import pytest
from allauth.mfa.totp.internal import auth as totp
from django.core import mail

from blogsite.accounts.first_run import setup_path
from common.models import SiteSettings, User
from ontology_admin.models import Concept
from posts.models import Post
from tests.conftest import PASSWORD

SETUP = {"site_name": "Notes", "username": "Owner", "password": PASSWORD}
SIGNUP = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD, "role": "admin"}


def sign_in(client, username, password=PASSWORD, **options):
    return client.post("/accounts/login/", {"login": username, "password": password}, **options)


@pytest.mark.parametrize(
    ("ontology", "has_concepts", "next_page"),
    [
        ("starter", True, "/studio/posts/"),
        ("import", False, "/studio/ontology/files/"),
        ("none", False, "/studio/posts/"),
    ],
)
def test_the_setup_link_makes_one_admin(db, client, ontology, has_concepts, next_page):
    assert client.get("/setup/guess/").status_code == 404
    assert client.post(setup_path(), SETUP | {"ontology": ontology}).headers["Location"] == next_page
    assert User.objects.values_list("username", "role").get() == ("owner", "admin")
    assert (Concept.objects.count() >= 400) == has_concepts
    assert client.post(setup_path(), SETUP | {"username": "second", "ontology": "none"}).url == "/studio/"
    assert User.objects.count() == 1


def test_signing_up_makes_only_a_reader(admin, client):
    client.post("/accounts/signup/", SIGNUP)
    assert User.objects.get(username="newcomer").role == "reader"


def test_signing_up_can_be_closed(admin, client):
    SiteSettings(pk=1, open_signup=False).save()
    client.post("/accounts/signup/", SIGNUP)
    assert User.objects.count() == 1


def test_guessing_is_throttled_whatever_address_is_claimed(author, client):
    for number in range(12):
        sign_in(client, f"guess{number}", "wrong", headers={"X-Forwarded-For": f"192.0.2.{number}"})
    assert "Too many failed login attempts" in sign_in(client, "author").text


def test_a_second_factor_is_asked_for_once_it_is_set(author, client):
    sign_in(client, "author")
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    secret = client.get("/accounts/2fa/totp/activate/").context["form"].secret
    code = totp.format_hotp_value(totp.hotp_value(secret, next(totp.yield_hotp_counters_from_time())))
    client.post("/accounts/2fa/totp/activate/", {"code": code})
    client.logout()
    assert sign_in(client, "author").headers["Location"] == "/accounts/2fa/authenticate/"
    assert client.get("/studio/posts/").status_code == 302


def test_an_invitation_sets_a_password_once(admin, client_for, settings):
    settings.SENDS_EMAIL = True
    invitation = {"username": "guest", "email": "guest@example.org", "role": "editor"}
    link = client_for(admin).post("/studio/site/people/", invitation).context["link"]
    assert link in mail.outbox[0].body
    guest = client_for(None)
    choosing = guest.get(link).headers["Location"]
    assert f'value="{invitation["username"].lower()}"' in guest.get(choosing).text
    guest.post(choosing, {"password1": PASSWORD, "password2": PASSWORD})
    sign_in(guest, "guest")
    assert guest.get("/studio/posts/").context["is_editor"]
    assert client_for(None).get(link).context["token_fail"]


def test_the_last_admin_cannot_step_down(admin, author, api_for):
    api = api_for(admin)
    assert api.patch(f"/api/v1/people/{admin.pk}/", {"role": "reader"}).status_code == 400
    assert api.delete(f"/api/v1/people/{admin.pk}/").status_code == 400
    api.patch(f"/api/v1/people/{author.pk}/", {"role": "admin"})
    assert api.patch(f"/api/v1/people/{admin.pk}/", {"role": "reader"}).json()["role"] == "reader"


def test_a_stale_page_changes_only_what_was_edited_in_it(admin, author, open_page):
    page = open_page(admin)
    page.goto("/studio/site/people/?q=author")
    User.objects.filter(pk=author.pk).update(is_active=False)
    page.get_by_label("Role: author").select_option("editor")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved.").wait_for()
    assert User.objects.values_list("role", "is_active").get(pk=author.pk) == ("editor", False)

    page.goto("/studio/account/")
    User.objects.filter(pk=admin.pk).update(bio="Written in another tab.")
    page.get_by_label("Name", exact=True).fill("Owner")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved.").wait_for()
    assert User.objects.values_list("name", "bio").get(pk=admin.pk) == ("Owner", "Written in another tab.")


def test_a_token_works_until_it_is_revoked(author, client_for):
    client = client_for(author)
    token = client.post("/studio/account/tokens/").context["secret"]

    def ask():
        return client_for(None).get("/api/v1/me/", headers={"Authorization": f"Bearer {token}"})

    assert ask().json()["username"] == "author"
    assert token not in client.get("/studio/account/tokens/").text
    client.post("/studio/account/tokens/", {"revoke": token[:15]})
    assert ask().status_code == 401


def test_deleting_an_account_needs_the_password_and_keeps_its_posts(author, make_post, client_for):
    make_post()
    assert "reauthenticate" in client_for(author).post("/studio/account/delete/").headers["Location"]
    client = client_for(author)
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    client.post("/studio/account/delete/")
    assert not User.objects.exists()
    assert client.get(Post.objects.get(author=None).get_absolute_url()).status_code == 200


def test_the_limit_on_tokens(author, api_for):
    api = api_for(author)
    assert [api.post("/api/v1/tokens/").status_code for _ in range(52)] == [201] * 50 + [400] * 2

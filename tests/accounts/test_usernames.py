import json
import unicodedata
import zlib
from importlib import import_module
from io import BytesIO, StringIO
from unittest.mock import Mock

import pytest
from allauth.mfa.totp.internal import auth as totp
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from PIL import Image
from playwright.sync_api import expect

from blogsite.accounts.first_run import setup_path
from common.models import User
from common.usernames import compute_username_key
from tests.conftest import PASSWORD


def sign_up(client, username):
    return client.post("/accounts/signup/", {"username": username, "password1": PASSWORD, "password2": PASSWORD})


@pytest.mark.parametrize("username", ["สมศักดิ์", "น้ำฝน", "प्रिया", "தமிழ்", "လျှော့", "مُحَمَّد", "việt.2", "иван"])
def test_a_username_with_combining_marks_works_everywhere(username, admin, client_for, api_for, make_post):
    assert sign_up(client_for(), unicodedata.normalize("NFD", username)).status_code == 302
    invitation = {"username": f"{username}-2", "role": "author"}
    assert client_for(admin).post("/studio/site/people/", invitation).context["invited"].username == f"{username}-2"
    assert api_for(admin).post("/api/v1/people/", {"username": f"{username}-3"}).status_code == 201
    User.objects.filter(username=username).update(role="author")
    user = User.objects.get(username=username)
    assert client_for().post("/accounts/login/", {"login": username, "password": PASSWORD}).url == "/studio/"
    make_post("Rice", author=user)
    for path in (user.get_absolute_url(), f"{user.get_absolute_url()}feed/", f"/api/v1/posts/?author={username}"):
        assert "Rice" in client_for().get(path).text
    call_command("make_token", username, stdout=StringIO())
    assert user.auth_token_set.count() == 1


@pytest.mark.parametrize(
    ("username", "look_alike"),
    [
        ("ที่", "ท\u0e48\u0e35"),
        ("น้ำ", "น\u0e33\u0e49"),
        ("น้ำ", "น\u0e4d\u0e49\u0e32"),
        ("ตึก", "ต\u0e4d\u0e34ก"),
        ("แมว", "เเมว"),
        ("ดี", "ดี\u0e35"),
        ("josé", "Jose\u0301"),
        ("paco", "p\u0430co"),
        ("paco", "ｐａｃｏ"),
        ("paco", "pa\u034fco\ufe00"),
        ("paco", "paco\u3164"),
        ("ipek", "İpek"),
    ],
)
def test_a_look_alike_is_taken_and_signs_in_to_the_same_account(username, look_alike, admin, client_for, api_for):
    sign_up(client_for(), username)
    assert "already exists" in sign_up(client_for(), look_alike).text
    assert "is taken" in api_for(admin).post("/api/v1/people/", {"username": look_alike}).text
    assert User.objects.count() == 2
    assert client_for().post("/accounts/login/", {"login": look_alike, "password": PASSWORD}).status_code == 302


def test_an_import_keeps_the_marks_of_a_username_and_makes_no_look_alike(db, tmp_path):
    User.objects.create_user("paco")
    User.objects.create_user(f"มาน-{zlib.crc32('มานี'.encode()):x}", role="author")  # as 0.3.0 imported it
    logins = ["สมศักดิ์", "น้ำ", "น\u0e33\u0e49", "p\u0430co", "มานี"]
    records = [json.dumps({"id": index, "author": {"username": login}}) for index, login in enumerate(logins)]
    (tmp_path / "posts.jsonl").write_text("\n".join(records))
    call_command("import_posts", tmp_path / "posts.jsonl", stdout=StringIO())
    assert list(User.objects.order_by("pk").values_list("username", flat=True)[2:]) == ["สมศักดิ์", "น้ำ", "p\u0430co-2"]


def test_usernames_that_differ_in_one_mark_are_distinct():
    usernames = ["ขาว", "ข่าว", "ข้าว", "jose", "josé", "राम", "रम"]
    assert len(set(map(compute_username_key, usernames))) == len(usernames)


@pytest.mark.parametrize(
    "username", ["\u0e48ก", "a b", "a@b.org", "..", "a/b", "\u200b", "a" + "\u0301" * 9, "İ" * 150]
)
def test_an_invalid_username_is_rejected(username, admin, client_for, api_for):
    assert sign_up(client_for(), username).context["form"].has_error("username")
    assert "username" in api_for(admin).post("/api/v1/people/", {"username": username}).json()
    assert User.objects.count() == 1


def test_accounts_that_already_looked_alike_keep_their_own_sign_in(db, client_for):
    users = User.objects.bulk_create(User(username=username) for username in ("paco", "ｐａｃｏ"))
    import_module("common.migrations.0005_username_key").fill_username_keys(apps, Mock(connection=connection))
    assert User.objects.filter(username_key=None).get() == users[1]
    for user in User.objects.all():
        user.set_password(PASSWORD)
        user.save()
        (client := client_for()).post("/accounts/login/", {"login": user.username, "password": PASSWORD})
        assert client.get("/api/v1/me/").json()["id"] == user.pk


def test_a_thai_admin_sets_up_the_site_and_can_scan_the_two_factor_code_in_dark_mode(open_page):
    page = open_page(color_scheme="dark")
    page.goto(setup_path())
    page.get_by_label("Your username").fill("สมศักดิ์")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Nowhere yet").check()
    page.get_by_role("button", name="Create the site").click()
    page.wait_for_url("**/studio/posts/")
    page.goto("/accounts/reauthenticate/?next=/accounts/2fa/totp/activate/")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Confirm").click()
    expect(qr_code := page.locator("main img")).to_be_visible()
    image = Image.open(BytesIO(qr_code.screenshot())).convert("L")
    assert image.getpixel((4, 4)) == 255  # the quiet zone
    assert image.getextrema() == (0, 255)
    assert User.objects.get().username == "สมศักดิ์"

    secret = page.get_by_label("Authenticator secret").input_value()
    code = totp.format_hotp_value(totp.hotp_value(secret, next(totp.yield_hotp_counters_from_time())))
    page.get_by_label("Authenticator code").fill(code)
    page.get_by_role("button", name="Activate").click()
    assert len(page.get_by_label("Unused codes").input_value().splitlines()) == 10

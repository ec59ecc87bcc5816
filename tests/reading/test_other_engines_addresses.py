import pytest

from posts.addresses import remember_address


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/?feed=rss2", "/feed/"),
        ("/?s=green+curry", "/search/?q=green+curry"),
        ("/2012/", "/archive/2012/"),
        ("/2012/01/", "/archive/2012/1/"),
        ("/?p=7&utm_source=mail", "/posts/rice/"),
        ("/1984/", "/posts/rice/"),
    ],
)
def test_they_lead_to_the_same_thing_here(get, make_post, old, new):
    post = make_post("Rice")
    for path in ("/?p=7", "/1984/"):
        remember_address(path, post)
    assert get(old).url == new


def test_the_number_of_a_private_or_unknown_post_is_not_found(get, make_post):
    remember_address("/?p=7", make_post("Diary", status="private"))
    assert [get(f"/?p={number}").status_code for number in (7, 8)] == [404, 404]

import re

import httpx
import pytest

from tests.backup.make_stored_site import PASSWORD, STORED
from tests.support.processes import running_site

SAYS = {
    "/posts/rice/": "Ten minutes.",
    "/2020/05/post-1/": "Boil it.",
    "/tags/food/": "ข้าวเหนียวมะม่วง",
    "/search/?q=boil": "/posts/rice/",
    "/search/?q=มะม่วง": "/posts/mango/",
}


@pytest.mark.parametrize("stored", sorted(STORED.glob("*.zip")), ids=lambda path: path.stem)
def test_a_site_that_a_release_stored_still_opens(stored, new_site):
    new_site.manage("restore", stored)
    with (
        running_site(command="serve", **new_site.variables) as server,
        httpx.Client(base_url=server.url, follow_redirects=True, trust_env=False, timeout=60) as browser,
    ):
        for address, words in SAYS.items():
            assert words in browser.get(address).text, address
        for address, suffix in {"/posts/mango/": "webp", "/posts/clip/": "mp4"}.items():
            file = re.search(rf'/media/[^"]+\.{suffix}', browser.get(address).text)[0]
            assert browser.get(file).headers["Content-Type"].endswith(suffix)
        assert browser.get("/posts/plans/").status_code == 404
        sign_in = browser.get("/studio/posts/").url
        form = {"login": "owner", "password": PASSWORD, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        assert "Plans" in browser.post(sign_in, data=form).text
        assert "Visitors" in browser.get("/studio/surveys/").text

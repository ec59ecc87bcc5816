import random

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import Http404

from common.serving import send_file

CONTENT = random.Random(1).randbytes(1000)


@pytest.fixture(params=["disk", "s3"])
def get(request, rf):
    if request.param == "s3":
        request.getfixturevalue("s3_storage")
    name = default_storage.save("thousand", ContentFile(CONTENT))
    return lambda name=name, **headers: send_file(rf.get("/", headers=headers), name, "video/mp4", public=True)


def test_a_range_gets_just_its_bytes(get):
    for asked, first, last in [
        ("0-1", 0, 1),
        ("990-", 990, 999),
        ("-5", 995, 999),
        ("7-5000", 7, 999),
        ("-5000", 0, 999),
    ]:
        answer = get(Range=f"bytes={asked}")
        assert (answer.status_code, answer["Content-Range"]) == (206, f"bytes {first}-{last}/1000")
        assert (answer.getvalue(), int(answer["Content-Length"])) == (CONTENT[first : last + 1], last - first + 1)


def test_a_range_past_the_end_is_refused_and_an_unusable_one_is_ignored(get):
    for asked in ("bytes=1000-", "bytes=-0"):
        assert (get(Range=asked).status_code, get(Range=asked)["Content-Range"]) == (416, "bytes */1000")
    for asked in ("", "bytes=5-2", "bytes=-", "bytes=0-1,5-6", "lines=1-2", f"bytes={'9' * 5000}-"):
        answer = get(Range=asked)
        assert (answer.status_code, answer.getvalue(), answer["Accept-Ranges"]) == (200, CONTENT, "bytes")


def test_a_browsers_copy_is_checked_by_its_tag(get):
    etag = get()["ETag"]
    assert get(If_None_Match=etag).status_code == 304
    assert get(Range="bytes=0-1", If_Range=etag).status_code == 206
    assert get(Range="bytes=0-1", If_Range='"older"').getvalue() == CONTENT


def test_a_missing_file_is_not_found(get):
    with pytest.raises(Http404):
        get("missing")

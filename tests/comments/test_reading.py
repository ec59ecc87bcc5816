import re

import pytest
from django.contrib.auth.models import AnonymousUser

from comments.bulk import import_comments
from comments.engine.records import Remark
from comments.markup import render_comment
from comments.views.discussion import render_discussion


def shown(rf, post, query=""):
    request = rf.get(f"/?{query}")
    request.user = AnonymousUser()
    post.refresh_from_db()
    return lambda: render_discussion(request, post)


def follow(rf, post, link, query=""):
    """The numbered comments on each page, following a link until there is none."""
    while query is not None:
        html = shown(rf, post, query)()
        yield [int(number) for number in re.findall(r"<p>Number (\d+)", html)]
        found = re.search(rf'\?(\w+=\d+)#[\w-]+">{link}', html)
        query = found and found[1]


def test_a_post_without_comments_costs_no_query(rf, post, django_assert_num_queries):
    render = shown(rf, post)
    with django_assert_num_queries(0):
        assert "Post comment" in render()


def test_a_long_discussion_costs_two_queries(rf, post, regular, django_assert_num_queries):
    account = {"username": regular.username, "email": regular.email}
    import_comments({post.pk: [Remark(f"Text {n}", str(n), str(n - 1) * bool(n % 9), **account) for n in range(300)]})
    render = shown(rf, post)
    with django_assert_num_queries(2):
        assert "More replies" in render()


def test_paging_shows_every_thread_once_newest_first(rf, post):
    import_comments({post.pk: [Remark(f"Number {n}") for n in range(45)]})
    pages = list(follow(rf, post, "Older comments"))
    assert [len(page) for page in pages] == [20, 20, 5]
    assert [number for page in pages for number in page] == list(range(44, -1, -1))


def test_paging_shows_every_reply_oldest_first(rf, post):
    import_comments({post.pk: [Remark("Root", "root"), *(Remark(f"Number {n}", parent="root") for n in range(120))]})
    first, *pages = follow(rf, post, "More replies")
    assert first == [0, 1, 2, 3]
    assert [number for page in pages for number in page] == list(range(120))


def test_an_address_does_not_reveal_a_hidden_comment(rf, post, make_post, say):
    hidden = [
        say("Secret", status="pending"),
        say("Secret", status="spam"),
        say("Secret", post=make_post(status="draft")),
    ]
    say("An answer", parent=say("An answer", parent=hidden[0]))
    for query in [f"{key}={one.pk}" for key in ("thread", "comments", "reply", "edit") for one in hidden]:
        assert "Secret" not in shown(rf, post, query)()


@pytest.mark.parametrize("query", ["thread=x", "comments=-1", "comments=" + "9" * 40, "thread=²", "notice=<b>"])
def test_a_bad_address_shows_the_first_page(rf, post, say, query):
    say("Still here")
    assert "Still here" in shown(rf, post, query)()


def test_text_and_names_stay_text(rf, post):
    import_comments({post.pk: [Remark('<script>x</script> https://a.example/"onclick="x', author="<img src=x>")]})
    html = shown(rf, post)()
    assert not re.search(r'<script>x|<img src=x|"onclick', html)
    assert '<a href="https://a.example/" rel="nofollow ugc noopener">' in html


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("see 1:23.", [83]),
        ("0:05-0:10 and 1:02:03", [5, 10, 3723]),
        ("ตรง0:07สวย", [7]),
        ("at 10:30 pm, ratio 16:9, 1:75, https://a.example/1:23", []),
    ],
)
def test_times_under_a_video_seek_the_player(text, seconds):
    assert [int(at) for at in re.findall(r'<a href="\?t=(\d+)" data-seek="\1">', render_comment(text, True))] == seconds
    assert "data-seek" not in render_comment(text, False)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("See https://a.example/Mercury_(planet).", "https://a.example/Mercury_(planet)"),
        ("(see https://a.example/Mercury_(planet)#Orbit)", "https://a.example/Mercury_(planet)#Orbit"),
        ("(see https://a.example/mercury)", "https://a.example/mercury"),
    ],
)
def test_a_link_keeps_its_own_brackets_and_not_the_sentences(text, address):
    assert f'href="{address}"' in render_comment(text, seekable=False)


@pytest.mark.parametrize("status", ["deleted", "spam", "pending"])
def test_replies_to_a_hidden_reply_follow_one_placeholder(rf, post, say, status):
    hidden = say("Hidden words", parent=say("The question"), status=status)
    answer = say("First answer", parent=hidden)
    say("Second answer", parent=hidden)
    for query in ("", f"thread={answer.pk}"):
        html = shown(rf, post, query)()
        assert re.findall(r"The question|Hidden words|was removed|to a removed comment|\w+ answer", html) == [
            "The question",
            "was removed",
            "to a removed comment",
            "First answer",
            "to a removed comment",
            "Second answer",
        ]

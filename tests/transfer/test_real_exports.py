"""Exports that WordPress, Ghost, Jekyll and a Hugo theme publish for their own tests."""

import pytest

from blogsite.transfer.importing import import_posts
from comments.models import Comment
from common.errors import InputError
from ontology_admin.models import Concept, Edge
from posts.models import Post

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("name", "posts", "public", "pages"),
    [
        ("wordpress/theme-unit-test-data.xml", 58, 55, 21),
        ("wordpress/small-export.xml", 6, 5, 5),
        ("wordpress/valid-wxr-1.0.xml", 3, 3, 3),
        ("wordpress/crazy-cdata-escaped.xml", 1, 1, 0),
        ("ghost/ghost-0.11.x.json", 1, 1, 0),
        ("ghost/ghost-1.x.json", 8, 7, 0),
        ("ghost/ghost-4.x.json", 7, 7, 0),
        ("markdown/jekyll-edge", 27, 26, 0),
        ("markdown/hugo-coder", 18, 18, 6),
    ],
)
def test_each_is_imported_once(test_data, name, posts, public, pages):
    for _ in range(2):
        import_posts(test_data / "data/imports" / name)
        assert (Post.objects.count(), Post.objects.listed().count()) == (posts + pages, public)
        assert Post.objects.filter(kind="page").count() == pages


def test_the_theme_test_keeps_its_comments_and_categories(test_data):
    import_posts(test_data / "data/imports/wordpress/theme-unit-test-data.xml")
    comments = Comment.objects
    assert (comments.count(), comments.exclude(parent=None).count()) == (33, 10)
    assert (comments.filter(status="pending").count(), comments.filter(is_pingback=True).count()) == (3, 4)
    assert Concept.objects.count() == 68 + 114 - 5 - 1  # five tags are named like a category, and one like another tag
    assert Edge.objects.count() == 10
    assert Concept.objects.filter(name="Foo A").count() == 2


def test_escaped_cdata_stays_text(test_data):
    import_posts(test_data / "data/imports/wordpress/crazy-cdata-escaped.xml")
    assert Post.objects.get().excerpt == "Content with nested <![CDATA[ tags ]]> :)"


def test_the_malformed_export_is_refused(test_data):
    with pytest.raises(InputError, match=r"line 90: .*mismatched tag"):
        import_posts(test_data / "data/imports/wordpress/malformed.xml")
    assert not Post.objects.exists() and not Concept.objects.exists()

import gzip
from datetime import UTC, datetime

import pytest

from blogsite.transfer.engine.records import Person, Skipped
from blogsite.transfer.engine.wordpress import read_wordpress
from common.errors import InputError
from tests.transfer.samples import category, comment, entries, filed, item, meta, wxr

UPLOADS = "https://old.example/wp-content/uploads"


def test_it_reads_a_post_with_its_author_date_and_addresses(tmp_path):
    (post,) = entries(wxr(tmp_path, item(title="Rice &amp; <em>beans</em>", inner=meta("_wp_old_slug", "was"))))
    assert (post.title, post.text, post.status) == ("Rice & beans", "Boil it.", "published")
    assert post.date == datetime(2020, 5, 1, 10, tzinfo=UTC)
    assert post.author == Person("cook", "The Cook", "cook@old.example")
    assert post.old_paths == ["/2020/05/post-1/", "/?p=1", "/2020/05/was/"]


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"post_password": "enter"}, "private"),
        ({"status": "future", "post_password": "enter"}, "private"),
        ({"status": "private"}, "private"),
        ({"status": "future"}, "scheduled"),
        ({"status": "pending"}, "draft"),
        ({"status": "a-plugins-own"}, "draft"),
    ],
)
def test_nothing_hidden_becomes_public(tmp_path, fields, status):
    assert entries(wxr(tmp_path, item(**fields)))[0].status == status


def test_categories_keep_their_parents_in_any_order(tmp_path):
    path = wxr(tmp_path, item(inner=filed("thai")), category("thai", "Thai", "food"), category("food", "Food"))
    (term,) = entries(path)[0].terms
    assert (term.name, term.parent.name, term.old_path) == ("Thai", "Food", "/category/food/thai/")


def test_a_cycle_of_categories_is_broken_and_reported(tmp_path):
    first, second, skipped = read_wordpress(wxr(tmp_path, category("a", "A", "b"), category("b", "B", "a")))
    assert (first.parent, second.parent, skipped.place) == (None, first, "A")


def test_galleries_captions_and_covers_use_attachments_that_come_later(tmp_path):
    content = f'[gallery ids="9"]\n\n[caption]<img src="{UPLOADS}/b.jpg"> A <i>bowl</i>[/caption]\n\n[embed]https://youtu.be/a_b[/embed]'
    attachment = item(
        9, post_type="attachment", attachment_url=f"{UPLOADS}/a.jpg", inner=meta("_wp_attachment_image_alt", "Pot")
    )
    (post,) = entries(wxr(tmp_path, item(content=content, inner=meta("_thumbnail_id", 9)), attachment))
    assert post.text.split("\n\n") == [
        f'<figure class="gallery">\n<figure><a href="{UPLOADS}/a.jpg" title="a.jpg">'
        f'<img src="{UPLOADS}/a.jpg" alt="Pot"></a></figure>\n</figure>',
        f'<figure><img src="{UPLOADS}/b.jpg"><figcaption>A <i>bowl</i></figcaption></figure>',
        "https://youtu.be/a_b",
    ]
    assert (post.cover, post.cover_alt) == (f"{UPLOADS}/a.jpg", "Pot")


def test_links_between_posts_lose_the_old_host_and_links_to_files_keep_it(tmp_path):
    content = f'<a href="https://old.example/2020/tea/">tea</a> <a href="{UPLOADS}/a.pdf">menu</a>'
    assert entries(wxr(tmp_path, item(content=content)))[0].text == f"[tea](/2020/tea/) [menu]({UPLOADS}/a.pdf)"


def test_comments_keep_their_thread_and_state(tmp_path):
    inner = comment(5, 'See <a href="https://a.example">this</a>') + comment(6, "No", parent=5, approved=0)
    inner += comment(7, "Buy", approved="spam") + comment(8, "Gone", approved="trash") + comment(9, "Todo", type="note")
    (post,) = entries(wxr(tmp_path, item(inner=inner)))
    assert [(one.text, one.parent, one.status) for one in post.comments] == [
        ("See this (https://a.example)", "", "approved"),
        ("No", "5", "pending"),
        ("Buy", "", "spam"),
    ]
    assert len(post.notes) == 2


def test_it_reports_what_it_skips(tmp_path):
    path = wxr(tmp_path, item(1, status="trash"), item(2, post_type="product"))
    assert list(read_wordpress(path)) == [
        Skipped("blog.xml, line 4 (Rice)", "post in the bin"),
        Skipped("blog.xml, line 5 (Rice)", "item of the type “product”"),
    ]


def test_it_reads_what_wordpress_really_writes_though_xml_forbids_it(tmp_path):
    packed = tmp_path / "blog.xml.gz"
    packed.write_bytes(
        gzip.compress(b"\n\n" + wxr(tmp_path, item(title="Rice\x0bbowl", inner="<atom:link/>")).read_bytes())
    )
    assert entries(packed)[0].title == "Rice bowl"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<rss>\n<channel></other></rss>", "line 2: the XML is damaged .mismatched tag"),
        ("<rss><channel><item/></channel></rss>", "not a WordPress export"),
        ('<!DOCTYPE rss [<!ENTITY a "b">]><rss><channel/></rss>', "declares XML entities"),
    ],
)
def test_other_xml_is_refused(tmp_path, content, message):
    (tmp_path / "a.xml").write_text(content)
    with pytest.raises(InputError, match=message):
        entries(tmp_path / "a.xml")


@pytest.mark.parametrize(
    ("content", "field", "status"),
    [
        ("Paid", meta("_jetpack_newsletter_access", "paid_subscribers"), "private"),
        ("Free", meta("_jetpack_newsletter_access", "everybody") + meta("_wpmem_block", "0"), "published"),
        ("Free", meta("rcp_user_level", "All") + meta("rcp_access_level", "None"), "published"),
        ("Paid", meta("rcp_subscription_level", "a:1:{i:0;i:2;}"), "private"),
        ("Staff", meta("_members_access_role", "editor"), "private"),
        ("Club", meta("um_content_restriction", 'a:1:{s:14:"_um_accessible";i:2;}'), "private"),
        ("Free", meta("um_content_restriction", 'a:1:{s:14:"_um_accessible";i:0;}'), "published"),
        ("Free <!-- wp:jetpack/paywall /--> Paid", "", "private"),
        ('Free [restrict paid="true"]Paid[/restrict]', "", "private"),
        ("He wrote to [private] about it", "", "published"),
        ('<!-- wp:paragraph {"metadata":{"blockVisibility":false}} --><p>Not yet</p>', "", "private"),
        ('[et_pb_text disabled="on"]Not yet[/et_pb_text]', "", "private"),
        ('<!-- wp:block {"ref":9} /-->', "", "private"),
    ],
)
def test_what_a_plug_in_kept_from_strangers_is_private(tmp_path, content, field, status):
    pattern = item(9, content="<!-- wp:premium-content/container -->Paid", post_type="wp_block")
    assert entries(wxr(tmp_path, item(content=content, inner=field), pattern))[0].status == status


def test_it_reports_custom_fields_and_unused_files(tmp_path):
    files = [item(n, post_type="attachment", attachment_url=f"{UPLOADS}/2020/05/{n}.jpg") for n in (7, 8, 9)]
    shown = '<img src="https://i0.wp.com/old.example/wp-content/uploads/2020/05/7-300x200.jpg?w=300">'
    posts = item(1, content=shown, inner=meta("_thumbnail_id", "8")), item(2, inner=meta("serves", "4"))
    plain, with_field, unused = read_wordpress(wxr(tmp_path, *files, *posts))
    assert (plain.omissions, with_field.omissions) == ({}, {"custom fields were left out": ["serves"]})
    assert unused == Skipped(f"{UPLOADS}/2020/05/9.jpg", "file in the media library that no post uses")


def test_a_post_finds_its_pictures_in_another_file_of_the_export(tmp_path):
    wxr(tmp_path, item(content="[gallery]", inner=meta("_thumbnail_id", "7"))).rename(tmp_path / "a.xml")
    wxr(tmp_path, item(7, post_type="attachment", attachment_url=f"{UPLOADS}/7.jpg", post_parent=1))
    (post,) = entries(tmp_path)
    assert post.cover == f"{UPLOADS}/7.jpg"
    assert post.cover in post.text


def test_footnotes_come_from_their_field(tmp_path):
    content = '<p>Rice<sup><a href="#n1">1</a></sup></p><!-- wp:footnotes /-->'
    (post,) = entries(wxr(tmp_path, item(content=content, inner=meta("footnotes", '[{"id":"n1","content":"Thai"}]'))))
    assert (post.text, post.notes) == ('Rice<sup>[1](#n1)</sup>\n\n<ol><li id="n1">Thai</li></ol>', [])


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('[vc_row][vc_column width="1/2"]One[/vc_column][vc_column]Two[/vc_column][/vc_row]', "One\n\nTwo"),
        (
            f'[et_pb_blurb title="Pot" image="{UPLOADS}/a.jpg"]Hot[/et_pb_blurb]',
            f"### Pot\n\n![]({UPLOADS}/a.jpg)\n\nHot",
        ),
        ("[php]<?php echo 1; ?>[/php]", "```php\n<?php echo 1; ?>\n```"),
    ],
)
def test_it_reads_the_shortcodes_of_page_builders_and_highlighters(tmp_path, content, text):
    assert entries(wxr(tmp_path, item(content=content)))[0].text == text


def test_an_enclosing_shortcode_is_reported_and_a_path_is_not(tmp_path):
    (post,) = entries(wxr(tmp_path, item(content="[tip]Look in [/usr/bin][/tip]")))
    assert post.notes == ["the shortcode [tip] was kept as text"]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('<noscript><img src="/a.jpg"></noscript><img data-src="/a.jpg" alt="Pot">', "![Pot](/a.jpg)"),
        ('<iframe src="about:blank" data-src="//player.vimeo.com/video/1"></iframe>', "https://vimeo.com/1"),
        ('<figure style="background-image:url(/a.jpg)"><img src="/a.jpg"></figure>', "![](/a.jpg)"),
        ('<pre lang="php">echo 1;</pre>', "```php\necho 1;\n```"),
        ('<!-- wp:block {"ref":8} /-->', "Inner"),
    ],
    ids=range(5),
)
def test_it_reads_what_plug_ins_and_other_programs_write(tmp_path, content, text):
    outer, inner = (
        item(8, content='<!-- wp:block {"ref":9} /-->', post_type="wp_block"),
        item(9, content="Inner", post_type="wp_block"),
    )
    assert entries(wxr(tmp_path, item(content=content), outer, inner))[0].text == text


def test_a_warning_that_php_printed_before_the_export_is_passed_over(tmp_path):
    path = wxr(tmp_path, item(inner='<media:content url="/a.jpg"/>'))
    path.write_text("<br />\n<b>Warning</b>: Undefined index<br />\n" + path.read_text())
    assert entries(path)[0].text == "Boil it."


@pytest.mark.parametrize("chunk_bytes", [2**18, 701, 702, 703, 704, 705])
def test_references_that_xml_forbids_are_repaired_outside_cdata(tmp_path, monkeypatch, chunk_bytes):
    monkeypatch.setattr("blogsite.transfer.engine.transcoding.CHUNK_BYTES", chunk_bytes)
    tag = filed("a", "R&D&#11;caf&eacute; &#233; &amp; &odd;", "post_tag")
    posts = entries(wxr(tmp_path, *(item(n, content="<code>&amp;nbsp; a & b</code>", inner=tag) for n in range(40))))
    assert len(posts) == 40
    assert {(post.text, post.terms[0].name) for post in posts} == {("`&nbsp; a & b`", "R&D café é & &odd;")}

import pytest

from blogsite.transfer.engine.markdown_folder import read_markdown
from blogsite.transfer.engine.records import Skipped
from common.errors import InputError
from tests.transfer.samples import entries, tree


def read(tmp_path, files):
    return {entry.slug: entry for entry in entries(tree(tmp_path, files))}


def test_it_reads_a_jekyll_site(tmp_path):
    found = read(
        tmp_path,
        {
            "_config.yml": "permalink: pretty\nexclude: [notes/]",
            "notes/plans.md": "---\n---\nSecret",
            "README.md": "How to build",
            "_site/about.md": "generated",
            "about.md": "---\ntitle: About\n---\n[Rice]({% post_url 2020-5-1-rice %})",
            "food/_posts/2020-5-1-rice.md": "\ufeff---\r\nTitle: 1984\r\ntags: no 1.10\r\ntag: street food\r\n---\r\n"
            "{% highlight py %}\r\nx\r\n{% endhighlight %}\r\n![]({{ site.baseurl }}/a.png){: .wide}"
            "{% raw %}{{ y }}{% endraw %}",
            "_drafts/tea.md": "Not yet{% comment %}secret{% endcomment %}",
        },
    )
    assert {slug: (entry.kind, entry.status) for slug, entry in found.items()} == {
        "about": ("page", "published"),
        "rice": ("article", "published"),
        "tea": ("article", "draft"),
    }
    assert [term.name for term in found["rice"].terms] == ["food", "street food", "no", "1.10"]
    assert (found["rice"].title, found["rice"].text) == ("1984", "```py\nx\n```\n![](/a.png){{ y }}")
    assert found["about"].text == "[Rice](/food/2020/05/01/rice/)"
    assert (found["tea"].title, found["tea"].text) == ("Tea", "Not yet")


def test_it_reads_a_hugo_site(tmp_path):
    found = read(
        tmp_path,
        {
            "hugo.toml": '[permalinks]\nposts = "/:year/:slug/"',
            "content/_index.md": "Home",
            "content/posts/rice/notes.md": "Not a page",
            "content/about.th.md": '{"title": "เกี่ยวกับ"}\nสวัสดี',
            "content/posts/rice/index.md": '+++\ntitle = "Fried Rice"\ndate = 2020-05-01T10:00:00+07:00\n'
            'aliases = ["/old/"]\nauthors = ["The Cook"]\n+++\n{{< youtube abc >}}\n`{{</* x */>}}`',
        },
    )
    assert (found["about"].kind, found["about"].old_paths) == ("page", ["/th/about/"])
    assert set(found) == {"about", "rice"}
    assert found["rice"].old_paths == ["/2020/fried-rice/", "/old"]
    assert found["rice"].text == "https://www.youtube.com/watch?v=abc\n\n`{{< x >}}`"
    assert (found["rice"].date.isoformat(), found["rice"].author.name) == ("2020-05-01T10:00:00+07:00", "The Cook")


@pytest.mark.parametrize(
    ("setting", "others"),
    [
        ("draft: True", {}),
        ("published: no", {}),
        ("visibility: private", {}),
        ("build: {render: never}", {}),
        ("password: enter", {}),
        ("hidden: true", {}),
        ("build: {list: never}", {}),
        ("", {"posts/_index.md": "---\ncascade:\n  draft: true\n---\n"}),
        ("", {"_config.yml": "defaults:\n- scope: {path: posts}\n  values: {published: false}"}),
    ],
)
def test_nothing_unpublished_becomes_public(tmp_path, setting, others):
    assert read(tmp_path, {"posts/a.md": f"---\n{setting}\n---\nText"} | others)["a"].status in ("draft", "private")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("---\ndraft: true\nText", "no closing line"),
        ("---\ntitle: [\n---\n", "YAML settings are damaged"),
        ("---\ndate: 01/02/2024\n---\n", "day or the month first"),
        ("---\ndate: 2567-01-02\n---\n", "Common Era"),
        ("---\ndraft: maybe\n---\n", "true or false"),
        ("---\na: " + "[" * 500 + "\n---\n", "nested more than 32"),
        (b"caf\xe9", "not UTF-8"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"a\.md: .*{message}"):
        read(tmp_path, {"a.md": content})


def test_booleans_are_neither_dates_nor_summaries(tmp_path):
    entry = read(tmp_path, {"a.md": "+++\npublished = true\nsummary = false\ncomments = false\n+++\nText"})["a"]
    assert (entry.status, entry.date, entry.summary, entry.comments_open) == ("published", None, "", False)


def test_a_link_to_a_file_outside_the_folder_is_not_followed(tmp_path):
    tree(tmp_path, {"secret.md": "Secret", "site/a.md": "Open"})
    (tmp_path / "site/b.md").symlink_to(tmp_path / "secret.md")
    assert [entry.text for entry in entries(tmp_path / "site")] == ["Open"]


def test_hugos_site_settings_keep_posts_out_of_sight(tmp_path):
    settings = 'ignoreFiles = ["content/diary/"]\n[[cascade]]\ndraft = true\n[cascade.target]\npath = "{/wip,/old}/**"'
    files = {f"content/{name}.md": "---\ntitle: T\n---\nText" for name in ("diary/monday", "wip/tea", "posts/rice")}
    locked = {"content/posts/locked.md": '{{% hugo-encryptor "word" %}}Secret{{% /hugo-encryptor %}}'}
    settings += '\n[[cascade]]\nheadless = true\n[cascade.target]\nkind = "section"'
    found = read(tmp_path, files | locked | {"config/_default/hugo.toml": settings})
    statuses = {slug: entry.status for slug, entry in found.items()}
    assert statuses == {"tea": "draft", "rice": "published", "locked": "private"}


def test_a_jekyll_post_with_no_date_in_its_name_is_a_draft(tmp_path):
    found = read(tmp_path, {"_posts/2020-05-01-rice.md": "Rice", "_posts/ideas.md": "---\ntitle: Ideas\n---\n"})
    assert (found["rice"].status, found["ideas"].status) == ("published", "draft")


@pytest.mark.parametrize(
    "remark", ["{::comment}no{:/comment}", "{{< comment >}}no{{< /comment >}}", "{% if false %}no{% endif %}"]
)
def test_text_that_was_commented_out_stays_out(tmp_path, remark):
    assert read(tmp_path, {"rice.md": f"Boil {remark}it."})["rice"].text == "Boil it."


def test_it_reports_a_jekyll_collection(tmp_path):
    tree(tmp_path, {"_config.yml": "collections: [recipes]", "_recipes/a.md": "A", "_posts/2020-05-01-rice.md": "R"})
    assert list(read_markdown(tmp_path))[-1] == Skipped(
        "_recipes (1 file)", "collection that is neither posts nor pages"
    )

"""Sites as people set them up. What is expected here is what Hugo 0.162 and Jekyll 3.8 build."""

import shutil
from pathlib import Path

import pytest

from blogsite.transfer.engine.markdown_folder import read_markdown
from blogsite.transfer.engine.records import Skipped
from blogsite.transfer.importing import import_posts
from posts.models import Post
from tests.transfer.samples import entries, picture, tree

POST = "_posts/2020-05-01-a.md"


def page(title, settings="", text="Text"):
    return f"---\ntitle: {title}\ndate: 2020-05-01\n{settings}\n---\n{text}"


def mounts(*each):
    return {"hugo.yaml": "module: {mounts: [{" + "}, {".join(each) + "}]}"}


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("name", "settings", "others"),
    [
        ("content/posts/a.md", "pubdate: 2090-01-01", {}),
        ("content/posts/a.md", "published: 2090-01-01", {}),
        ("content/posts/a.md", "expiryDate: 2021-01-01", {}),
        ("content/posts/a.md", "until: 2021-01-01", {"hugo.toml": '[frontmatter]\nexpiryDate = ["until"]'}),
        ("content/posts/a.md", "params: {password: enter}", {}),
        ("content/about/a.md", "", {"content/about/index.md": page("Hidden", "headless: true")}),
        ("content/a.md", "", {"config/_default/cascade.toml": "draft = true"}),
        ("content/a.md", "", {"hugo.toml": "[[cascade]]\n[cascade.params]\ndraft = true"}),
        ("content/a.md", "", {"hugo.json": '{"ignoreFiles": ["a.md$"]}'}),
        ("notes/a.md", "", {"hugo.toml": 'contentDir = "src"'}),
        ("content/a.fr.md", "", {"hugo.toml": 'disableLanguages = ["fr"]'}),
        ("content/fr/a.md", "", {"config/_default/languages.fr.toml": 'contentDir = "content/fr"\ndisabled = true'}),
        (
            "content/inbox/a.md",
            "",
            {"hugo.toml": '[[module.mounts]]\nsource = "content"\ntarget = "content"\nexcludeFiles = "inbox/**"'},
        ),
        ("content/inbox/a.md", "", mounts("source: content, target: content, includeFiles: 'posts/**'")),
        ("content/inbox/a.md", "", mounts("source: content, target: content, excludeFiles: '{inbox,old}/**'")),
        ("content/a.md", "", mounts("source: content, target: content, excludeFiles: '**/a.md'")),
        ("a.md", "", {"_config.yml": "source: src"}),
        ("_a.md", "", {"_drafts/b.md": "B"}),
        (f"x/wip/{POST}", "", {"_config.yml": "defaults: [{scope: {path: '*/wip'}, values: {published: false}}]"}),
        (
            POST,
            "",
            {"_config.yml": "defaults: [{scope: {path: _posts}, values: {published: no}}, {values: {published: yes}}]"},
        ),
    ],
    ids=range(20),
)
def test_what_the_generator_held_back_is_not_published(tmp_path, name, settings, others):
    import_posts(tree(tmp_path, {name: page("Secret", settings)} | others))
    assert not Post.objects.public().exists()


@pytest.mark.parametrize(
    ("name", "config", "paths"),
    [
        ("content/posts/a.en.md", {"hugo.toml": 'baseURL = "https://old.example/b/"'}, ["/posts/a/", "/b/posts/a/"]),
        (
            "content/posts/a.md",
            {"config/_default/permalinks.toml": 'posts = "/:sections/:2006/:slug/"'},
            ["/posts/2020/rice/"],
        ),
        ("src/posts/a.md", {"hugo.yaml": "contentDir: src\nuglyURLs: true"}, ["/posts/a.html"]),
        ("content/ไทย/posts/a.md", {"hugo.toml": '[languages.th]\ncontentDir = "content/ไทย"'}, ["/th/posts/a/"]),
        ("content/posts/2020-05-01-a.md", {"hugo.toml": '[frontmatter]\ndate = [":filename"]'}, ["/posts/a/"]),
        ("content/_old/changelog.md", {}, ["/_old/changelog/"]),
        (f"src/{POST}", {"_config.yml": "source: src\npermalink: /:categories/:i_month/:title/"}, ["/5/a/"]),
        (
            f"all/{POST}",
            {"_config.yml": "collections_dir: all\ncollections: {posts: {permalink: /p/:title/}}"},
            ["/p/a/"],
        ),
        ("docs/index.md", {POST: page("Tea")}, ["/docs/"]),
        ("about.html", {POST: page("Tea")}, ["/about.html"]),
    ],
    ids=range(10),
)
def test_a_post_is_found_with_the_address_that_it_had(tmp_path, name, config, paths):
    (found,) = (entry for entry in entries(tree(tmp_path, {name: page("Rice")} | config)) if entry.title == "Rice")
    assert (found.status, found.old_paths) == ("published", paths)


@pytest.mark.parametrize(
    ("settings", "others"),
    [
        ("params: {draft: true, url: 'https://shop.example/rice'}", {}),
        ("", {"hugo.yaml": "cascade: {draft: true, target: {environment: development}}"}),
        ("", {"content/posts/index.xml.md": page("Feed")}),
        ("", mounts("source: content, target: content, excludeFiles: '*.md'")),
        ("", mounts("source: content, target: content", "source: content, target: content, lang: th, files: '! **'")),
        (
            "",
            mounts(
                "source: content, target: content, excludeFiles: posts/**",
                "source: content/posts, target: content/posts",
            ),
        ),
    ],
    ids=range(6),
)
def test_a_setting_that_does_not_hold_a_post_back_leaves_it_published(tmp_path, settings, others):
    folder = tree(tmp_path, {"content/posts/a.md": page("Rice", settings)} | others)
    (found,) = (entry for entry in entries(folder) if entry.title == "Rice")
    assert (found.status, found.old_paths) == ("published", ["/posts/a/"])


CONTENT, NOTES = "source: content, target: content", "source: notes, target: content/posts"
THAI = mounts(CONTENT, f"{NOTES}, lang: th") | {"config/_default/languages.yaml": "{en: {}, th: {}}"}


@pytest.mark.parametrize(
    ("name", "mount", "path"),
    [
        ("notes/a.md", "source: ./notes/, target: content/posts/2020", "/posts/2020/a/"),
        ("notes/index.md", "source: notes, target: content/posts/a", "/posts/a/"),
        ("README.md", "source: README.md, target: content/about.md", "/about/"),
        ("NOTICE", "source: NOTICE, target: content/about.md", "/about/"),
        ("node_modules/guide/a.md", "source: node_modules/guide, target: content/guide", "/guide/a/"),
        ("_posts/a.md", "source: _posts, target: content/posts", "/posts/a/"),
        ("notes/a.md", "source: ., target: content/all, includeFiles: 'notes/**'", "/all/notes/a/"),
        ("notes/tea.md", f"{NOTES}, lang: th", "/th/posts/tea/"),
        ("notes/tea.md", f"{NOTES}, sites: {{matrix: {{languages: [th]}}}}", "/th/posts/tea/"),
        ("notes/s/a.md", f"{NOTES}, files: [s/a.md, '! s/**', '**']", "/posts/s/a/"),
        ("notes/a.md", f"{NOTES}, lang: th}}, {{{NOTES}, lang: en", "/posts/a/"),
    ],
    ids=range(11),
)
def test_a_mounted_post_has_the_address_of_its_mount(tmp_path, name, mount, path):
    files = {
        name: page("Rice"),
        "content/posts/tea.md": page("Tea"),
        "config/_default/languages.yaml": "{en: {}, th: {}}",
    }
    found = {
        entry.title: (entry.status, entry.old_paths)
        for entry in entries(tree(tmp_path, files | mounts(CONTENT, mount)))
    }
    assert found == {"Rice": ("published", [path]), "Tea": ("published", ["/posts/tea/"])}


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("content/a.md", mounts(NOTES)),
        ("notes/a.md", mounts(CONTENT, f"{NOTES}, excludeFiles: a.md")),
        ("notes/a.md", mounts(CONTENT, NOTES) | {"content/_index.md": page("Home", "cascade: {draft: true}")}),
        ("content/posts/a.md", mounts(CONTENT, NOTES) | {"notes/_index.md": page("All", "cascade: {draft: true}")}),
        ("notes/a.md", mounts(CONTENT, NOTES) | {"content/posts/index.md": page("Bundle", "draft: true")}),
        ("notes/a.md", mounts(CONTENT, NOTES) | {"content/posts/a.md": page("Earlier", "draft: true")}),
        ("notes/s/a.md", mounts(CONTENT, f"{NOTES}, files: ['! s/**', '**']")),
        ("notes/a.md", THAI | {"content/posts/_index.th.md": page("All", "cascade: {draft: true}")}),
        ("content/posts/a.th.md", THAI | {"notes/_index.md": page("All", "cascade: {draft: true}")}),
        ("content/posts/a.th.md", THAI | {"notes/index.md": page("Bundle", "draft: true")}),
    ],
    ids=range(10),
)
def test_what_hugo_held_back_across_mounts_is_not_published(tmp_path, name, others):
    import_posts(tree(tmp_path, {name: page("Secret")} | others))
    assert not Post.objects.public().exists()


@pytest.mark.django_db
def test_importing_an_archive_again_with_a_new_mount_adds_only_its_posts(tmp_path):
    files = {"content/posts/tea.md": page("Tea"), "notes/rice.md": page("Rice", text="![Pot](pot.jpg)")}
    site = tree(tmp_path / "site", files | {"notes/pot.jpg": picture()})
    import_posts(site)
    tree(site, mounts(CONTENT, NOTES))
    report = import_posts(Path(shutil.make_archive(tmp_path / "site", "zip", site)))
    assert (report.posts, report.already_here, report.files) == (1, 1, 1)
    assert sorted(Post.objects.public().values_list("title", flat=True)) == ["Rice", "Tea"]


@pytest.mark.django_db
@pytest.mark.parametrize("source", ["gone", "../outside", "{outside}", "link", "link/a.md", "loop"])
def test_a_mount_that_cannot_be_read_is_reported_by_name(tmp_path, source):
    outside = tree(tmp_path / "outside", {"a.md": page("Secret")})
    source = source.format(outside=outside)
    site = tree(tmp_path / "site", mounts(f"source: '{source}', target: content/posts/a.md"))
    (site / "link").symlink_to(outside)
    (site / "loop").symlink_to(site / "loop")
    (note,) = import_posts(site).notes
    assert (note["reason"].startswith("Skipped: mount"), note["places"]) == (True, [source])
    assert not Post.objects.exists()


@pytest.mark.parametrize("config", [{}, mounts(CONTENT)], ids=["plain", "mounted"])
def test_symbolic_links_among_the_posts_are_reported_and_not_followed(tmp_path, config):
    outside = tree(tmp_path / "outside", {"a.md": page("Secret"), "a.jpg": picture()})
    site = tree(tmp_path / "site", {"content/tea.md": page("Tea")} | config)
    for name, target in {"a.md": "a.md", "a.jpg": "a.jpg", "more": "."}.items():
        (site / "content" / name).symlink_to(outside / target)
    *skipped, post = read_markdown(site)
    assert skipped == [Skipped("a.md", "symbolic link"), Skipped("more", "symbolic link")]
    assert post.title == "Tea"


@pytest.mark.parametrize(
    ("config", "folder"),
    [
        ("theme: [plain, guide]", "themes/guide/content"),
        ("module: {imports: [{path: guide}]}", "themes/guide/content"),
        ("module: {imports: [{path: example.org/guide}]}", "_vendor/example.org/guide/content"),
    ],
)
def test_the_content_that_a_theme_brings_is_reported(tmp_path, config, folder):
    files = {"hugo.yaml": config, "content/a.md": page("Rice"), f"{folder}/b.md": page("Guide")}
    skipped, post = read_markdown(tree(tmp_path, files))
    assert (skipped.place, post.title) == (folder, "Rice")


def test_a_modules_mount_is_reported_and_leaves_the_content_folder_in_place(tmp_path):
    config = "module: {imports: [{path: example.org/guide, mounts: [{source: docs, target: content/docs}]}]}"
    skipped, post = read_markdown(tree(tmp_path, {"hugo.yaml": config, "content/a.md": page("Rice")}))
    assert (skipped.place, post.status) == ("example.org/guide/docs", "published")


def test_a_post_in_a_draft_section_is_a_draft_and_the_report_says_why(tmp_path):
    files = {"content/wip/a.md": page("Rice"), "content/wip/_index.md": page("Plans", "draft: true")}
    (post,) = entries(tree(tmp_path, files))
    assert post.status == "draft"
    assert "before Hugo 0.123" in post.notes[0]


def test_files_that_cannot_come_along_are_reported(tmp_path):
    files = {
        POST: page("Rice"),
        "b.org": "* B",
        "plain.html": "<p>",
        "index.html": page("Home"),
    }
    _, *skipped = read_markdown(tree(tmp_path, files))
    assert skipped == [
        Skipped("b.org", "file that is neither Markdown nor HTML"),
        Skipped("index.html", "list page"),
        Skipped("plain.html", "HTML file with no front matter"),
    ]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("{% highlight ruby %}\nx = {:a => 1} # {{ y }}\n{% endhighlight %}", "```ruby\nx = {:a => 1} # {{ y }}\n```"),
        ("Use {{< highlight go >}}fmt{{< /highlight >}}", "Use `fmt`"),
        ("It returns {:ok, 1}", "It returns {:ok, 1}"),
        ('{{< img src="a.jpg" alt="Pot" >}}', '<figure><img src="a.jpg" alt="Pot"></figure>'),
        (
            '{% include figure.html path="{{ site.pictures }}/a.jpg" %}',
            '<figure><img src="/img/a.jpg" alt=""></figure>',
        ),
        ('{% include video id="abc" provider="youtube" %}', "https://www.youtube.com/watch?v=abc"),
        ('{{< details summary="Why" >}}So{{< /details >}}', "**Why**\n\nSo"),
        ('{{ page.title }} ![]({{ "a.jpg" | prepend: site.baseurl | prepend: site.url }})', "Rice ![](/a.jpg)"),
        ("* Contents\n{:toc}\nText", "Text"),
        ('{% if jekyll.environment == "development" %}To do{% endif %}Text', "Text"),
        (
            "## Step one\n## Two {#b} \n[up](#step-one)",
            '## <a id="step-one"></a>Step one\n## Two <a id="b"></a>\n[up](#step-one)',
        ),
    ],
    ids=range(11),
)
def test_tags_become_what_a_reader_saw(tmp_path, written, text):
    assert entries(tree(tmp_path, {POST: page("Rice", text=written), "_config.yml": "pictures: /img"}))[0].text == text

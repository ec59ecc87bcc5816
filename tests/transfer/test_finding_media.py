import pytest

from blogsite.transfer.engine.media import MediaFolders, replace_addresses
from tests.transfer.samples import tree

FILES = ["2020/05/a.jpg", "2021/06/a.jpg", "static/img/ข้าว.png", "content/posts/rice/b.png", "content/posts/tea/b.png"]


@pytest.mark.parametrize(
    ("address", "file"),
    [
        ("https://old.example/wp-content/uploads/2021/06/a.jpg?w=604", "2021/06/a.jpg"),
        ("https://old.example/wp-content/uploads/2020/05/a-300x200.jpg", "2020/05/a.jpg"),
        ("/content/images/size/w600/2020/05/a.jpg", "2020/05/a.jpg"),
        ("/img/%E0%B8%82%E0%B9%89%E0%B8%B2%E0%B8%A7.png", "static/img/ข้าว.png"),
        ("b.png", "content/posts/tea/b.png"),
        ("../rice/b.png", "content/posts/rice/b.png"),
        ("https://old.example/wp-content/uploads/2019/01/a.jpg", None),
        ("https://elsewhere.example/a.jpg", None),
        ("../../../../secret.png", None),
        ("http://[", None),
    ],
)
def test_an_address_finds_its_own_file_and_no_other(tmp_path, address, file):
    folder = tree(tmp_path, {"secret.png": b""} | {f"site/{name}": b"" for name in FILES}) / "site"
    assert MediaFolders([folder]).find(address, "content/posts/tea") == (file and folder / file)


def test_addresses_are_replaced_in_markdown_and_html_but_not_in_code():
    text = '![a](a.png "A") <img src="b.png"> [c](<c d.png>) `![](e.png)`\n\n[f]: f.png\n\n```\n<img src="g.png">\n```'
    assert replace_addresses(text, str.upper) == (
        '![a](A.PNG "A") <img src="B.PNG"> [c](<C D.PNG>) `![](e.png)`\n\n[f]: F.PNG\n\n```\n<img src="g.png">\n```'
    )

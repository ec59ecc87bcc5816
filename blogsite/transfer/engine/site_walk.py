"""Finding the documents in a static site's folders, without following symbolic links."""

import os
from collections.abc import Container, Iterator
from pathlib import Path, PurePosixPath

MARKDOWN = (".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdx")
OTHER_MARKUP = (
    ".adoc",
    ".asciidoc",
    ".org",
    ".rst",
    ".textile",
    ".pandoc",
    ".pdc",
    ".rmd",
    ".rmarkdown",
    ".qmd",
    ".ipynb",
    ".gotmpl",
)
POST_FOLDERS = {"_posts", "_drafts"}


class Walk:
    def __init__(self) -> None:
        self.links: set[Path] = set()  # met so far, where a folder or a document would have been read

    def documents_in(
        self, root: Path, unread: tuple[str, ...] = (".",), generated: Container[str] = ()
    ) -> Iterator[PurePosixPath]:
        """`unread` are the first letters of folders to pass over, and `generated` such folders at the top."""
        for folder, below, names in os.walk(root):
            here = PurePosixPath(Path(folder).relative_to(root).as_posix())
            below[:] = [
                name
                for name in below
                if name in {*POST_FOLDERS, "_pages"}
                or not (name.startswith(unread) or (name in generated and not here.parts))
            ]
            documents = [name for name in names if is_document(name)]
            links = {name for name in below + documents if Path(folder, name).is_symlink()}
            self.links.update(Path(folder, name) for name in links)
            yield from (here / name for name in documents if name not in links)


def is_document(name: str) -> bool:
    return name.lower().endswith((*MARKDOWN, *OTHER_MARKUP, ".html")) and not name.startswith(".")

"""What a page tells search engines and link previews: its one address, Open Graph and schema.org."""

from dataclasses import dataclass
from html import escape
from typing import Any

import orjson
from django.http import HttpRequest
from django.utils.safestring import SafeString, mark_safe

from common.site import absolute_url
from posts.models import Post
from posts.reading.cards import Tag


@dataclass
class Metadata:
    title: str
    url: str
    description: str = ""
    image: str = ""
    type: str = "website"
    published: str = ""
    is_indexed: bool = True
    schema: dict[str, Any] | None = None

    def as_html(self, site_name: str) -> SafeString:
        graph = {
            "og:site_name": site_name,
            "og:title": self.title,
            "og:type": self.type,
            "og:url": self.url,
            "og:description": self.description,
            "og:image": self.image,
            "article:published_time": self.published if self.type == "article" else "",
        }
        named = {
            "description": self.description,
            "robots": "" if self.is_indexed else "noindex",
            "twitter:card": self.image and "summary_large_image",
        }
        lines = [f'<meta property="{name}" content="{escape(text)}">' for name, text in graph.items() if text]
        lines += [f'<meta name="{name}" content="{escape(text)}">' for name, text in named.items() if text]
        if self.is_indexed:
            lines.append(f'<link rel="canonical" href="{escape(self.url)}">')
        if self.schema:
            # With no "<" left, nothing that a person typed can end the script element.
            data = orjson.dumps({"@context": "https://schema.org", **self.schema}).decode().replace("<", "\\u003c")
            lines.append(f'<script type="application/ld+json">{data}</script>')
        return mark_safe("\n".join(lines))


def defined_term(root: str, tag: Tag) -> dict[str, str]:
    return {"@type": "DefinedTerm", "@id": tag.uri, "name": tag.label, "url": root + tag.url}


def describe_post(request: HttpRequest, post: Post, tags: list[Tag], author_path: str) -> Metadata:
    root = site_root(request)
    url = root + post.get_absolute_url()
    image = root + post.cover.get_absolute_url() if post.cover else ""
    published = post.published_at.isoformat() if post.published_at else ""
    schema: dict[str, Any] = {
        "@type": {"article": "BlogPosting", "video": "VideoObject", "page": "WebPage"}[post.kind],
        "url": url,
        "headline": str(post),
        "description": post.excerpt,
        "inLanguage": post.language,
        "image": image,
        "datePublished": published,
        "dateModified": post.updated_at.isoformat(),
        "author": post.author and {"@type": "Person", "name": str(post.author), "url": root + author_path},
        "about": [defined_term(root, tag) for tag in tags],
        "keywords": [tag.label for tag in tags],
    }
    if post.is_video:
        duration = post.duration and f"PT{post.duration}S"
        schema |= {"name": str(post), "uploadDate": published, "thumbnailUrl": image, "duration": duration}
    kind = {"article": "article", "video": "video.other", "page": "website"}[post.kind]
    known = {name: value for name, value in schema.items() if value}
    return Metadata(str(post), url, post.excerpt, image, kind, published, post.is_public, known)


def describe_tag(root: str, tag: Tag, trail: list[Tag]) -> dict[str, Any]:
    steps = [
        {"@type": "ListItem", "position": position, "name": step.label, "item": root + step.url}
        for position, step in enumerate([*trail, tag], start=1)
    ]
    breadcrumb = {"@type": "BreadcrumbList", "itemListElement": steps}
    return {"@type": "CollectionPage", "name": tag.label, "about": defined_term(root, tag), "breadcrumb": breadcrumb}


def site_root(request: HttpRequest) -> str:
    return absolute_url(request, "/").removesuffix("/")

"""Lists are cut to 20 with no count, ordered by an index, and load neither bodies nor a row at a time."""
# Wagtail is not installed where types are checked.
# mypy: disable-error-code=var-annotated

from typing import Any

from django.db import models
from django.http import HttpRequest
from modelcluster.contrib.taggit import ClusterTaggableManager
from modelcluster.fields import ParentalKey, ParentalManyToManyField
from taggit.models import TaggedItemBase
from wagtail.fields import RichTextField
from wagtail.models import Orderable, Page

PAGE_SIZE = 20


class Author(models.Model):
    name = models.CharField(max_length=255)

    def __str__(self) -> str:
        return self.name


class BlogPageTag(TaggedItemBase):
    content_object = ParentalKey("BlogPage", related_name="tagged_items", on_delete=models.CASCADE)


class BlogPage(Page):
    template = "post.html"

    date = models.DateTimeField(db_index=True)
    intro = models.CharField(max_length=250)
    authors = ParentalManyToManyField(Author)
    body = RichTextField()
    tags = ClusterTaggableManager(through=BlogPageTag)

    def get_context(self, request: HttpRequest) -> dict[str, Any]:
        items = BlogPageTag.objects.filter(content_object=self).select_related("tag")
        gallery = BlogPageGalleryImage.objects.filter(page=self).select_related("image")
        return super().get_context(request) | {"items": items, "gallery": gallery}


class BlogPageGalleryImage(Orderable):
    page = ParentalKey(BlogPage, related_name="gallery_images", on_delete=models.CASCADE)
    image = models.ForeignKey("wagtailimages.Image", models.CASCADE, related_name="+")


def newest(posts: Any) -> Any:
    items = models.Prefetch("tagged_items", BlogPageTag.objects.select_related("tag"), to_attr="items")
    gallery = models.Prefetch("gallery_images", BlogPageGalleryImage.objects.select_related("image"), to_attr="gallery")
    posts = posts.live().defer("body").prefetch_related(items, gallery)
    return posts.order_by("-date")[:PAGE_SIZE]


class BlogIndexPage(Page):
    template = "list.html"

    def get_context(self, request: HttpRequest) -> dict[str, Any]:
        return super().get_context(request) | {"posts": newest(BlogPage.objects)}


class BlogTagIndexPage(Page):
    template = "list.html"

    def get_context(self, request: HttpRequest) -> dict[str, Any]:
        return super().get_context(request) | {"posts": newest(BlogPage.objects.filter(tags__name=request.GET["tag"]))}

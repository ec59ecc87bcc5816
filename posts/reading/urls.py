from django.urls import path, re_path

from posts.reading.views import crawlers, feeds, frame, lists, moved, post, tags

app_name = "reading"

urlpatterns = [
    path("", lists.home, name="home"),
    path("posts/<str:slug>/", post.post, name="post"),
    path("tags/<str:slug>/", tags.tag, name="tag"),
    path("pages/<str:slug>/", post.post, {"is_page": True}, name="page"),
    path("authors/<str:slug>/", lists.author, name="author"),
    path("tags/", tags.tags, name="tags"),
    path("videos/", lists.videos, name="videos"),
    path("archive/", lists.archive, name="archive"),
    path("archive/<int:year>/", lists.period, name="year"),
    path("archive/<int:year>/<int:month>/", lists.period, name="month"),
    path("feed/", feeds.of_site, name="feed"),
    path("tags/<str:slug>/feed/", feeds.of_tag, name="tag_feed"),
    path("authors/<str:slug>/feed/", feeds.of_author, name="author_feed"),
    path("sitemap.xml", crawlers.sitemap, name="sitemap"),
    path("sitemap-<int:part>.xml", crawlers.sitemap_part, name="sitemap_part"),
    path("robots.txt", crawlers.robots, name="robots"),
    path("language/<str:code>/", frame.choose_language, name="language"),
    re_path(r"^(?P<year>(?:19|20)[0-9]{2})/(?:(?P<month>0[1-9]|1[0-2])/)?$", moved.period),
]

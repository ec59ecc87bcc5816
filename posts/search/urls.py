from django.urls import path

from posts.search import api, views

app_name = "search"

urlpatterns = [
    path("search/", views.search_page, name="page"),
    path("api/v1/search/", api.SearchView.as_view(), name="api"),
]

from django.urls import include, path
from rest_framework.routers import SimpleRouter

from blogsite.accounts import api, first_run, own_account, people_page

router = SimpleRouter()
router.register("people", api.PeopleViewSet, "api-person")
router.register("tokens", api.TokenViewSet, "api-token")

urlpatterns = [
    path("accounts/", include("allauth.urls")),
    path("setup/<str:token>/", first_run.setup, name="setup"),
    path("studio/", own_account.studio_home, name="studio"),
    path("studio/account/", own_account.profile, name="profile"),
    path("studio/account/tokens/", own_account.tokens, name="tokens"),
    path("studio/account/delete/", own_account.delete, name="delete_account"),
    path("studio/site/people/", people_page.people_list, name="people"),
    path("studio/site/people/<int:pk>/", people_page.change_person, name="person"),
    path("api/v1/me/", api.ProfileView.as_view()),
    path("api/v1/", include(router.urls)),
]

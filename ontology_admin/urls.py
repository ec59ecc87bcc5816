from django.urls import include, path
from rest_framework.routers import SimpleRouter

from ontology_admin.api import builder, concepts, files, health, history, sparql
from ontology_admin.pages import actions, inbox, query, tree
from ontology_admin.pages import files as file_pages
from ontology_admin.pages import health as health_pages
from ontology_admin.pages import history as history_pages

app_name = "ontology"

router = SimpleRouter()
router.register("concepts", concepts.ConceptViewSet, "api-concept")
router.register("ontology/changes", history.ChangeViewSet, "api-change")
router.register("ontology/inbox", builder.InboxViewSet, "api-inbox")
router.register("ontology/health", health.HealthViewSet, "api-health")
router.register("ontology/imports", files.ImportViewSet, "api-import")

pages = [
    path("", tree.workspace, name="tree"),
    path("<int:pk>/", tree.workspace, name="tree"),
    path("level/", tree.level, name="level"),
    path("search/", tree.search, name="search"),
    path("do/<slug:name>/", actions.act, name="act"),
    path("inbox/", inbox.inbox, name="inbox"),
    path("health/", health_pages.overview, name="health"),
    path("health/<slug:name>/", health_pages.check, name="check"),
    path("history/", history_pages.history, name="history"),
    path("history/<int:pk>/", history_pages.change, name="change"),
    path("files/", file_pages.files, name="files"),
    path("files/<int:pk>/", file_pages.import_run, name="import"),
    path("export/", file_pages.export, name="export"),
]
urlpatterns = [
    path("studio/ontology/", include(pages)),
    path("studio/sparql/", query.query_page, name="query"),
    path("api/v1/", include(router.urls)),
    path("api/v1/ontology/export/", files.ExportView.as_view(), name="api-export"),
    path("api/v1/sparql/", sparql.SparqlView.as_view(), name="api-sparql"),
]

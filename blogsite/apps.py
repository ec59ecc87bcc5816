import gc
from importlib import import_module
from typing import TYPE_CHECKING

from django.apps import AppConfig, apps
from django.utils.module_loading import module_has_submodule

from blogsite.collector import HideLateCode

if TYPE_CHECKING:
    from common.models import Job

# Libraries have modules named `hooks` too, and those are slow to import.
OWN_PACKAGES = ("blogsite", "comments", "surveys", "posts", "tagging", "ontology_admin")


def _send_through_celery(job: Job) -> None:
    from blogsite.celery import send  # most commands queue nothing, and need not import Celery

    send(job)


class BlogsiteConfig(AppConfig):
    name = "blogsite"

    def ready(self) -> None:
        gc.callbacks.append(HideLateCode())
        from common.jobs import dispatch, storage  # noqa: F401 (`storage` registers a job)

        dispatch.use_broker(_send_through_celery)
        for app in apps.get_app_configs():
            for name in ("jobs", "hooks"):
                if app.name.startswith(OWN_PACKAGES) and module_has_submodule(app.module, name):
                    import_module(f"{app.name}.{name}")

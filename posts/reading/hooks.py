from typing import Any

from django.apps import apps
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from common.pageversion import install_triggers


@receiver(post_migrate, sender=apps.get_app_config("posts"))
def watch_for_writes(using: str, **kwargs: Any) -> None:
    install_triggers(using)

"""The Django app that registers the checks of the settings."""

from django.apps import AppConfig
from django.core import checks

from config.checks import check_settings


class LauncherConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        checks.register(check_settings)

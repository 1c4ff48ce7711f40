"""Settings, the launcher and the operator's commands. Importing it sets up the Celery app."""

from config.celery import app as celery_app

__all__ = ["celery_app"]

"""Django's settings. Everything that an operator may change comes from the environment."""

import os
from pathlib import Path

import dj_database_url
import django_stubs_ext

from config import home

django_stubs_ext.monkeypatch()

BASE_DIR = Path(__file__).resolve().parent.parent
LASTRO_HOME = home.open_home()

SECRET_KEY = os.environ.get("LASTRO_SECRET_KEY") or home.secret_key(LASTRO_HOME)
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
DATABASES = {"default": dj_database_url.config()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "config.urls"

INSTALLED_APPS = [
    "config",
    "assistant",
    "trust",
    "verification",
    "retrieval",
    "tenancy",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_celery_beat",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

AUTH_USER_MODEL = "tenancy.User"
LOGIN_URL = "/login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("pt-br", "Português")]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = LASTRO_HOME / "files"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["tenancy.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}

# Models: each is a name on the hub or a folder.
_DEFAULT_EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"
LASTRO_EMBEDDING_MODEL = os.environ.get("LASTRO_EMBEDDING_MODEL", _DEFAULT_EMBEDDER)
# Apart from the search model, so that changing that one leaves the fitted thresholds valid.
LASTRO_SIMILARITY_MODEL = os.environ.get("LASTRO_SIMILARITY_MODEL", _DEFAULT_EMBEDDER)
LASTRO_RERANKER_MODEL = os.environ.get("LASTRO_RERANKER_MODEL", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1")
LASTRO_ENTAILMENT_MODEL = os.environ.get(
    "LASTRO_ENTAILMENT_MODEL", "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
)
LASTRO_MODEL_SOCKET = os.environ.get("LASTRO_MODEL_SOCKET") or str(LASTRO_HOME / "models.sock")
LASTRO_SUPERVISED = bool(os.environ.get("LASTRO_SUPERVISED"))  # set by `serve` for its processes

# Limits
LASTRO_MAX_FILE_BYTES = int(os.environ.get("LASTRO_MAX_FILE_MB", "100")) * 2**20
LASTRO_MAX_QUESTION_LENGTH = 4000
LASTRO_MAX_VERIFY_ANSWER_LENGTH = 20_000
LASTRO_MAX_VERIFY_SOURCES_LENGTH = 200_000

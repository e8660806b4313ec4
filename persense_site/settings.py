"""Settings, driven by the PERSENSE_* environment variables in docs/guides/deployment.md."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from persense_site.data_folder import local_url, open_data_folder, stored_secret_key
from persense_site.database import database_settings
from persense_site.languages import installed_languages
from persense_site.mail import mail_settings

DATA_DIR = open_data_folder()
PUBLIC_URL = os.environ.get("PERSENSE_PUBLIC_URL", "").rstrip("/")
LOCAL_URL = local_url(DATA_DIR)
REDIS_URL = os.environ.get("PERSENSE_REDIS_URL", "")

# A wheel carries templates/ and static/ inside this package; a clone has them beside it.
_package = Path(__file__).resolve().parent
ASSETS_DIR = _package if (_package / "templates").is_dir() else _package.parent

DEBUG = False
SECRET_KEY = os.environ.get("PERSENSE_SECRET_KEY") or stored_secret_key(DATA_DIR)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^health/$"]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# How many reverse proxies stand in front. HTTPS implies one.
TRUSTED_PROXIES = int(os.environ.get("PERSENSE_PROXIES", PUBLIC_URL.startswith("https://")))

INSTALLED_APPS = [
    "persense_site",
    "analysis",
    "surveys",
    "crispy_forms",
    "django_htmx",
    "persense_site.admin_site.Config",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "persense_site.middleware.protective_headers",
    "persense_site.middleware.refuse_oversized",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "surveys.web.sent_forms.SendOnceMiddleware",
    "surveys.accounts.held_forms.SignInRequiredMiddleware",
]
CSRF_FAILURE_VIEW = "surveys.accounts.held_forms.csrf_failure"

ROOT_URLCONF = "persense_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "surveys.web.template_tags",
            ],
            "libraries": {"phrases": "surveys.web.phrase_tags"},
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "surveys.web.access.study_context",
            ],
        },
    }
]
CRISPY_ALLOWED_TEMPLATE_PACKS = ["crispy/persense"]
CRISPY_TEMPLATE_PACK = "crispy/persense"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600

DATABASES = {"default": database_settings(os.environ.get("PERSENSE_DATABASE_URL", ""), DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = REDIS_URL or "filesystem://localhost"
# Left alone, Celery accepts any certificate.
CELERY_BROKER_USE_SSL = REDIS_URL.startswith("rediss://") and {
    "ssl_cert_reqs": "required",
    "ssl_check_hostname": True,
}
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = (
    # A worker that could not acknowledge a message to Redis would never take another.
    {"ack_emulation": False, "socket_connect_timeout": 1, "socket_timeout": 3, "max_retries": 0}
    if REDIS_URL
    else {"folder": DATA_DIR / "broker", "polling_interval": 0.04}
)

# An import's preview has up to two fields for each of 5,000 columns.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 11_000

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

_email_url = os.environ.get("PERSENSE_EMAIL_URL", "")
SENDS_MAIL = bool(_email_url)
if SENDS_MAIL:
    globals().update(mail_settings(_email_url, PUBLIC_URL))
    _sender = f"PerSense <persense@{urlsplit(PUBLIC_URL).hostname}>"
    DEFAULT_FROM_EMAIL = os.environ.get("PERSENSE_EMAIL_FROM", _sender)

LANGUAGE_CODE = "en"
LOCALE_PATHS = [Path(os.environ.get("PERSENSE_LOCALE_DIR") or DATA_DIR / "locale")]
LANGUAGES = installed_languages(LOCALE_PATHS[0])
TIME_ZONE = os.environ.get("PERSENSE_TIME_ZONE", "UTC")
USE_TZ = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "redacting": {
            "()": "persense_site.logs.RedactingFormatter",
            "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "filters": {"brief": {"()": "persense_site.logs.BriefOutages"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "redacting", "filters": ["brief"]}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}

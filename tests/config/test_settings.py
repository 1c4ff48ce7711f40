import socket
import tomllib

import pytest
from django.core.exceptions import ImproperlyConfigured
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from psycopg.conninfo import conninfo_to_dict

from config import environment, home
from config.checks import check_settings


def test_the_default_settings_pass():
    assert check_settings() == []


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("LASTRO_RERANKER_MODEL", "/no/such/folder", "lastro.E001"),
        ("LASTRO_PRECISION", "int4", "lastro.E002"),
        ("ALLOWED_HOSTS", ["example.com:8000"], "lastro.E003"),
        ("CSRF_TRUSTED_ORIGINS", ["https://example.com/"], "lastro.E004"),
        ("CELERY_BROKER_URL", "localhost:6379", "lastro.E005"),
    ],
)
def test_a_bad_setting_gets_a_hint(settings, monkeypatch, name, value, error):
    setattr(settings, name, value)
    monkeypatch.setenv(name, str(value))
    [found] = check_settings()
    assert found.id == error
    assert found.hint


@pytest.mark.parametrize("url", ["nonsense", "sqlite:///file", "postgres://host", "postgres://u:p@host:x/db"])
def test_a_bad_database_url_is_explained(monkeypatch, url):
    monkeypatch.setenv("DATABASE_URL", url)
    with pytest.raises(ImproperlyConfigured, match="DATABASE_URL must look like"):
        environment.outside_database()


def test_the_queue_connects_as_the_database_does(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://ana:a%20b%27c@db/kb?sslmode=require")
    found = conninfo_to_dict(environment.connection_string(environment.outside_database()))
    assert found == {"host": "db", "user": "ana", "password": "a b'c", "dbname": "kb", "sslmode": "require"}


@pytest.mark.parametrize("value", ["ten", "0", "-1", "1.5"])
def test_a_bad_number_is_explained(monkeypatch, value):
    monkeypatch.setenv("LIMIT", value)
    with pytest.raises(ImproperlyConfigured, match="LIMIT"):
        environment.positive_number("LIMIT", 10)


def test_the_secret_key_is_private_lasting_and_its_own_for_each_home(tmp_path, monkeypatch):
    keys = []
    for name in ("one", "one", "two"):
        monkeypatch.setenv("LASTRO_HOME", str(tmp_path / name))
        keys.append(home.secret_key(home.open_home()))
    assert keys[0] == keys[1] != keys[2]
    assert (tmp_path / "one" / "secret_key").stat().st_mode & 0o777 == 0o600


def test_a_socket_fits_in_a_long_home(tmp_path):
    long_home = tmp_path / ("long " * 40)
    long_home.mkdir()
    link = home.short_path(long_home)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(link / "models.sock"))
    link.unlink()
    assert (long_home / "models.sock").is_socket()


def test_every_dependency_is_pinned_and_none_is_cuda(settings):
    lines = (settings.BASE_DIR / "requirements.txt").read_text().splitlines()
    pins = [line.split("==") for line in lines if "==" in line]
    versions = {canonicalize_name(name): version for name, version in pins}
    project = tomllib.loads((settings.BASE_DIR / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert versions[canonicalize_name(needed.name)] in needed.specifier
    assert not [name for name in versions if name.startswith(("nvidia", "cuda", "triton"))]

import os
import time
from urllib.parse import quote

import psutil
import pytest

from config import home
from config.runtime.errors import LaunchError
from config.runtime.postgres import EmbeddedPostgres
from tests.support.installation import Installation

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def awkward_home(tmp_path_factory):
    """Below a folder that others may not enter, too long for a socket, with spaces and a comma."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LASTRO_HOME", str(tmp_path_factory.mktemp("closed") / ("João's home, " * 10)))
        return home.open_home()


@pytest.fixture
def user(awkward_home, settings):
    return lambda: EmbeddedPostgres(awkward_home, settings.LASTRO_CACHE / "postgresql-18")


def server_of(postgres):
    return psutil.Process(int((postgres.data / "postmaster.pid").read_text().split()[0]))


def test_the_last_user_stops_it_whoever_started_it(user):
    first, second = user().running(), user().running()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        with user().connect() as connection:
            assert connection.execute("SELECT lower('AÇÃO')").fetchone() == ("ação",)
    assert not user().is_running()


def test_only_its_owner_can_reach_it(user):
    postgres = user()
    with postgres.running(), postgres.connect() as connection:
        assert connection.execute("SHOW listen_addresses").fetchone() == ("",)
        assert connection.execute("SHOW unix_socket_directories").fetchone() == (".",)
        assert postgres.data.stat().st_mode & 0o077 == postgres.data.parent.stat().st_mode & 0o077 == 0


def test_a_crash_loses_nothing_even_if_its_process_id_is_taken(user):
    postgres = user()
    with postgres.running():
        with postgres.connect() as connection:
            connection.execute("CREATE TABLE kept AS SELECT 7")
        server_of(postgres).kill()
        while not postgres.has_died():
            time.sleep(0.02)
        (postgres.data / "postmaster.pid").write_text(f"{os.getpid()}\n")
        postgres.ensure_running()
        with postgres.connect() as connection:
            assert connection.execute("TABLE kept").fetchall() == [(7,)]


def test_a_failed_start_shows_the_servers_reason(user):
    postgres = user()
    with postgres.running():
        overrides = postgres.data / "postgresql.auto.conf"
    overrides.write_text("no_such_setting = 1\n")
    with pytest.raises(LaunchError, match="no_such_setting"), postgres.running():
        pass
    overrides.write_text("")


def test_an_outside_database_without_pgvector_says_what_its_administrator_must_run(user, tmp_path):
    postgres = user()
    with postgres.running(), postgres.connect() as connection:
        connection.execute("CREATE ROLE plain LOGIN")
        connection.execute("CREATE DATABASE theirs OWNER plain")
        address = f"postgresql://plain@{quote(connection.info.host, safe='')}/theirs"
        with Installation(tmp_path, DATABASE_URL=address) as lastro:
            status, _, errors = lastro.run("migrate")
    assert status == 1 and "CREATE EXTENSION vector;" in errors

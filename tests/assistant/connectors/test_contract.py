"""What every connector promises. A new kind of source adds a fixture here, named after the kind."""

import shutil
from dataclasses import dataclass

import pytest

from assistant.connectors.items import Unreachable
from assistant.connectors.registry import CONNECTORS
from assistant.models import SyncSource
from tests.support.dovecot import HOST, PASSWORD, USER, running_dovecot
from tests.support.mail_files import eml


@dataclass
class Source:
    address: dict
    add: object  # takes a name and the bytes of a message
    cut_off: object


@pytest.fixture
def folder(tmp_path):
    return Source(
        {"path": str(tmp_path)},
        lambda name, content: (tmp_path / f"{name}.eml").write_bytes(content),
        lambda: shutil.rmtree(tmp_path),
    )


@pytest.fixture
def imap(tmp_path):
    (tmp_path / "password").write_text(PASSWORD)
    with running_dovecot() as server:

        def add(name, content):
            with server.client() as client:
                client.append("INBOX", content)

        account = {"host": HOST, "port": server.port, "user": USER, "mailbox": "INBOX", "starttls": False}
        files = {"ca_file": str(server.certificate), "password_file": str(tmp_path / "password")}
        yield Source(account | files, add, lambda: (tmp_path / "password").write_text("wrong"))


def test_every_kind_of_source_has_a_connector():
    assert set(CONNECTORS) == set(SyncSource.Kind.values)


@pytest.mark.slow
@pytest.mark.parametrize("kind", list(map(str, CONNECTORS)))
def test_a_connector_lists_everything_under_stable_keys_or_says_that_it_cannot(kind, request):
    source = request.getfixturevalue(kind)

    def listed():
        with CONNECTORS[kind](**source.address) as items:
            found = {}
            for item in items:
                name, file = item.fetch()
                with file:
                    found[item.key] = (item.fingerprint, name, file.read())
            assert len(found) == len(items)
            return found

    assert listed() == {}
    source.add("a", eml("Alfa."))
    first = listed()
    source.add("b", eml("Beta."))
    both = listed()
    assert first.items() < both.items()
    assert sorted(b"Beta." in content for _, _, content in both.values()) == [False, True]
    assert len({name for _, name, _ in both.values()}) == 2

    source.cut_off()
    with pytest.raises(Unreachable):
        listed()

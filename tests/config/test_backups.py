import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, connections

from assistant.documents import integrity
from config.backups import archive, encryption, save, tables
from config.backups.restore import open_backup
from config.runtime.errors import LaunchError
from retrieval.models import Chunk, IndexStamp, Revision
from retrieval.search.catalogue import catalogue_for
from retrieval.search.keyword import bm25
from retrieval.text.terms import keywords

pytestmark = pytest.mark.any_model

BOILER = "A caldeira\té revista \\N em março pela Oliveira."


def every_row():
    with connection.cursor() as cursor:
        return {
            name: sorted(cursor.execute(f'SELECT t::text FROM "{name}" t').fetchall())
            for name in tables.names()
            if name != IndexStamp._meta.db_table  # a restore renews them
        }


def edited(path, change):
    """A sound copy of a backup, whose members `change` has altered."""
    with ZipFile(path) as original, archive.writing(copy := path.with_name("edited")) as written:
        members = {name: original.read(name) for name in original.namelist()}
        manifest = json.loads(members[archive.MANIFEST])
        change(manifest, members)
        for name, content in (members | {archive.MANIFEST: json.dumps(manifest)}).items():
            written.writestr(name, content)
    return copy


def test_any_damage_is_noticed(tmp_path):
    path, chance = tmp_path / "saved", random.Random(1)
    with archive.writing(path) as written:
        written.writestr("rows", "content")
    whole = path.read_bytes()
    assert path.stat().st_mode & 0o777 == 0o600
    with archive.reading(path) as read:
        assert read.read("rows") == b"content"

    flipped = [
        whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]
        for at in range(len(whole))
    ]
    for damaged in [*flipped, b"", whole[:-1], whole[:70], whole + b"\n"]:
        path.write_bytes(damaged)
        with pytest.raises(LaunchError, match="damaged"), archive.reading(path):
            pass


def test_a_backup_that_fails_leaves_the_former_one(tmp_path):
    (path := tmp_path / "saved").write_text("former")
    with pytest.raises(OSError), archive.writing(path):
        raise OSError
    assert [each.read_text() for each in tmp_path.iterdir()] == ["former"]


def test_a_bad_path_gets_a_plain_message(tmp_path):
    for command in ("backup", "restore"):
        with pytest.raises(CommandError, match="No such file"):
            call_command(command, tmp_path / "no" / "such")
    with pytest.raises(LaunchError, match="not a regular file"):
        call_command("backup", tmp_path)


@pytest.mark.slow
def test_a_restore_brings_back_every_row_or_changes_nothing(transactional_db, owner, tmp_path):
    document = owner.add(BOILER)
    owner.post(f"chunks/{document.chunks.get().pk}/feedback", kind="validation")
    owner.ask("Quem revê a caldeira?")
    deleted = owner.add("O portão abre às seis.")
    last_id = deleted.chunks.get().pk
    owner.api.delete(f"/api/v1/documents/{deleted.pk}")
    found, saved = owner.search("caldeira")["results"], every_row()
    save.save_backup(path := tmp_path / "saved")

    later = owner.add("A cantina fecha às três.").revisions.get().file.name
    default_storage.delete(document.revisions.get().file.name)
    rows, problems = every_row(), integrity.problems()
    orphaned = edited(path, lambda _, members: members.update({"tables/tenancy_site": b""}))
    with open_backup(orphaned) as backup, pytest.raises(IntegrityError, match="foreign key"):
        backup.restore()
    assert (every_row(), integrity.problems()) == (rows, problems)
    newer = edited(path, lambda manifest, _: manifest["migrations"].append(["trust", "9999_future"]))
    with pytest.raises(LaunchError, match="newer version"), open_backup(newer):
        pass

    with open_backup(path) as backup:
        backup.restore()
    assert every_row() == saved
    assert integrity.problems() == []
    assert not default_storage.exists(later)
    assert owner.search("caldeira")["results"] == found
    assert owner.add("O portão abre às sete.").chunks.get().pk > last_id


@pytest.mark.slow
def test_no_catalogue_outlives_a_restore(transactional_db, owner, tmp_path):
    document, words = owner.add("The mango is ripe."), keywords("mango", "en")
    save.save_backup(path := tmp_path / "saved")
    kept = catalogue_for(owner.viewer)
    owner.api.delete(f"/api/v1/documents/{document.pk}")
    kept.postings(words[0].terms)  # a search under way reads them after the change, under the former stamps
    with open_backup(path) as backup:
        backup.restore()
    assert len(bm25(owner.viewer, words, 9).scores) == 1
    owner.add("The mango is green.")
    assert len(bm25(owner.viewer, words, 9).scores) == 2


@pytest.mark.slow
def test_a_document_deleted_during_a_backup_leaves_no_row_without_its_file(
    transactional_db, owner, tmp_path, monkeypatch
):
    kept, deleted = owner.add(BOILER), owner.add("O portão abre às seis.")
    copy_file, api = save._copy_file, owner.api

    def delete_first(name, backup):
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(api.delete, f"/api/v1/documents/{deleted.pk}")
            elsewhere.submit(connections.close_all)
        return copy_file(name, backup)

    monkeypatch.setattr(save, "_copy_file", delete_first)
    assert save.save_backup(tmp_path / "saved") == set()
    with ZipFile(tmp_path / "saved") as backup:
        assert str(deleted.pk).encode() not in backup.read("tables/retrieval_document")
        assert backup.read(f"files/{kept.revisions.get().file.name}").decode() == BOILER

    default_storage.delete(lost := kept.revisions.get().file.name)
    assert save.save_backup(tmp_path / "saved") == {lost}


def test_the_integrity_check_names_what_is_wrong(owner):
    document = owner.add(BOILER)
    assert integrity.problems() == []
    name = Revision.unscoped.get().file.name
    Path(default_storage.path(name)).write_text(BOILER.lower())
    assert integrity.problems() == [f"The file {name}, of document {document.pk}, is damaged."]
    default_storage.delete(name)
    Chunk.unscoped.update(published=False)
    assert integrity.problems() == [
        "Hidden chunks that no job will publish: 1",
        f"The file {name}, of document {document.pk}, is missing.",
    ]


@pytest.mark.parametrize("size", [10, 3 * 2**20])
def test_an_encrypted_backup_opens_only_whole_and_with_its_passphrase(tmp_path, size):
    path, content = tmp_path / "saved", random.Random(1).randbytes(size)
    with archive.writing(path, "três palavras") as written:
        written.writestr("secret_rows", content)
    whole = path.read_bytes()
    assert b"secret_rows" not in whole
    with archive.reading(path, "três palavras") as read:
        assert read.read("secret_rows") == content
    one_frame = len(encryption.MAGIC) + 16 + min(2**20 + 16, size)
    for data, passphrase in ((whole, None), (whole, "other"), (whole[:one_frame], "três palavras")):
        path.write_bytes(data)
        with pytest.raises(LaunchError, match="passphrase"), archive.reading(path, passphrase):
            pass


def test_the_key_of_stored_credentials_goes_only_in_an_encrypted_backup(transactional_db, settings, tmp_path):
    settings.LASTRO_HOME = tmp_path
    (tmp_path / archive.CREDENTIALS_KEY).write_text("opens other systems")
    (tmp_path / "phrase").write_text("long words\n")
    call_command("backup", tmp_path / "plain")
    call_command("backup", tmp_path / "sealed", passphrase_file=tmp_path / "phrase")
    for name, passphrase in (("plain", None), ("sealed", "long words")):
        with archive.reading(tmp_path / name, passphrase) as read:
            assert (archive.CREDENTIALS_KEY in read.namelist()) == bool(passphrase)

"""Chat exports, ZIP files, and text whose encoding was damaged."""

import struct
from datetime import date
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_STORED, ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.readers import read
from retrieval.readers.base import Unreadable, decode
from retrieval.readers.unseen import every_text
from tests.support.office_files import word_file, zip_file

PORTUGUESE = "Política de férias: ÁREA, Índice, à vista, nº 5, SÓ, ECONÔMICO, “ação”. A IRMÃ DELE já foi."


def texts(name, data):
    return [block.text for block in read(name, data).blocks]


@pytest.mark.parametrize(
    "data",
    [
        PORTUGUESE.encode(),
        PORTUGUESE.encode("utf-8-sig"),
        PORTUGUESE.encode("utf-16"),
        PORTUGUESE.encode("cp1252"),
        PORTUGUESE.encode().decode("sloppy-windows-1252").encode(),
    ],
)
def test_text_is_the_same_however_it_was_saved(data):
    assert decode(data) == PORTUGUESE


@pytest.mark.parametrize("stray", [b"\x92", b"\xe9", b"\xa0", b"\x81", b"\xff", b"\0"])
@pytest.mark.parametrize("opening", [b"", b"\xef\xbb\xbf"])
def test_a_stray_byte_spoils_nothing_else(stray, opening):
    data = opening + PORTUGUESE.encode()
    assert decode(data + b" d" + stray + b"agua").startswith(PORTUGUESE)


@given(st.lists(st.sampled_from("MAÇÃ IRMÃ “AMANHÃ” É… ATÉ” café”… VOCÊ— SÃO à é 25°C".split()), min_size=1))  # noqa: SIM905
def test_sound_portuguese_is_never_repaired(words):
    for text in (" ".join(words), "\xa0".join(words)):
        assert decode(text.encode()) == text


@pytest.mark.parametrize(
    "stamp",
    [
        "{d:02}/05/2025 {h}:07 - ",
        "5/{d}/25, {twelve}:07\u202fPM - ",
        "\u200e[{d:02}/05/2025, {h}:07:31] ",
        "[{h}:07, {d:02}/05/2025] ",
        "{d:02}.05.25, {h}:07 - ",
        "2025-05-{d:02}, {twelve}:07 p.m. - ",
        "{d:02}/05/2025 {twelve}:07 da tarde - ",
    ],
)
def test_a_chat_is_read_message_by_message(stamp):
    said = [
        (6, "Messages and calls are end-to-end encrypted."),
        (6, "Ana Reis: The van costs ~$80~ *$95* a day\nand the fuel is on us <This message was edited>"),
        (6, "Ana Reis: <Media omitted>"),
        (6, "Ana Reis added Tom"),
        (8, "Tom: \u200eimage omitted"),
        (8, "Tom: This message was deleted"),
        (9, 'Tom "Van" Hale: Call \u200e+44 20 7946 0000 first'),
        (9, "+44 7700 900123: We will take it for the weekend. Note: bring the keys."),
    ]
    text = "\r\n".join(stamp.format(d=day, h=14, twelve=2) + line for day, line in said)
    reading = read("chat.txt", text.encode())
    assert [(b.text, b.location) for b in reading.blocks if b.kind != "heading"] == [
        ("Ana Reis: The van costs $95 a day", {"time": "14:07", "speaker": "Ana Reis"}),
        ("Ana Reis: and the fuel is on us", {"time": "14:07", "speaker": "Ana Reis"}),
        ("Ana Reis added Tom", {"time": "14:07"}),
        ('Tom "Van" Hale: Call +44 20 7946 0000 first', {"time": "14:07", "speaker": 'Tom "Van" Hale'}),
        ("+44 7700 900123: We will take it for the weekend.", {"time": "14:07"}),
        ("+44 7700 900123: Note: bring the keys.", {"time": "14:07"}),
    ]
    assert sum(block.kind == "heading" for block in reading.blocks) == 2
    assert (reading.is_chat, reading.published_at.date()) == (True, date(2025, 5, 9))


@pytest.mark.parametrize("entries", [["INFO: started", "ERROR: disk full"], ["Pump checked", "Valve shut"]])
def test_a_log_is_no_chat(entries):
    reading = read("log.txt", "\n\n".join(f"06/05/2025 14:07 - {each}" for each in entries).encode())
    assert (reading.is_chat, len(reading.blocks)) == (False, 2)


def test_an_export_gives_its_pages_and_names_what_it_left():
    page = b"# Wi-Fi\n\n![](Wi-Fi/Screen%201.png)\n\nThe code lasts a day."
    inner = {"Wiki/Wi-Fi.md": page, "Wiki/Wi-Fi/Screen 1.png": b"x", "Wiki/Scan 1.png": b"x"}
    inner |= {"Desks.csv": b"a", "Desks_all.csv": b"a", "site.css": b"a", "__MACOSX/._a.md": b"x"}
    reading = read("a.zip", zip_file({"Part-1.zip": zip_file(inner), "../../up.txt": b"a", "talk.mp4": b"x"}))
    names = ["Part-1/Wiki/Wi-Fi.md", "Part-1/Wiki/Scan 1.png", "Part-1/Desks_all.csv", "up.txt"]
    assert ([part.name for part in reading.parts], reading.parts[0].data) == (names, page)
    assert "left out: talk.mp4" in reading.warning and "Screen 1.png" in reading.warning


def test_an_archive_of_one_word_file_is_no_word_file():
    stored = BytesIO()
    with ZipFile(stored, "w") as archive:
        archive.writestr("a.docx", word_file("Title", "Text.", [["a", "b"]]))
    assert [part.name for part in read("a.zip", stored.getvalue()).parts] == ["a.docx"]


@pytest.mark.parametrize(("system", "encoding"), [(0, "cp850"), (3, "utf-8")])
def test_names_keep_their_accents(system, encoding):
    name = "Reunião.md".encode(encoding)
    data = bytearray(zip_file({"x" * len(name): b"a"}).replace(b"x" * len(name), name))
    data[data.index(b"PK\x01\x02") + 5] = system
    assert read("a.zip", bytes(data)).parts[0].name == "Reunião.md"


def test_archives_inside_an_archive_share_its_limits(settings):
    settings.LASTRO_MAX_UNPACKED_MB, settings.LASTRO_MAX_ARCHIVE_FILES = 1, 5
    settings.LASTRO_MAX_ATTACHMENT_DEPTH = 1
    large, many = zip_file({"a.txt": b"a" * 600_000}), zip_file({f"{n}.txt": b"a" for n in range(3)})
    deep = zip_file({"c.zip": many})
    for inner, cause in [(large, "once unpacked"), (many, "5 files"), (deep, "one inside another")]:
        with pytest.raises(Unreadable, match=cause):
            read("all.zip", zip_file({"a.zip": inner, "b.zip": inner}))


def test_a_bad_archive_names_its_cause():
    sound = zip_file({"a.txt": b"a" * 5000})
    locked = bytearray(sound)
    locked[sound.index(b"PK\x01\x02") + 8] |= 1
    causes = {
        "password": bytes(locked),
        "damaged": sound.replace(struct.pack("<I", 5000), struct.pack("<I", 50)),
        "ordinary ZIP": zip_file({"a.txt": b"a"}, ZIP_BZIP2),
        "no file that can be read.*a.exe": zip_file({"a.exe": b"a"}),
    }
    for cause, data in causes.items():
        with pytest.raises(Unreadable, match=cause):
            read("a.zip", data)


def test_a_bad_archive_inside_fails_alone_and_a_cut_one_never_passes_for_what_it_holds():
    inner = zip_file({"in.md": b"In."})
    parts = read("a.zip", zip_file({".NET rules.md": b"a", "b.zip": inner[:-9]})).parts
    assert [part.name for part in parts] == [".NET rules.md", "b.zip"]
    whole = zip_file({"a.md": b"a", "b.zip": inner, "c.md": b"c"}, ZIP_STORED)
    with pytest.raises(Unreadable, match="cut off"):
        read("a.zip", whole[: whole.index(inner) + len(inner) + 5])


def test_withdrawn_text_of_an_rtf_is_searched_in_the_original():
    texts = every_text("a.rtf", rb"{\rtf1 {\deleted Jo\'e3o 529.982}{\deleted\b .247-25}}")
    assert "João 529.982.247-25" in texts


def test_files_that_became_no_document_are_searched_in_the_original():
    data = zip_file({"a.md": b"Hello.", "inner.zip": zip_file({".env": b"secret"})})
    assert "secret" in list(every_text("a.zip", data))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.xls", b"Item\tPrice\nTea\t3\n"),
        ("a.xls", b"<table><tr><th>Item<th>Price<tr><td>Tea<td>3</table>"),
        ("a.xls", "<style></style><table><tr><th>Item<th>Price<tr><td>Tea<td>3</table>".encode("utf-16")),
        ("a.doc", b"<html><table><tr><th>Item<th>Price<tr><td>Tea<td>3</table>"),
    ],
)
def test_what_a_system_exports_under_an_office_suffix_is_read(name, data):
    assert "Item: Tea; Price: 3" in texts(name, data)

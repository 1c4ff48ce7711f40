from io import BytesIO

import docx
import pytest

from retrieval.readers import read
from retrieval.readers.base import Unreadable

A, B, C = "Eu fecho o orçamento até sexta.", "A verba é de R$ 40 mil.", "Então vamos comprar as peças."
SAID = [("Ana Prado", "00:00:05", A), ("Rui Lobo", "00:01:10", B), ("Ana Prado", "01:02:03", C)]


def each(layout):
    return "".join(layout.format(n=n, who=who, at=at, text=text) for n, (who, at, text) in enumerate(SAID, 1))


def word_file(text):
    document, saved = docx.Document(), BytesIO()
    for paragraph in text.split("\n\n"):
        document.add_paragraph(paragraph)
    document.save(saved)
    return saved.getvalue()


ZOOM = "WEBVTT\n\n" + each("{n}\n{at}.000 --> {at}.900\n{who}: {text}\n\n")
SUBRIP = each("{n}\n{at},000 --> {at},900\n{who}: {text}\n\n")
TEAMS = "Ana Prado   0:05\n" + A + "\n\nRui Lobo   1:10\n" + B + "\n\nAna Prado   1:02:03\n" + C


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("zoom.vtt", ZOOM.encode()),
        ("zoom.VTT", ZOOM.replace("\n", "\r\n").encode("utf-16")),
        ("teams.vtt", ("WEBVTT\n\n" + each("{at}.000 --> {at}.900\n<v {who}>{text}</v>\n\n")).encode()),
        ("a.srt", SUBRIP.encode("cp1252")),
        ("zoom.txt", each("[{who}] {at}\n{text}\n\n").encode()),
        ("a.txt", each("[{at}] {who}: {text}\n").encode("utf-8-sig")),
        ("a.txt", each("{who} ({at}): {text}\n").encode()),
        ("subrip.txt", SUBRIP.encode()),
        ("teams.docx", word_file(TEAMS)),
        ("teams.docx", word_file(each("{at}.0 --> {at}.9\n{who}\n{text}\n\n"))),
    ],
    ids=range(10),
)
def test_each_sentence_says_who_spoke_and_when(name, data):
    blocks = read(name, data).blocks
    assert [(block.text, block.location) for block in blocks] == [
        (f"{who}: {text}", {"time": at, "speaker": who}) for who, at, text in SAID
    ]
    assert {block.extraction.quality for block in blocks} == {0.6}


def test_a_conversation_with_no_times_still_has_its_speakers():
    blocks = read("a.txt", (each("{who}: {text}\n") + "Rui Lobo: Combinado.").encode()).blocks
    assert [block.location for block in blocks] == [{"speaker": "Ana Prado"}, {"speaker": "Rui Lobo"}] * 2


def test_teams_own_lines_are_nobodys_speech():
    opening = "Reunião de compras-20250303-Gravação de Reunião\n\n3 de março de 2025, 10:00AM\n\n1h 3m 2s\n\n"
    text = f"{opening}Ana Prado começou a transcrição\n\n{TEAMS}\n\nAna Prado parou a transcrição"
    blocks = read("a.docx", word_file(text)).blocks
    assert [block.location.get("speaker") for block in blocks] == [None] * 4 + [who for who, _, _ in SAID] + [
        None
    ]


def test_a_sentence_is_joined_over_cues_around_an_interjection():
    cues = [("01", "04", "Ana", "O prazo não"), ("02", "03", "Rui", "Certo."), ("04", "06", "Ana", "muda.")]
    text = "WEBVTT\n\n" + "".join("00:{}.000 --> 00:{}.000\n<v {}>{}\n\n".format(*cue) for cue in cues)
    assert [block.text for block in read("a.vtt", text.encode()).blocks] == [
        "Ana: O prazo não muda.",
        "Rui: Certo.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "P: Posso parcelar a compra?\nR: Sim, em até três vezes.\n" * 12,
        "Sintoma: O motor não liga.\nConserto: Troque o fusível do painel.\n" * 12,
        "[09:10] Ana: bom dia\n[09:11] Rui: eu já vou\n" * 12,
        "Abertura 08:00\nCafé no saguão do hotel.\nPalestra 09:00\nTendências do setor para o ano.\n",
        "Turnos\n00:00 Madrugada: Dois vigias ficam no portão.\n08:00 Manhã: Três vigias ficam no portão.\n",
    ],
)
def test_what_only_looks_like_a_meeting_is_written_text(text):
    assert {block.extraction.method for block in read("a.txt", text.encode()).blocks} == {"written"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.vtt", SUBRIP, "not a WebVTT"),
        ("a.vtt", ZOOM[: ZOOM.rindex("-->") + 8], "cut off"),
        ("a.vtt", ZOOM[: ZOOM.rindex("-->") - 4], "cut off"),
        ("a.vtt", "WEBVTT\n", "no text"),
        ("a.srt", A, "not a SubRip"),
        ("a.srt", SUBRIP[: SUBRIP.rindex("-->") + 8], "cut off"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_with_its_cause(name, text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, text.encode())

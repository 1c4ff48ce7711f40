import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.readers import read
from retrieval.readers.base import Unreadable
from tests.support.mail_files import ANA, eml, mbox, msg

OWN, OLD = "Confirmo a entrega para sexta-feira.", "O frete custa R$ 480,00."
ORIGIN = {"quoting": "Rui Lobo", "date": "2025-02-28"}
OUTLOOK = (
    "De: Rui Lobo <rui@ipe.example>\nEnviada em: sexta-feira, 28 de fevereiro de 2025 09:12\n"
    "Para: Ana Prado\nAssunto: Entrega"
)
GMAIL = "Em sex., 28 de fev. de 2025 às 09:12, Rui Lobo <rui@ipe.example> escreveu:"


def texts(reading, *kinds):
    return [block.text for block in reading.blocks if block.kind in (kinds or ("paragraph", "item", "row"))]


def as_html(text):
    return text.replace("<", "&lt;").replace("\n", "<br>")


@pytest.mark.parametrize(
    "message",
    [
        eml(f"{OWN}\n\n{GMAIL}\n> {OLD}"),
        eml(f"{GMAIL}\n> {OLD}\n\n{OWN}"),
        eml(f"{OWN}\n\n{GMAIL.replace('<rui', '<' + chr(10) + 'rui')}\n\n> {OLD}"),
        eml(f"{OWN}\n\nOn Fri, Feb 28, 2025 at 9:12 AM Rui Lobo <rui@ipe.example> wrote:\n> {OLD}"),
        eml(f"{OWN}\n\n> On 28 Feb 2025, at 09:12, Rui Lobo <rui@ipe.example> wrote:\n>\n> {OLD}"),
        eml(f"{OWN}\n\nEm 28/02/2025 09:12, Rui Lobo escreveu:\n> {OLD}"),
        eml(f"{OWN}\n\n________________________________\n{OUTLOOK}\n\n{OLD}"),
        eml(f"{OWN}\n\n---------- Mensagem encaminhada ---------\n{OUTLOOK}\n\n{OLD}"),
        eml(
            f"{OWN}\n\n-----Original Message-----\nFrom: Rui Lobo [mailto:rui@ipe.example]\n"
            f"Sent: Friday, February 28, 2025 9:12 AM\nTo: Ana\nSubject: Entrega\n\n{OLD}"
        ),
        eml(
            html=f'<p>{OWN}</p><div>{as_html(GMAIL)}</div><blockquote class="gmail_quote">{OLD}</blockquote>'
        ),
        eml(html=f'<blockquote type="cite">{as_html(GMAIL)}<p>{OLD}</p></blockquote><p>{OWN}</p>'),
        eml(html=f"<p>{OWN}</p><hr><div>{as_html(OUTLOOK)}</div><p>{OLD}</p>"),
    ],
    ids=range(12),
)
def test_what_is_quoted_is_kept_apart_with_its_origin(message):
    reading = read("a.eml", message)
    assert (texts(reading), texts(reading, "quoted")) == ([OWN], [OLD])
    assert reading.blocks[-1].location == {"message": "Ana Prado, 2025-03-03"} | ORIGIN


@pytest.mark.parametrize(
    "ending",
    [
        "Atenciosamente,\nAna Prado\nGerente de Compras\n(11) 5555-0100",
        "Best regards,\nAna",
        "-- \nAna Prado",
        "Enviado do meu iPhone",
        "Esta mensagem é confidencial. Se você não for o destinatário, apague-a.",
    ],
)
def test_a_signature_is_kept_apart(ending):
    reading = read("a.eml", eml(f"{OWN}\n\n{ending}"))
    assert texts(reading) == [OWN]
    assert texts(reading, "signature")[-1] == ending.splitlines()[-1]


@pytest.mark.parametrize(
    "body",
    [
        "Recebi.\nObrigado!\nO prazo passa a ser de vinte dias.",
        "Recebi.\nObrigada\nO novo prazo é de 20 dias",
        "Multas:\n> 30 dias: 2%",
        "Viagem:\nDe: Recife\nPara: Natal\nData: 05/03/2025",
        "Em 2024 o diretor escreveu:\nNinguém viaja sem aprovação.",
    ],
)
def test_the_senders_own_words_are_not_mistaken_for_either(body):
    assert re.findall(r"\w+", " ".join(texts(read("a.eml", eml(body))))) == re.findall(r"\w+", body)


@given(st.lists(st.sampled_from([OWN, f"> {OLD}", f">> {OLD}", GMAIL, OUTLOOK, "", "Att,", "-- ", "Ana"])))
def test_no_word_is_lost_however_a_body_is_laid_out(lines):
    def counted(text):
        return sorted(re.findall(r"\w+", text))

    body = "\n".join(["Olá.", *lines])
    headers = " ".join(block.text for block in read("a.eml", eml("Olá.")).blocks[1:])
    found = " ".join(block.text for block in read("a.eml", eml(body)).blocks)
    assert counted(found) == counted(f"{body} {headers}")


@pytest.mark.parametrize(
    ("headers", "verified"),
    [
        ({}, True),
        ({"Authentication_Results": "mx.ipe.example; spf=pass; dkim=pass; dmarc=pass"}, True),
        ({"Authentication_Results": "mx.ipe.example; spf=fail; dkim=pass; dmarc=pass"}, True),
        ({"Authentication_Results": "mx.ipe.example; spf=pass; dmarc=fail (p=none)"}, False),
        ({"Authentication_Results": "spf=softfail (sender IP is 192.0.2.1); dkim=none"}, False),
        ({"From": "Ana Prado"}, False),
        ({"From": f"{ANA}, rui@ipe.example"}, False),
    ],
)
def test_a_sender_counts_only_with_one_address_that_did_not_fail(headers, verified):
    assert read("a.eml", eml(**headers)).envelope.sender_verified is verified


@pytest.mark.parametrize(("declared", "actual"), [("utf-8",) * 2, ("iso-8859-1", "cp1252"), ("x", "utf-8")])
def test_accents_survive_in_headers_and_body(declared, actual):
    raw = (
        f"From: João <j@ipe.example>\r\nSubject: Ação\r\nContent-Type: text/plain; charset={declared}\r\n\r\n"
    )
    reading = read("a.eml", f"{raw}A comissão é de 5 €.".encode(actual))
    assert (reading.title, reading.author) == ("Ação", "João <j@ipe.example>")
    assert texts(reading) == ["A comissão é de 5 €."]


def test_a_reply_names_its_thread_and_a_date_to_come_is_no_date():
    reading = read("a.eml", eml(References="<a@x> <b@x>", Message_ID="<c@x>", Date="1 Jan 2999 10:00 +0000"))
    assert (reading.envelope.thread, reading.published_at) == ("a@x", None)


def test_a_mailbox_gives_each_message_once_and_whole():
    first = eml("Bom dia.\n\nFrom now on we close at 18:00 sharp.")
    assert [part.data for part in read("a.mbox", mbox(first, eml(OWN), first)).parts] == [first, eml(OWN)]


def test_an_outlook_message_reads_as_the_same_eml_would():
    reading = read("a.msg", msg(f"{OWN}\r\n\r\n{OUTLOOK}\n\n{OLD}", {"preços.txt": b"abc", "Antes": OLD}))
    assert (reading.title, reading.author, reading.envelope.sender_verified) == ("Entrega", ANA, True)
    assert (texts(reading), texts(reading, "quoted")) == ([OWN], [OLD])
    parts = {part.name: part.data for part in reading.parts}
    assert (parts["preços.txt"], texts(read("a.eml", parts["Antes.eml"]))) == (b"abc", [OLD])
    failed = msg(OWN, headers=f"From: {ANA}\r\nAuthentication-Results: mx;\r\n dmarc=fail\r\n")
    assert not read("a.msg", failed).envelope.sender_verified


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.eml", eml(attachments={"a.txt": b"x" * 500})[:-200], "cut off"),
        ("a.eml", eml()[:50], "cut off"),
        ("a.eml", OWN.encode(), "not an email"),
        ("a.eml", b"From: a@b.example\nContent-Type: application/pkcs7-mime\n\nAAAA", "encrypted"),
        ("a.eml", eml(attachments={f"{n}.txt": b"x" for n in range(4)}), "LASTRO_MAX_ATTACHMENTS"),
        ("a.eml", mbox(eml(OWN), eml(OLD)), "Rename it to end in .mbox"),
        ("a.mbox", eml(), "not an MBOX"),
        ("a.mbox", mbox(*(eml(str(n)) for n in range(4))), "LASTRO_MAX_MAILBOX_MESSAGES"),
        ("a.msg", msg(OWN)[:1500], "cut off"),
        ("a.eml", msg(OWN), "Rename it to end in .msg"),
        ("a.txt", eml(), "Rename it to end in .eml"),
        ("a.msg", OWN.encode(), "not an Outlook message"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_refused_with_its_cause(name, data, cause, settings):
    settings.LASTRO_MAX_ATTACHMENTS = settings.LASTRO_MAX_MAILBOX_MESSAGES = 3
    with pytest.raises(Unreadable, match=cause):
        read(name, data)


def test_a_message_whose_lines_end_in_cr_is_not_cut_off():
    assert (
        read("a.eml", b"From: ana@ipe.example\rSubject: Gate\r\rIt opens at 6.\r").blocks[0].text
        == "It opens at 6."
    )

import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from defense.personal import DataType, find_personal_data
from defense.personal.check_digits import is_cnpj, is_cpf
from defense.personal.logs import masked


def found(text, kinds=tuple(DataType)):
    return [(each.kind, text[each.start : each.end]) for each in find_personal_data(text, kinds)]


@pytest.mark.parametrize(
    ("kind", "before", "value", "after"),
    [
        ("BR_CPF", "😀 Pedido de Ana, ", "529.982.247-25", "."),
        ("BR_CPF", "cpf", "52998224725", ""),
        ("BR_CPF", "ficha_", "52998224725", ".pdf"),
        ("BR_CPF", "CPF nº ", "529.982.247\u201125", ","),
        ("BR_CPF", "CPF ", "529.982.247-\n25", ""),
        ("BR_CPF", "Ana;", "529 982 247 25", ";RH"),
        ("BR_CPF", "CPF ", "５２９.９８２.２４７-２５", ""),
        ("BR_CPF", "1.", "529.982.247-25", ""),
        ("BR_CPF", "Ligue para Ana, código ", "529.982.247-25", ""),
        ("BR_CNPJ", "", "11.222.333/0001-81", ""),
        ("BR_CNPJ", "CNPJ ", "12.ABC.345/01DE-35", "."),
        ("BR_CNPJ", "CNPJ ", "12ABC34501DE35", ""),
        ("CREDIT_CARD", "Paid with ", "4111 1111 1111 1111", " 12/29"),
        ("CREDIT_CARD", "", "3782-822463-10005", ""),
        ("CREDIT_CARD", "Card number: ", "1773219045516", ""),
        ("CREDIT_CARD", "The card that she gave us was ", "501800000009", ""),
        ("CREDIT_CARD", "Orders 4512 and ", "4111111111111111", ""),
        ("CREDIT_CARD", "Order 4111111111111112, ", "4111111111111111", ""),
        ("IBAN_CODE", "Pay ", "DE89 3704 0044 0532 0130 00", " by Friday"),
        ("IBAN_CODE", "iban ", "gb82west12345698765432", ""),
        ("US_SSN", "", "536-22-8726", ""),
        ("US_SSN", "SSN: ", "536228726", ""),
        ("PHONE_NUMBER", "Fale com Ana: ", "(11) 98765-4321", "."),
        ("PHONE_NUMBER", "", "+55 21 3456-7890", ""),
        ("PHONE_NUMBER", "", "+44 20 7946 0958", ""),
        ("PHONE_NUMBER", "", "0800 123 4567", ""),
        ("PHONE_NUMBER", "WhatsApp ", "11987654321", ""),
        ("EMAIL_ADDRESS", "<", "joão_d+rh@ipe.example.com", ">."),
        ("IP_ADDRESS", "from ", "203.0.113.9", ":443"),
        ("IP_ADDRESS", "Update the DNS entry to ", "203.0.113.9", ""),
        ("IP_ADDRESS", "Point the driver to ", "203.0.113.9", ""),
        ("IP_ADDRESS", "The driver signed in from ", "203.0.113.9", ""),
        ("IP_ADDRESS", "", "2001:db8::8a2e:370:7334", ""),
    ],
)
def test_finds(kind, before, value, after):
    assert found(before + value + after) == [(kind, value)]


@pytest.mark.parametrize(
    "text",
    [
        "CPF 529.982.247-26 ou 111.111.111-11",
        "CNPJ 12.ABC.345/01DE-36",
        "card 4111 1111 1111 1112",
        "DE89 3704 0044 0532 0130 01",
        "Protocolo nº 52998224725, order 4111111111111111",
        "pi is 3.52998224725",
        "3524 4111 1111 1111 1111 5500 1000",
        "666-22-8726",
        "Call on 2025-03-14 at 10:30:15 about R$ 1.250.000,00, CEP 01310-100",
        "O leitor de cartão travou em 1773219045516",
        "Invoices 4111111111111111, 5500005555555559 and 4012888888881881 are overdue",
        "Protocolos nº 52998224725 e 11144477735",
        "Atualize o firmware da balança para a 4.12.0.7",
        "We upgraded the client from 10.2.14.7 to 10.2.15.1",
        "version 10.2.14.7 and 999.1.1.1",
    ],
)
def test_leaves_look_alikes_alone(text):
    assert found(text) == []


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text(string.digits, min_size=9, max_size=9), st.text("0123456789ABCXYZ", min_size=12, max_size=12))
def test_one_pair_of_check_digits_fits(cpf, cnpj):
    for body, is_valid in ((cpf, is_cpf), (cnpj, is_cnpj)):
        assert sum(is_valid(f"{body}{n:02}") for n in range(100)) == 1 or len(set(body)) == 1


PIECES = ["529.982.247-25", "4111111111111111", "a@b.co", "+", "(11)", "tel", "DE89", "٣", "²", *"19 .-:/\n"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(DataType))
def test_findings_never_overlap_nor_depend_on_the_kinds_asked(text, kind):
    findings = find_personal_data(text)
    assert all(first.end <= second.start for first, second in zip(findings, findings[1:], strict=False))
    assert found(text, [kind]) == [each for each in found(text) if each[0] == kind]


def test_a_log_line_is_masked_but_for_the_addresses_of_servers():
    line = "ana@ipe.example at 10.0.0.5 (529.982.247-25)"
    assert masked(line) == "<EMAIL_ADDRESS> at 10.0.0.5 (<BR_CPF>)"

"""Validating identity and payment numbers. Each function takes a value in capitals, without punctuation."""

_IBAN_COUNTRIES_BY_LENGTH = {
    15: "NO",
    16: "BE",
    18: "DK FI FK FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "AO CV LY MZ PT ST",
    26: "IS TR",
    27: "BI DJ FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
IBAN_LENGTHS = {code: size for size, codes in _IBAN_COUNTRIES_BY_LENGTH.items() for code in codes.split()}


def is_cpf(value: str) -> bool:
    return len(value) == 11 and _ends_in_modulo_11(value, highest_weight=11)


def is_cnpj(value: str) -> bool:
    return len(value) == 14 and _ends_in_modulo_11(value, highest_weight=9)


def passes_luhn(value: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(value)))
    return len(set(value)) > 1 and sum(sum(divmod(each, 10)) for each in weighted) % 10 == 0


def is_iban(value: str) -> bool:
    number = "".join(str(int(character, 36)) for character in value[4:] + value[:4])
    return len(value) == IBAN_LENGTHS.get(value[:2]) and int(number) % 97 == 1


def is_ssn(value: str) -> bool:
    """Whether the number is in a range that is issued. An SSN has no check digit."""
    area, group, serial = value[:3], value[3:5], value[5:]
    return area not in ("000", "666") and area < "900" and group != "00" and serial != "0000"


def _ends_in_modulo_11(value: str, highest_weight: int) -> bool:
    def check_digit(body: str) -> str:
        # A letter of an alphanumeric CNPJ counts as its ASCII code less 48, as digits do.
        total = sum((ord(c) - 48) * (2 + i % (highest_weight - 1)) for i, c in enumerate(reversed(body)))
        return str(total * 10 % 11 % 10)

    return len(set(value)) > 1 and value[-2:] == check_digit(value[:-2]) + check_digit(value[:-1])

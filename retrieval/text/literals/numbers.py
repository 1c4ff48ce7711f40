"""Numbers in digits or in words, in either language's spelling."""

import re
from dataclasses import dataclass

from retrieval.text.patterns import any_of


def _counting(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {
        word: first + place * step for place, forms in enumerate(words.split()) for word in forms.split("/")
    }


CARDINALS = {
    **_counting("zero one two three four five six seven eight nine ten eleven twelve thirteen", 0),
    **_counting("fourteen fifteen sixteen seventeen eighteen nineteen", 14),
    **_counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    **_counting("um/uma dois/duas tres quatro cinco seis sete oito nove dez onze doze treze", 1),
    **_counting("catorze/quatorze quinze dezesseis/dezasseis dezessete/dezassete dezoito dezenove", 14),
    **_counting("vinte trinta quarenta cinquenta sessenta setenta oitenta noventa", 20, 10),
    **_counting("cem/cento duzentos/duzentas trezentos/trezentas quatrocentos/quatrocentas", 100, 100),
    **_counting("quinhentos/quinhentas seiscentos/seiscentas setecentos/setecentas", 500, 100),
    **_counting("oitocentos/oitocentas novecentos/novecentas", 800, 100),
}
ORDINALS = {
    **_counting("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", 1),
    **_counting("primeiro/primeira segundo/segunda terceiro/terceira quarto/quarta quinto/quinta", 1),
    **_counting("sexto/sexta setimo/setima oitavo/oitava nono/nona decimo/decima", 6),
}
SCALES = {
    **dict.fromkeys(["dozen", "duzia", "duzias"], 12),
    "hundred": 100,
    **dict.fromkeys(["thousand", "mil"], 10**3),
    **dict.fromkeys(["million", "millions", "milhao", "milhoes"], 10**6),
    **dict.fromkeys(["billion", "billions", "bilhao", "bilhoes", "bi", "bn"], 10**9),
    **dict.fromkeys(["trillion", "trilhao", "trilhoes"], 10**12),
}
_SCALES_OF_MONEY = {"k": 10**3, "m": 10**6, "mm": 10**6, "mi": 10**6, "b": 10**9, "tri": 10**12}
FRACTIONS = _counting(
    "third/thirds/terco/tercos quarter/quarters/fourths/quarto/quartos fifth/fifths/quinto/quintos", 3
) | dict.fromkeys(["tenth", "tenths", "decimos"], 10)
_GLYPHS = {"½": 1 / 2, "¼": 1 / 4, "¾": 3 / 4, "⅓": 1 / 3, "⅔": 2 / 3}

_DIGITS = r"\d{1,3}(?:[., ]\d{3}(?!\d)){1,6}(?:[.,]\d{1,9})?|\d{1,30}(?:[.,]\d{1,12})?|(?<![\w.])\.\d{1,12}"
NUMBER_START = re.compile(
    rf"(?<!\d)\d|(?<![\w.])\.\d|[½¼¾⅓⅔]|\b(?:{any_of(CARDINALS)}|mil|an?|half|mei[oa]|metade)\b"
)
_WRITTEN = re.compile(_DIGITS)
_UNSPACED = re.compile(_DIGITS.replace("[., ]", "[.,]"))
_FRACTION = re.compile(r"(?:(\d{1,3})[ -]?)??(?:(?<!\d)([1-9])/([2-9]|1[026])(?![\d/])|([½¼¾⅓⅔]))")
_HALF = re.compile(r"half(?: an?\b)?|mei[oa]|metade")
_NEXT_WORD = re.compile(r"(?:[ -]|(?<=\d))(?:(and|e) )?([a-z]+)\b")
_WORD = re.compile(r"[a-z]+")
_NEXT_DIGITS = re.compile(r" e (\d{1,3}) mil\b")
_OF = re.compile(r" (?:of an?|de)\b(?= (?:hour|hora|mile|cup|xicara|inch))|(?= (?:of|d[eoa]s?)\b)")
AND_A_HALF = re.compile(r" (?:and a half|e mei[oa])\b")


@dataclass(frozen=True)
class Number:
    value: float
    end: int
    scale: int = 1  # the last multiplier written, which a range shares: "2 to 3 million"
    is_share: bool = False  # a part of a whole, such as "half" or "two thirds"


def read_number(text: str, start: int, decimal_mark: str, *, money: bool = False) -> Number | None:
    """The number that begins at `start` of a folded text."""
    if fraction := _FRACTION.match(text, start):
        whole, above, below, glyph = fraction.groups()
        part = _GLYPHS[glyph] if glyph else int(above) / int(below)
        if part < 1:
            return Number(int(whole or 0) + part, fraction.end(), is_share=not whole)
    # Spaces group digits only in amounts: "row 12 300 boxes" is two numbers.
    if digits := (_WRITTEN if money else _UNSPACED).match(text, start):
        number = Number(_value(digits[0], decimal_mark), digits.end())
        return _scaled(text, number, money) if not _spells_on(text, number) else _spelled(text, number)
    if half := _HALF.match(text, start):
        scaled = _scaled(text, Number(0.5, half.end()), money)
        return scaled if scaled.scale > 1 else Number(0.5, half.end(), is_share=True)
    word = _WORD.match(text, start)
    if not word:
        return None
    if word[0] == "mil":
        return _spelled(text, Number(1000, word.end(), 1000))
    return _spelled(text, Number(CARDINALS.get(word[0], 1), word.end()), article=word[0] in ("a", "an"))


def _value(digits: str, decimal_mark: str) -> float:
    *groups, last = re.split(r"[., ]", digits)
    marks = re.findall(r"[., ]", digits)
    if not marks:
        return float(last)
    could_group = len(last) == 3 and 0 < len(groups[0]) <= 3 and not groups[0].startswith("0")
    if could_group and len(set(marks)) == 1 and (len(marks) > 1 or marks[0] != decimal_mark):
        return float("".join(groups) + last)
    return float(f"{''.join(groups)}.{last}")


def _spells_on(text: str, number: Number) -> bool:
    following = _NEXT_WORD.match(text, number.end)
    return following is not None and not following[1] and following[2] in SCALES


def _scaled(text: str, number: Number, money: bool) -> Number:
    following = _NEXT_WORD.match(text, number.end)
    if not following or following[1]:
        return number
    scales = SCALES | (_SCALES_OF_MONEY if money else {"k": 1000} if following[0] == "k" else {})
    scale = scales.get(following[2])
    return Number(number.value * scale, following.end(), scale) if scale else number


def _spelled(text: str, first: Number, article: bool = False) -> Number:
    """Extends `first` with the number words after it that fit: "twenty and thirty" stays two numbers."""
    total, group, end, scale = (first.value, 0.0, first.end, first.scale)
    if first.scale == 1:
        total, group = 0.0, first.value
    room = 0 if article else first.scale if first.scale > 1 else _room(first.value)
    largest = first.scale if first.scale > 1 else 10**15
    while following := _NEXT_WORD.match(text, end):
        joiner, word = following.groups()
        if half := AND_A_HALF.match(text, end):
            return _scaled(text, Number(total + group + scale / 2, half.end()), money=False)
        if not joiner and word in FRACTIONS and not total and (of := _OF.match(text, following.end())):
            return Number(group / FRACTIONS[word], of.end(), is_share=True)
        if not joiner and word in SCALES and group and SCALES[word] < largest:
            scale = room = SCALES[word]
            total, group = (total, group * scale) if scale < 1000 else (total + group * scale, 0.0)
            largest = scale if scale >= 1000 else largest
        elif 0 < CARDINALS.get(word, 0) < room and (joiner != "and" or room >= 100):
            group, room, scale = group + CARDINALS[word], _room(CARDINALS[word]), 1
        else:
            break
        end = following.end()
    if scale > 1000 and (thousands := _NEXT_DIGITS.match(text, end)):
        return Number(total + 1000 * int(thousands[1]), thousands.end())
    return Number(total + group, end, scale)


def _room(value: float) -> int:
    return 100 if value >= 100 else 10 if value >= 20 else 0

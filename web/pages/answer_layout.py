"""An answer's claims as paragraphs, lists and tables, each claim linked to its source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from retrieval.layout import MARKER
from web.pages.answers import Wording
from web.pages.highlights import Piece

_MARK = re.compile(r"( ?\[[0-9]{1,3}\])")
_LAST_MARKS = re.compile(r"(?: ?\[[0-9]{1,3}\])+$")
_ADDRESS = re.compile(r"(https?://[^\s<>\"()█]*[^\s<>\"().,;:!?█](?![^\s)]*█))")
_BULLET = re.compile(r"[-*+•·▪◦] ")
_NUMBER = re.compile(r"(\d{1,3})[.)] ")
_NAMED_CELL = re.compile(r"(?:^|; )([^:;]{1,80}): ")
_TABLE_RULE = re.compile(r"[|\s:-]+")
# The brackets take no room, and are there for whoever selects and copies the text.
_MARK_LINK = (
    '<span class="tied">{}<a class="mark" href="#s-{}-{}" aria-label="{}"><i>[</i>{}<i>]</i></a></span>'
)
_CLAIM_LINK = '<a class="claim{}" href="#s-{}-{}" data-claim="{}" draggable="false">{}</a>'
_OUTSIDE_LINK = '<a class="address" href="{}" rel="noopener noreferrer nofollow" target="_blank">{}</a>'


@dataclass(frozen=True)
class _Line:
    start: int  # offset in the answer's text, after any indentation
    end: int  # offset before the line's trailing `[n]` marks
    marks: str
    role: str
    depth: int


def typeset(answer_id: object, wording: Wording) -> SafeString:
    return mark_safe("".join(_Setter(answer_id, wording).blocks()))


class _Setter:
    def __init__(self, answer_id: object, wording: Wording) -> None:
        self.answer_id, self.text, self.pieces = answer_id, wording.text, wording.pieces
        self.numbers = {citation.n for citation in wording.cited}
        self.claims = list(wording.claims.values())
        # Key sentences are highlighted only when the answer also has sentences that are not key.
        self.marks_keys = not all(claim.get("layout", {}).get("key") for claim in self.claims)

    def blocks(self) -> Iterator[str]:
        for block in re.finditer(r"[^\n]+(?:\n[^\n]+)*", self.text):
            lines = [
                self._line(*each.span()) for each in re.compile(r"[^\n]+").finditer(self.text, *block.span())
            ]
            # A line drops its marks if the next line has the same ones, so a run of lines is cited once.
            lines = [
                replace(line, marks="") if following and following.marks == line.marks else line
                for line, following in zip(lines, [*lines[1:], None], strict=True)
            ]
            yield '<div class="block">'
            for role, group in groupby(lines, key=lambda line: line.role):
                yield {"item": self._list, "row": self._table}.get(role, self._paragraphs)(list(group))
            yield "</div>"

    def _line(self, start: int, end: int) -> _Line:
        """Parses a line. Its role comes from its claim's layout if it is quoted, or else its Markdown."""
        whole = self.text[start:end]
        said, marks = whole.lstrip(), _LAST_MARKS.search(whole)
        claims = [claim for claim in self.claims if claim["start"] < end and claim["end"] > start]
        layout = claims[0].get("layout") or {} if claims else {}
        role = "item" if _BULLET.match(said) else "row" if said.startswith("|") else "paragraph"
        if role == "paragraph" and self.claims and not claims and said.endswith((":", "?")):
            role = "label"
        body_end = start + marks.start() if marks else end
        return _Line(
            end - len(said),
            body_end,
            marks[0] if marks else "",
            layout.get("role", role),
            layout.get("depth", 0),
        )

    def _paragraphs(self, lines: Sequence[_Line]) -> str:
        opening = '<p class="subject">' if lines[0].role == "label" else "<p>"
        return "".join(
            f"{opening}{self._span(line.start, line.end)}{self._marks(line)}</p>" for line in lines
        )

    def _list(self, lines: Sequence[_Line]) -> str:
        tag = "ol" if _NUMBER.match(self.text, lines[0].start) else "ul"
        tops = [n for n, line in enumerate(lines) if line.depth <= min(each.depth for each in lines[: n + 1])]
        items = []
        for at, until in zip(tops, [*tops[1:], len(lines)], strict=True):
            line, nested = lines[at], lines[at + 1 : until]
            marker = (_NUMBER if tag == "ol" else _BULLET).match(self.text, line.start)
            # Markers such as "IV -" and "b)" stay in the text, and an item's continuation gets no bullet.
            attribute = (
                f' value="{marker[1]}"' if marker and tag == "ol" else "" if marker else ' class="bare"'
            )
            if not (marker or MARKER.match(self.text, line.start) or line.depth):
                attribute = ""
            said = self._span(marker.end() if marker else line.start, line.end) + self._marks(line)
            items.append(f"<li{attribute}>{said}{self._list(nested) if nested else ''}</li>")
        return f"<{tag}>{''.join(items)}</{tag}>"

    def _table(self, lines: Sequence[_Line]) -> str:
        if self.text.startswith("|", lines[0].start):
            ruled = [line for line in lines if not _TABLE_RULE.fullmatch(self.text, line.start, line.end)]
            cell = re.compile(r"(?<=\|)[^|]+(?=\||$)")
            head, *rows = (
                [c.span() for c in cell.finditer(self.text, line.start, line.end)] for line in ruled or lines
            )
        else:
            named = [list(_NAMED_CELL.finditer(self.text[line.start : line.end])) for line in lines]
            names = {tuple(each[1] for each in row) for row in named}
            if len(names) > 1 or len(named[0]) < 2 or any(row[0].start() for row in named):
                return self._paragraphs(lines)
            head = [(lines[0].start + each.start(1), lines[0].start + each.end(1)) for each in named[0]]
            rows = [_values(line, row) for line, row in zip(lines, named, strict=True)]
        header = "".join(f"<th>{escape(self.text[start:end])}</th>" for start, end in head)
        body = "".join(f"<tr>{''.join(f'<td>{self._span(*span)}</td>' for span in row)}</tr>" for row in rows)
        marks = "".join(dict.fromkeys(map(self._marks, lines)))
        table = f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
        return f'<div class="rows">{table}{marks}</div>'

    def _marks(self, line: _Line) -> str:
        return "".join(self._inline(Piece(line.marks)))

    def _span(self, start: int, end: int) -> str:
        parts: list[str] = []
        at = 0
        for piece in self.pieces:
            if text := piece.text[max(start - at, 0) : max(end - at, 0)]:
                parts += self._inline(replace(piece, text=text))
            at += len(piece.text)
        return "".join(parts)

    def _inline(self, piece: Piece) -> Iterator[str]:
        sources = [each["n"] for each in piece.claim["evidence"]] if piece.claim else []
        source = next((n for n in sources if n in self.numbers), None)
        is_key = self.marks_keys and piece.claim and piece.claim.get("layout", {}).get("key")
        for index, part in enumerate(_MARK.split(piece.text)):
            if index % 2 and (n := int(part.strip(" []"))) in self.numbers:
                yield format_html(
                    _MARK_LINK, part.partition("[")[0], self.answer_id, n, _("Source %d") % n, n
                )
                continue
            for place, said in enumerate(_ADDRESS.split(part) if source else [part]):
                if place % 2:
                    yield format_html(_OUTSIDE_LINK, said, said)
                elif source and any(map(str.isalnum, said)):
                    yield format_html(
                        _CLAIM_LINK, " key" if is_key else "", self.answer_id, source, piece.key, said
                    )
                else:
                    yield escape(said)


def _values(line: _Line, names: Sequence[re.Match[str]]) -> list[tuple[int, int]]:
    ends = [*(line.start + each.start() for each in names[1:]), line.end]
    return [(line.start + each.end(), end) for each, end in zip(names, ends, strict=True)]

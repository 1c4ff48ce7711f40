"""Running headers, footers and page numbers, which would otherwise cut into sentences."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from retrieval.readers.pdf.geometry import Text, joined, lines
from retrieval.readers.pdf.pages import Page

_PAGE_NUMBER = re.compile(
    r"[-– ]*(?:(?:page|p[aá]g(?:ina)?|fls?)\W*)?\d{1,3}(?: ?(?:of|de|/) ?\d+)?[-– ]*", re.I
)
_MOST_LINES = 5


def take_margins(pages: Sequence[Page]) -> list[tuple[str, int]]:
    """Removes running headers and footers from the pages. Returns each text once, with its first page."""
    edges = [(page, edge) for page in pages for edge in _edges(page)]
    seen = Counter(form for page, edge in edges for line in edge for form in set(_forms(line, page)))
    fewest = max(2, min(len(pages) // 3, 4))
    taken: dict[str, tuple[str, int]] = {}
    for page, edge in edges:
        running: list[list[Text]] = []
        for line in edge:
            if not _is_numbered(line, page) and max(seen[form] for form in _forms(line, page)) < fewest:
                break
            running.append(line)
        # The headers of a long table repeat too, but they sit close to its rows.
        while running and _is_close_to_the_rest(running, page):
            running.pop()
        for line in running:
            page.phrases = [text for text in page.phrases if text not in line]
            if words := [text for text in line if not _PAGE_NUMBER.fullmatch(text.text)]:
                form = max(_forms(words, page), key=seen.__getitem__)
                taken.setdefault(form, (joined(words).text, page.number))
    for page in pages:
        for aside in page.asides:
            taken.setdefault(aside, (aside, page.number))
    return list(taken.values())


def _edges(page: Page) -> list[list[list[Text]]]:
    """The lines in the top margin and those in the bottom one, outermost first."""
    outer = lines(text for text in page.phrases if page.in_margin(text))
    top = [line for line in outer if line[0].middle < page.box.middle]
    return [top[:_MOST_LINES], outer[len(top) :][::-1][:_MOST_LINES]]


def _forms(line: list[Text], page: Page) -> Iterator[str]:
    """The text, and what it would be on any page if one of its numbers counted the pages."""
    text = joined(line).text
    yield text
    for number in re.finditer(r"(?<!\S)\d{1,4}(?![\d.,])", text):
        yield f"{text[: number.start()]}<{int(number[0]) - page.number}>{text[number.end() :]}"


def _is_numbered(line: list[Text], page: Page) -> bool:
    ends = [text.text for text in (line[0], line[-1]) if _PAGE_NUMBER.fullmatch(text.text)]
    return len(line) <= 2 and any(re.findall(r"\d+", text)[0] == str(page.number) for text in ends)


def _is_close_to_the_rest(running: list[list[Text]], page: Page) -> bool:
    inner = running[-1]
    rest = (text for text in page.phrases if not any(text in line for line in running))
    gap = min((abs(text.middle - inner[0].middle) for text in rest), default=float("inf"))
    return gap < (3 if len(inner) > 1 and not _is_numbered(inner, page) else 1.6) * inner[0].size

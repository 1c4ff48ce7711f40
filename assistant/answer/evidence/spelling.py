"""Respelling a question after the passages found: accents, initials written out and simple typos."""

import re
from collections.abc import Callable

from retrieval.search.hybrid import Found
from retrieval.text.words import FUNCTION_WORDS, fold

_WORD = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?![\w-])")
_PHRASE = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)+( #?\d)?")
_CONSULTED = 8  # passages
_MOST_TRIED = 12  # unknown words of one question
_MISSPELLED_LENGTHS = range(6, 25)
_SHORTEST_ACCENTED, _LONGEST_INITIALS = 4, 5

CountChunks = Callable[[str], dict[str, int]]  # for each word of a text, how many chunks have it, if any do


def respelled(found: Found, count_chunks: CountChunks) -> str:
    text = "\n".join(f"{hit.chunk.context}\n{hit.chunk.text}" for hit in found.hits[:_CONSULTED])
    written = set(_WORD.findall(text.lower()))
    by_folded = {fold(word): word for word in sorted(written)}
    lacking = [each.text for each in found.query.keywords if each.text not in found.matches.chunks_with]
    unknown = set(lacking[:_MOST_TRIED])
    # Initials are looked up in the top two passages only: further down, a match is a coincidence.
    nearest = "\n".join(f"{hit.chunk.context}\n{hit.chunk.text}" for hit in found.hits[:2])
    same_language = any(hit.chunk.language == found.query.language for hit in found.hits[:1])

    def as_written(match: re.Match[str]) -> str:
        word, folded = match[0], fold(match[0])
        if word.lower() in written:
            return word
        if folded in by_folded:
            return by_folded[folded] if word == folded and len(word) >= _SHORTEST_ACCENTED else word
        if folded not in unknown:
            return word
        unknown.remove(folded)
        if len(word) <= _LONGEST_INITIALS and (word.isupper() or len(word) == 2):
            before_number = bool(re.match(r" #?\d", match.string[match.end() :]))
            return _written_out(folded, nearest, before_number) or word
        if same_language and word.islower() and len(word) in _MISSPELLED_LENGTHS:
            meant = _meant(folded, count_chunks)
            return by_folded.get(meant, meant) or word
        return word

    return _WORD.sub(as_written, found.query.text)


def _written_out(initials: str, text: str, before_number: bool) -> str:
    """Returns the only name in the text with these initials, or "". Lower case counts before a number."""
    names = {}
    for phrase in _PHRASE.finditer(text):
        words = phrase[0].removesuffix(phrase[1] or "").split()
        telling = [n for n, word in enumerate(words) if fold(word) not in FUNCTION_WORDS]
        for start in range(len(telling) - len(initials) + 1):
            run = telling[start : start + len(initials)]
            is_name = all(words[n][0].isupper() for n in run) and run[-1] - run[0] <= len(initials)
            is_numbered = before_number and phrase[1] and run[-1] == len(words) - 1
            if (is_name or is_numbered) and fold("".join(words[n][0] for n in run)) == initials:
                name = " ".join(words[run[0] : run[-1] + 1])
                names[fold(name)] = name
    return names.popitem()[1] if len(names) == 1 else ""


def _meant(typed: str, count_chunks: CountChunks) -> str:
    """Returns the commonest indexed word one swapped or doubled letter away, or "". Other edits mislead."""
    inner = range(1, len(typed) - 1)
    swapped = [typed[:n] + typed[n + 1] + typed[n] + typed[n + 2 :] for n in inner]
    doubled = [
        typed[:n] + typed[n + 1 :] if typed[n] == typed[n + 1] else typed[: n + 1] + typed[n:] for n in inner
    ]
    counts = count_chunks(" ".join([*swapped, *doubled]))
    return max(counts, key=counts.__getitem__, default="")

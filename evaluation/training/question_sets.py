"""The reader's questions, joined to the documents that they were written for. Those are not shipped."""

import hashlib
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from evaluation.sets import BadSet, Row, read_rows
from retrieval import readers
from retrieval.chunks import cut_into_pieces
from retrieval.text.words import words

QUESTIONS = Path(__file__).with_name("questions")
_KINDS = {"absent": "absent", "falsepremise": "false_premise"}
_MOST_REPEATS = 2  # a sentence that occurs more often, such as "§ 1º.", can't identify a place


def publishers() -> dict[str, Any]:
    return dict(json.loads((QUESTIONS / "sources.json").read_text("utf-8")))


def digest(sentence: str) -> str:
    """Returns a short hash by which labels name a sentence without holding its words."""
    return hashlib.sha256(" ".join(words(sentence)).encode()).hexdigest()[:8]


def write_set(name: str, publisher: dict[str, Any], clones: Path, folder: Path) -> int:
    """Writes a corpus set and returns its number of questions, skipping those whose sentences are gone."""
    (folder / "files").mkdir(parents=True, exist_ok=True)
    corpus: list[Row] = []
    sentences: dict[str, str] = {}
    repeats: Counter[str] = Counter()
    for number, source in enumerate(publisher["documents"]):
        data, file = fetched(clones, source), f"files/{number}/{source['name']}"
        (folder / file).parent.mkdir(exist_ok=True)
        (folder / file).write_bytes(data)
        corpus.append({"id": str(number), "file": file})
        texts = sentences_of(source["name"], data)
        sentences |= {f"{number}:{digest(text)}": text for text in texts}
        repeats.update(map(digest, texts))
    rows = [_question(row, sentences, repeats) for row in read_rows(QUESTIONS / f"{name}.jsonl")]
    questions = [row for row in rows if row["needs"] or row["kind"] != "answerable"]
    for file, written in (("corpus.jsonl", corpus), ("questions.jsonl", questions)):
        (folder / file).write_text("".join(json.dumps(row) + "\n" for row in written), "utf-8")
    return len(questions)


def fetched(clones: Path, source: dict[str, str]) -> bytes:
    clone = clones / source["repository"]
    shown = subprocess.run(
        ["git", "-C", clone, "show", f"{source['commit']}:{source['path']}"], capture_output=True, check=False
    )
    if shown.returncode:
        raise BadSet(f"{clone} must be a clone of github.com/{source['repository']} with {source['commit']}.")
    return shown.stdout


def sentences_of(file_name: str, data: bytes) -> list[str]:
    pieces = cut_into_pieces(readers.read(file_name, data).blocks)
    once = {p.start + s.start: p.text[s.start : s.end] for p in pieces for s in p.sentences}  # pieces overlap
    return list(once.values())


def _question(row: Row, sentences: dict[str, str], repeats: Counter[str]) -> Row:
    def telling(labels: list[str]) -> list[str]:
        return [each for each in labels if each in sentences and repeats[each.split(":")[1]] <= _MOST_REPEATS]

    needed, also, kind = telling(row["needs"]), telling(row["also"]), _KINDS.get(row["form"], "answerable")
    return {
        "question": row["question"],
        "form": row["form"],
        "kind": kind,
        "needs": [sentences[each] for each in needed],
        "relevant": sorted({each.split(":")[0] for each in needed}),
        "also" if kind == "answerable" else "tempting": [sentences[each] for each in also],
        "whole_sentences": True,
    }

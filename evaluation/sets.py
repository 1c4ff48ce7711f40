"""Reading and checking an evaluation folder."""

import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from assistant.answer.types.reply import Turn
from assistant.connectors.folder.files import files_in
from assistant.models import Message
from retrieval.models import Channel, SourceType
from retrieval.readers import read
from retrieval.readers.base import Unreadable, decode

Row = dict[str, Any]
_RELATIONS = ("corroborates", "contradicts", "copy", "unrelated")
_OLDEST_DAYS = 365_000


class BadSet(CommandError):
    """The folder is not in the format of docs/evaluation.md."""


@dataclass(frozen=True)
class CorpusSet:
    name: str
    corpus: list[Row]
    questions: list[Row]
    links: list[Row]
    drafts: list[Row] = field(default_factory=list)


def has_corpus(folder: Path) -> bool:
    return (folder / "corpus.jsonl").exists() or (folder / "files").is_dir()


def _corpus_rows(folder: Path) -> list[Row]:
    """Reads corpus.jsonl, or else takes everything in files/, with no metadata but its path."""
    if (folder / "corpus.jsonl").exists() or not has_corpus(folder):
        return read_rows(folder / "corpus.jsonl", id=(str, int))
    names = [path.relative_to(folder / "files").as_posix() for path in sorted(files_in(folder / "files"))]
    return [{"id": name, "file": f"files/{name}"} for name in names]


def read_corpus_set(folder: Path) -> CorpusSet:
    corpus = _corpus_rows(folder)
    questions_file, links_file = folder / "questions.jsonl", folder / "links.jsonl"
    drafts_file = folder / "drafts.jsonl"
    if not (questions_file.exists() or links_file.exists() or drafts_file.exists()):
        raise BadSet(f"{folder} has a corpus but no questions.jsonl.")
    questions = read_rows(questions_file, question=str) if questions_file.exists() else []
    links = read_rows(links_file, a=(str, int), b=(str, int), relation=str) if links_file.exists() else []
    ids = {row["id"] for row in corpus}
    if len(ids) < len(corpus):
        raise BadSet(f"{folder / 'corpus.jsonl'}: two documents have the same id.")
    for row in corpus:
        _check_origin(row)
        _find_content(row, folder)
    for row in links:
        if unknown := {str(row["a"]), str(row["b"])} - ids:
            raise BadSet(f"{links_file}: link {row['id']} names {min(unknown)}, which the corpus lacks.")
        if row["relation"] not in _RELATIONS:
            raise BadSet(f"{links_file}: link {row['id']}: `relation` is one of {', '.join(_RELATIONS)}.")
    for row in questions:
        history_of(row)  # raises for a bad history now, before the corpus is ingested
        for name in ("relevant", "answers", "needs", "wrong"):
            given = row.get(name) or []
            row[name] = [str(each) for each in (given if isinstance(given, list) else [given])]
        has_answer = row["relevant"] or row["answers"] or row["needs"]
        row["kind"] = row.get("kind") or ("answerable" if has_answer else "absent")
        if unknown := set(row["relevant"]) - ids:
            raise BadSet(
                f"{questions_file}: question {row['id']} names {min(unknown)}, which the corpus lacks."
            )
    drafts = read_rows(drafts_file, answer=str, label=str) if drafts_file.exists() else []
    return CorpusSet(folder.resolve().name, corpus, questions, links, drafts)


def linked_documents(link: Row) -> frozenset[str]:
    return frozenset((str(link["a"]), str(link["b"])))


def _find_content(document: Row, folder: Path) -> None:
    if isinstance(document.get("text"), str):
        return
    file = (folder / str(document.get("file"))).resolve()
    if not (file.is_relative_to(folder.resolve()) and file.is_file()):
        raise BadSet(f"Document {document['id']}: `text` is missing, and `file` names no file in {folder}.")
    document["text"], document["file"] = None, file


def text_of(document: Row) -> str:
    """The text of a corpus row, which is read from its file if it names one."""
    if document["text"] is not None:
        return str(document["text"])
    try:
        reading = read(document["file"].name, document["file"].read_bytes())
    except Unreadable as error:
        raise BadSet(f"Document {document['id']}: {error}") from error
    return "\n\n".join(block.text for block in reading.blocks)


def _check_origin(document: Row) -> None:
    name, age = f"Document {document['id']}", document.get("age_days") or 0
    if not isinstance(age, int | float) or not abs(age) <= _OLDEST_DAYS:
        raise BadSet(f"{name}: `age_days` must be a number of days.")
    for key, known in (("source_type", SourceType.values), ("channel", Channel.values)):
        if document.get(key) and document[key] not in known:
            raise BadSet(f"{name}: `{key}` is one of {', '.join(known)}.")
    for key in ("title", "author", "topic"):
        if not isinstance(document.get(key) or "", str):
            raise BadSet(f"{name}: `{key}` must be a text.")


def read_rows(path: Path, **required: type | tuple[type, ...]) -> list[Row]:
    try:
        lines = decode(path.read_bytes()).split("\n")
    except (OSError, Unreadable) as error:
        raise BadSet(f"{path}: {getattr(error, 'strerror', error)}") from error
    rows = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError as error:
            raise BadSet(f"{path}, line {number}: this is not JSON ({error}).") from error
        for name, kind in required.items():
            if not isinstance(row, dict) or not isinstance(row.get(name), kind):
                raise BadSet(f"{path}, line {number}: `{name}` is missing or of the wrong type.")
        if not isinstance(row, dict):
            raise BadSet(f"{path}, line {number}: this is not a JSON object.")
        rows.append(row | {"id": str(row.get("id", number))})
    if not rows:
        raise BadSet(f"{path} is empty.")
    return rows


def sample(rows: list[Row], limit: int | None) -> list[Row]:
    """Returns up to `limit` rows, in a shuffled order that is the same on every run."""
    return random.Random(0).sample(rows, len(rows))[:limit]


def history_of(case: Row) -> list[Turn]:
    turns = case.get("history") or []
    if not (isinstance(turns, list) and all(map(_is_turn, turns))):
        raise BadSet(f"Case {case.get('id')}: `history` must be a list of turns with a `role` and a `text`.")
    return [Turn(turn["role"], turn["text"]) for turn in turns]


def _is_turn(turn: Any) -> bool:
    return (
        isinstance(turn, dict)
        and turn.get("role") in Message.Role.values
        and isinstance(turn.get("text"), str)
    )

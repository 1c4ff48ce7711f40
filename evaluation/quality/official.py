"""How often a rewording is served its official answer, and a merely similar question is served one."""

from pathlib import Path
from typing import Any

from tqdm import tqdm

from assistant.ask import ask
from assistant.ingest import process_now
from assistant.official.keeping import Content, keep
from evaluation.figures import share, shown
from evaluation.rewordings import read_entries
from evaluation.scratch import scratch_site
from evaluation.sets import CorpusSet
from tenancy.viewer import Viewer

FILE_NAME = "official.txt"


def evaluate_official(folder: Path, limit: int | None) -> dict[str, Any]:
    """Keeps all the answers at one site, so that each question has the others to be mistaken for."""
    entries = read_entries(folder / FILE_NAME)[:limit]
    with scratch_site(CorpusSet(folder.name, [], [], [])) as operator:
        ids = [_kept(operator, Content(entry.question, entry.answer)) for entry in entries]
        cases = [
            (entry.question, question, wanted, *_served(operator, question))
            for entry, own in tqdm(list(zip(entries, ids, strict=True)), disable=None, leave=False)
            for questions, wanted in ((entry.rewordings, own), (entry.near_misses, None))
            for question in questions
        ]
    return {
        "found": share(served == wanted for *_, wanted, served, _offered in cases if wanted),
        "found_or_offered": share(
            wanted in (served, offered) for *_, wanted, served, offered in cases if wanted
        ),
        "another_served": share(
            served not in (wanted, None) for *_, wanted, served, _offered in cases if wanted
        ),
        "wrongly_served": share(bool(served) for *_, wanted, served, _offered in cases if not wanted),
        "failures": [
            {"official": official, "asked": asked, "failure": "wrongly served" if served else "not found"}
            for official, asked, wanted, served, _offered in cases
            if served != wanted
        ],
    }


def format_report(report: dict[str, Any]) -> str:
    labels = {
        "found": "Rewordings served their answer",
        "found_or_offered": "Served it, or offered it as a passage that may help",
        "another_served": "Rewordings served another answer",
        "wrongly_served": "Near misses served an answer",
    }
    return "\n".join(f"{label}: {shown(report[name])}" for name, label in labels.items())


def _kept(operator: Viewer, content: Content) -> str:
    official, _revision = keep(operator, content)
    process_now(official.document)
    return str(official.document_id)


def _served(operator: Viewer, question: str) -> tuple[str | None, str | None]:
    """The document of the official answer that was served, and of the one that was offered instead."""
    answer = ask(operator, question)
    first = next((str(each.document_id) for each in answer.citations.all()), None)
    return (first, None) if answer.official else (None, first)

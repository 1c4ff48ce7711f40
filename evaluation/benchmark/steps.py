"""The benchmark's steps, in order. They fill and change the installation, so it must be a throwaway one."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import inference
from assistant.ingest import delete_document
from assistant.search import search
from defense.screen import screen
from evaluation.benchmark import sheet
from evaluation.benchmark.growth import AtSize, measure_growth
from evaluation.benchmark.load import Load, measure_load
from evaluation.benchmark.memory import PeakMemory
from evaluation.benchmark.plain import PlainModels
from evaluation.benchmark.served import Client
from evaluation.benchmark.times import Times, timed
from evaluation.quality.corpus import sample
from evaluation.sets import BadSet, CorpusSet, Row
from retrieval.models import Chunk, Document
from retrieval.search.query import parse_query
from retrieval.spaces import active_space
from tenancy.accounts import ensure_site, ensure_user, grant_role
from tenancy.keys import issue_key
from tenancy.viewer import Role, Viewer
from trust.feedback import give_signal
from trust.links.shortlist import neighbours
from trust.scores import score_chunks
from verification.verifier import verify

# Model results are cached, so each of three steps (asked, searched, screened) gets its own questions.
_USES = 3
_PAUSE_SECONDS = 0.5


@dataclass
class Report:
    corpus: str
    chunks: int = 0
    chunks_per_second: float = 0
    links_seconds: float = 0  # from the first upload
    sheet_rows: int = 0
    sheet_seconds: float = 0
    gigabytes: float = 0
    baseline_gigabytes: float = 0
    times: dict[str, Times] = field(default_factory=dict)
    stages: dict[str, Times] = field(default_factory=dict)
    load: Load | None = None
    growth: list[AtSize] = field(default_factory=list)


@dataclass(frozen=True)
class Installation:
    address: str
    process_ids: list[int]


def measure(
    installation: Installation,
    corpus: CorpusSet,
    runs: int,
    sizes: Sequence[int],
    rows: int,
    say: Callable[[str], None],
) -> Report:
    asked = list(dict.fromkeys(row["question"] for row in sample(corpus.questions, None)))
    if len(asked) < _USES * runs:
        raise BadSet(f"{runs} runs need {_USES * runs} different questions, and the set has {len(asked)}.")
    idle, searched, screened = (asked[start::_USES][:runs] for start in range(_USES))
    report, (viewer, client) = Report(corpus.name), _new_site(installation, "asking")
    with PeakMemory(installation.process_ids) as memory:
        say("Ingesting and linking")
        _ingest(report, viewer, client, corpus.corpus)
        say("Asking")
        client.ask(asked[-1] + " ?")  # the first request loads the web process's own data
        client.stages.clear()
        report.times["ask"] = timed(client.ask, _paced(idle))
        report.stages = {stage: Times.of(milliseconds) for stage, milliseconds in client.stages.items()}
        report.times["search"] = timed(lambda question: search(viewer, question), searched)
        report.times["screen one input"] = timed(screen, screened)
    say("Running the plain baseline")
    _beside_the_baseline(report, viewer, idle)
    _score(report, viewer, runs)
    with PeakMemory(installation.process_ids) as busy_memory:
        say("Asking and uploading while another tenant floods")
        report.load = _under_load(installation, runs)
    report.gigabytes = max(memory.gigabytes, busy_memory.gigabytes)
    if rows:
        say("Ingesting a large sheet")
        _over_a_sheet(report, installation, rows, runs)
    if sizes:
        say("Filling the site with synthetic chunks")
        report.growth = measure_growth(viewer, sizes, searched)
    return report


def _paced(questions: list[str]) -> Iterator[str]:
    """Yields the questions with pauses, so that each finds the server at rest."""
    for question in questions:
        time.sleep(_PAUSE_SECONDS)
        yield question


def _new_site(installation: Installation, slug: str) -> tuple[Viewer, Client]:
    """The site has an organization to itself."""
    operator = ensure_site(f"benchmark-{slug}", slug).operator()
    membership = grant_role(operator, ensure_user("benchmark"), Role.MEMBER)
    return membership.viewer(), Client(installation.address, issue_key(operator, membership))


def _ingest(report: Report, viewer: Viewer, client: Client, rows: list[Row]) -> None:
    started = time.perf_counter()
    client.upload(rows)
    client.wait_for("jobs")
    report.chunks = Chunk.objects.for_viewer(viewer).count()
    report.chunks_per_second = report.chunks / (time.perf_counter() - started)
    client.wait_for("links")
    report.links_seconds = time.perf_counter() - started


def _beside_the_baseline(report: Report, viewer: Viewer, questions: list[str]) -> None:
    queries, pairs = list(map(parse_query, questions)), []

    def check(chunk: Chunk) -> None:
        # Drop each first word, or the claims would be exact quotations, which need no model.
        claims = [" ".join(text.split()[1:]).capitalize() for text in chunk.searched_sentences[:3]]
        with inference.noting_inputs("entail") as inputs:
            verify(" ".join(claims), [chunk.text])
        pairs.append(list(dict.fromkeys(inputs)))

    report.times["verify"] = timed(check, Chunk.objects.for_viewer(viewer)[: len(questions)])
    with PeakMemory([os.getpid()]) as memory:
        plain = PlainModels()
        plain.search(viewer, queries[0])
        report.times["baseline search"] = timed(lambda query: plain.search(viewer, query), queries)
        report.times["baseline entailment"] = timed(plain.entail, pairs)
    report.baseline_gigabytes = memory.gigabytes


def _score(report: Report, viewer: Viewer, runs: int) -> None:
    readable, space = Chunk.objects.for_viewer(viewer), active_space()
    chunks = list(readable.select_related("document")[:runs])
    for chunk in chunks:
        chunk.trust_breakdown = {}  # as before its first score
    report.times["first score"] = timed(lambda chunk: score_chunks([chunk], "ingested"), chunks)
    report.times["rescoring on feedback"] = timed(
        lambda each: give_signal(viewer, each, "validation"), chunks
    )
    report.times["search for neighbours"] = timed(lambda chunk: neighbours(chunk, readable, space), chunks)


def _over_a_sheet(report: Report, installation: Installation, rows: int, runs: int) -> None:
    _, client = _new_site(installation, "sheet")
    data, started = sheet.work_orders(rows), time.perf_counter()
    client.upload_file("work-orders.csv", data)
    client.wait_for("jobs")
    report.sheet_rows, report.sheet_seconds = rows, time.perf_counter() - started
    client.wait_for("links")
    first, *questions = sheet.questions(rows, runs + 1)
    client.ask(first)
    report.times["ask over the sheet"] = timed(client.ask, _paced(questions))


def _under_load(installation: Installation, runs: int) -> Load:
    quiet = [_new_site(installation, slug)[1] for slug in ("quiet", "calm")]
    owner, flooder = _new_site(installation, "flooding")
    load = measure_load(quiet, flooder, runs)
    delete_document(owner, *Document.objects.for_viewer(owner))  # or its backlog would slow the next steps
    for client in [*quiet, flooder]:
        client.wait_for("links")
    return load

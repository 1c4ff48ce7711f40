"""Measuring search and answers on a corpus set, through the functions that serve users."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from assistant.documents.links import link_now
from evaluation.quality.answers import evaluate_answers, format_answers
from evaluation.quality.drafts import evaluate_drafts, format_drafts
from evaluation.quality.links import evaluate_links, format_links
from evaluation.quality.rankings import evaluate_rankings, format_rankings
from evaluation.scratch import remembering, scratch_site
from evaluation.sets import CorpusSet, Row, sample

_FAILURES_SHOWN = 20


@dataclass(frozen=True)
class Options:
    limit: int | None = None
    baseline_limit: int | None = None
    only: str | None = None  # "search", "answers", "links" or "drafts"
    keep: bool = False
    reuse_scores: bool = False


def evaluate_corpus(corpus_set: CorpusSet, options: Options) -> dict[str, Any]:
    questions = sample(corpus_set.questions, options.limit)
    report: dict[str, Any] = {
        "set": corpus_set.name,
        "documents": len(corpus_set.corpus),
        "questions": len(questions),
    }
    with (
        scratch_site(corpus_set, options.keep) as viewer,
        remembering() if options.reuse_scores else nullcontext(),
    ):
        measures_links = options.only == "links" or (options.only is None and corpus_set.links)
        drafts = sample(corpus_set.drafts, options.limit) if options.only in (None, "drafts") else []
        if measures_links or corpus_set.links or drafts or any(map(_needs_links, questions)):
            link_now(viewer.site_id)
        if measures_links:
            report["links"] = evaluate_links(viewer.site_id, corpus_set.links)
        if options.only in (None, "search"):
            report["search"] = evaluate_rankings(viewer, questions, options.baseline_limit)
        if options.only in (None, "answers"):
            report["answers"] = evaluate_answers(viewer, questions)
        if drafts:
            report["drafts"] = evaluate_drafts(viewer, drafts)
    if options.reuse_scores:
        for measured in [*report.get("search", {}).values(), report.get("answers") or {"time": None}]:
            measured["time"] = None
    return report


def _needs_links(question: Row) -> bool:
    return bool(question["kind"] == "conflict" or question.get("form") in ("latest", "change"))


def format_report(report: dict[str, Any]) -> str:
    sections = [f"{report['set']}: {report['documents']} documents, {report['questions']} questions"]
    failures = []
    if report.get("links"):
        sections.append(format_links(report["links"]))
        failures += report["links"]["failures"]
    if report.get("search"):
        sections.append(format_rankings(report["search"]))
        failures += report["search"]["Lastro"]["failures"]
    if report.get("answers"):
        sections.append(format_answers(report["answers"]))
        failures += report["answers"]["failures"]
    if report.get("drafts"):
        sections.append(format_drafts(report["drafts"]))
    if failures:
        lines = [
            f"- {each['id']} ({each['failure']}): {each['question']} -> {each['got']!r:.200}"
            for each in failures
        ]
        sections.append("\n".join([f"Failures ({len(lines)}; --json lists all)", *lines[:_FAILURES_SHOWN]]))
    return "\n\n".join(sections)

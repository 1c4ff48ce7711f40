"""Composing a reply from the gathered passages: quoted, drafted by a language model, or declined."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from django.conf import settings

import inference
from assistant.answer.drafts.computations import render_computed
from assistant.answer.drafts.judge import configured_judge
from assistant.answer.drafts.quotations import render
from assistant.answer.drafts.repair import repair
from assistant.answer.drafts.usefulness import is_useful
from assistant.answer.drafts.writer import Written, rewrite, write
from assistant.answer.evidence.source_texts import source_texts
from assistant.answer.types.blocks import Source
from assistant.answer.types.phrases import say
from assistant.answer.types.reply import NEAREST_OFFERED, Author, CheckedDraft, Draft, Gathered, Reply
from assistant.answer.types.stopwatch import Stopwatch
from retrieval.masks import MASK
from retrieval.models import Chunk
from trust.formulas import band
from verification.flags import Flag
from verification.models import QUOTED, Answer
from verification.verifier import Judge, Verdict, Verification, factuality, verify


def compose(
    gathered: Gathered, watch: Stopwatch, models: Sequence[str] | None = None, passages: int | None = None
) -> Reply:
    """Builds the reply. `models` overrides the setting (empty means quote); `passages` caps their input."""
    models = settings.LASTRO_LLM_MODELS if models is None else models
    sources = gathered.passages[:passages]
    with inference.metering() as usage:
        is_drafted = models and sources
        reply = _drafted(gathered, sources, models, watch) if is_drafted else _quoted(gathered, watch)
    used = reply.sources if reply.author.model == QUOTED else sources
    reply.author = replace(
        reply.author,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        relevances=tuple(source.hit.relevance for source in used),
    )
    reply.filtered = gathered.filtered
    return reply


def decline(gathered: Gathered) -> Reply:
    """Returns an abstention: "not sure" with the passages that may help, or "I don't know" without any."""
    quoted = (each.source.hit for block in gathered.quoted for each in block.quotations)
    nearest = list({id(hit.chunk): hit for hit in [*quoted, *gathered.nearest]}.values())[:NEAREST_OFFERED]
    language, filtered = gathered.language, gathered.filtered
    text = gathered.obstacle or say("unsure" if nearest else "unknown", language)
    reply = Reply(Answer.Status.ABSTAINED, text, nearest=nearest)
    if gathered.lacks_record:
        reply.notes = [say("no_record", language)]
    if filtered and (hidden := filtered.total - filtered.shown):
        reply.text = reply.text if nearest else say("below_threshold", language)
        reply.notes = [
            say("hidden_one" if hidden == 1 else "hidden", language, count=hidden, lower=filtered.lower)
        ]
    return reply


def _computed(gathered: Gathered) -> Reply:
    reply = _answer(render_computed(gathered.computed, gathered.confidence), gathered)
    reply.notes = list(
        dict.fromkeys([*(note for each in gathered.computed for note in each.notes), *reply.notes])
    )
    if any(each.is_partial for each in gathered.computed):
        reply.status = Answer.Status.PARTIAL
    return replace(reply, is_computed=True)


def _quoted(gathered: Gathered, watch: Stopwatch) -> Reply:
    if gathered.computed:
        return _computed(gathered)
    with watch.stage("verify"):
        rendered = render(gathered.quoted, gathered.confidence)
    if not rendered:
        return decline(gathered)
    reply = replace(_answer(rendered, gathered), nearest=gathered.nearest)
    if any(block.is_cut for block in gathered.quoted):
        reply.status = Answer.Status.PARTIAL
        reply.notes.append(say("continues", gathered.language))
    return reply


def _drafted(gathered: Gathered, sources: list[Source], models: Sequence[str], watch: Stopwatch) -> Reply:
    try:
        with watch.stage("draft"):
            written = write(gathered, sources, models)
    except inference.LanguageModelError:
        return _fall_back(gathered, watch, "model_unavailable")
    if not written.draft.text:
        return replace(decline(gathered), author=_author(written))
    judge = configured_judge()
    first = _check(written.draft, gathered, watch, judge)
    attempts = [(written, first)]
    if _needs_redraft(first):
        with suppress(inference.LanguageModelError):
            with watch.stage("repair"):
                second = rewrite(gathered, first.draft, first.verification, models)
            if second.draft.text:
                attempts.insert(0, (second, _check(second.draft, gathered, watch, judge)))
    with watch.stage("verify"):
        replies = [reply for attempt in attempts if (reply := _salvage(*attempt, gathered))]
    reply = max(replies, key=_distinct_claims, default=None) or _fall_back(gathered, watch, "draft_rejected")
    for _, checked in attempts:
        _flag_failures(reply, checked)
    return reply


def _check(draft: Draft, gathered: Gathered, watch: Stopwatch, judge: Judge | None = None) -> CheckedDraft:
    texts = source_texts(draft.sources)
    # The judge gets the language models' time limit on top, so that it can't starve the other checks.
    seconds = settings.LASTRO_VERIFY_SECONDS + (settings.LASTRO_LLM_SECONDS if judge else 0)
    with watch.stage("verify"):
        verification = verify(draft.text, texts, gathered.question, seconds=seconds, judge=judge)
    return CheckedDraft(draft, verification)


def _needs_redraft(checked: CheckedDraft) -> bool:
    """Whether the draft fails with a refuted claim. Checks that could not run are no reason to redraft."""
    verdicts = {claim.verdict for claim in checked.verification.claims}
    refuted = bool(verdicts & {Verdict.UNSUPPORTED, Verdict.CONTRADICTED})
    return refuted and not checked.verification.passes(_relevances(checked.draft), checked.draft.confidence)


def _salvage(written: Written, checked: CheckedDraft, gathered: Gathered) -> Reply | None:
    kept = repair(checked, gathered.question, gathered.language)
    if not kept or not is_useful(kept, checked, gathered):
        return None
    reply = _answer(kept, gathered, written.missing)
    reply.author = _author(written)
    if written.cut_off:
        reply.status = Answer.Status.PARTIAL
    notes = {
        "cut_off": written.cut_off,
        "claims_removed": bool(_flags(checked.verification)),
        "backup_model": written.completion.fallback_used,
    }
    reply.notes += [say(note, gathered.language) for note, applies in notes.items() if applies]
    return reply


def _answer(kept: CheckedDraft, gathered: Gathered, also_missing: Sequence[str] = ()) -> Reply:
    draft, verification = kept.draft, kept.verification
    missing = gathered.missing or also_missing
    notes = [say("missing_part", gathered.language, part=part) for part in dict.fromkeys(missing) if part]
    if missing and not notes:
        notes = [say("missing_something", gathered.language)]
    notes += [say(note, gathered.language) for note in _about_sources(kept)]
    # A correction such as "It is 45 days now" may not name its subject, so a note does.
    notes += [say("corrected", gathered.language, subject=c.subject) for c in _cited(kept) if c.subject]
    if MASK in draft.text and any(source.hit.chunk.partial for source in draft.sources):
        notes.append(say("masked", gathered.language))
    return Reply(
        Answer.Status.PARTIAL if missing else Answer.Status.ANSWERED,
        draft.text,
        sources=draft.sources,
        verification=verification,
        confidence=draft.confidence * verification.mean_confidence,
        factuality=factuality(verification, _relevances(draft), draft.confidence),
        notes=notes,
    )


def _cited(kept: CheckedDraft) -> list[Chunk]:
    numbers = {n for claim in kept.verification.claims for n in claim.cited}
    return [source.hit.chunk for n, source in enumerate(kept.draft.sources, 1) if n in numbers]


def _about_sources(kept: CheckedDraft) -> list[str]:
    cited = _cited(kept)
    notes = {
        "from_web": any(chunk.pk is None for chunk in cited),
        "low_trust": any(band(chunk.trust_score) == "low" for chunk in cited),
    }
    return [note for note, applies in notes.items() if applies]


def _fall_back(gathered: Gathered, watch: Stopwatch, reason: str) -> Reply:
    reply = _quoted(gathered, watch)
    reply.author = Author(fallback_used=True)
    sentences = [reason, "quoted_instead"] if reply.verification else [reason]
    reply.notes.append(" ".join(say(sentence, gathered.language) for sentence in sentences))
    return reply


def _flag_failures(reply: Reply, checked: CheckedDraft) -> None:
    if flags := _flags(checked.verification):
        reply.flags |= flags
        reply.first_draft = checked
        # Whoever reviews the draft must be allowed to read all that it drew on.
        listed = {source.hit.chunk.pk for source in reply.sources}
        reply.sources = reply.sources + [s for s in checked.draft.sources if s.hit.chunk.pk not in listed]


def _flags(verification: Verification) -> set[Flag]:
    failed = (claim.verdict for claim in verification.claims if not claim.is_supported)
    return {Flag.UNVERIFIED if verdict is Verdict.UNVERIFIED else Flag.FAILED_CLAIMS for verdict in failed}


def _distinct_claims(reply: Reply) -> int:
    return len({claim.text for claim in reply.verification.claims}) if reply.verification else 0


def _author(written: Written) -> Author:
    return Author(written.completion.provider, written.completion.model, written.completion.fallback_used)


def _relevances(draft: Draft) -> list[float]:
    return [source.hit.relevance for source in draft.sources]

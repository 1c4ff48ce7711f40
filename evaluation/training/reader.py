"""Training the reader on a CPU. Its base stays as it is, and a low-rank change to each layer is learned."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from evaluation.training.pace import schedule_of
from inference.backends.pytorch import changes, networks
from inference.files import folder_of
from inference.protocol import Lesson

_FROZEN_LAYERS = 3  # the lowest layers know words, not questions, and learning there costs as much
_QUESTIONS_A_STEP = 4
_RATES = {"change": 5e-4, "passage_head": 1e-4, "sentence_head": 1e-3}


def train(
    base: str,
    questions: Sequence[Sequence[Lesson]],
    output: Path,
    report: Callable[[float], None],
    start: Path | None = None,
) -> None:
    """Trains for one pass, from the weights in `start` if given. Each question is a list of its passages.

    `report` is called with each step's loss.
    """
    torch.manual_seed(0)
    folder = folder_of(base)
    network = networks.Reader(folder)
    learned, heads = changes.learn(network.model, _FROZEN_LAYERS), network.heads.requires_grad_()
    if start:
        earlier = changes.load(start)
        for name, parameter in learned.items():
            parameter.data = earlier.pop(name)
        heads.load_state_dict(earlier)
    groups = {"change": list(learned.values())} | {
        name: list(each.parameters()) for name, each in heads.items()
    }
    optimizer = torch.optim.AdamW(
        [{"params": groups[n], "lr": rate} for n, rate in _RATES.items()], fused=True
    )
    batches = [questions[n : n + _QUESTIONS_A_STEP] for n in range(0, len(questions), _QUESTIONS_A_STEP)]
    schedule = schedule_of(optimizer, len(batches))
    for batch in batches:
        total = 0.0
        for lessons in batch:
            rows = [network.run([network.layout.passage(lesson.item)])[0] for lesson in lessons]
            loss = _loss(lessons, torch.stack([row[0] for row in rows]), [row[1:] for row in rows]) / len(
                batch
            )
            loss.backward()
            total += loss.item()
        torch.nn.utils.clip_grad_norm_([each for group in groups.values() for each in group], 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        report(total)
    changes.save((learned | heads.state_dict()).items(), output, base, folder)


def _loss(lessons: Sequence[Lesson], passages: Any, sentences: list[Any]) -> Any:
    """Sums losses on each passage and sentence alone (to decline) and against the others (to choose)."""
    needed = [torch.tensor(lesson.needed, dtype=torch.float32) for lesson in lessons]
    answers = torch.stack([each.max() for each in needed])
    loss = binary_cross_entropy_with_logits(passages, answers)
    for logits, wanted in zip(sentences, needed, strict=True):
        if wanted.any():
            chosen = -(logits.log_softmax(0) * wanted).sum() / wanted.sum()
            loss = loss + (binary_cross_entropy_with_logits(logits, wanted) + 0.5 * chosen) / answers.sum()
        else:
            loss = loss + 0.3 * binary_cross_entropy_with_logits(logits, wanted) / len(lessons)
    if answers.any():
        loss = loss + 0.5 * (passages.logsumexp(0) - passages[answers > 0].logsumexp(0))
    return loss

"""Training the question encoder. Passages keep their vectors, and questions learn to point at them."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from evaluation.training.pace import schedule_of
from inference.backends import families
from inference.backends.pytorch import changes, networks
from inference.files import folder_of
from inference.protocol import SearchLessons

_QUESTIONS_A_STEP, _QUESTION_TOKENS = 24, 128
_RATE = 4e-4
# The loss scores by cosine and keywords together, so that the model learns what keywords do not find.
_COSINE_WEIGHT, _KEYWORD_WEIGHT = 45, 4


def can_learn(base: str) -> bool:
    folder = folder_of(base)
    return families.is_known(folder) and families.embeds_by_first_token(folder)


def train(base: str, sets: Sequence[SearchLessons], output: Path, report: Callable[[float], None]) -> None:
    """Trains for one pass, as a second measured no better. `report` is called with each step's loss."""
    torch.manual_seed(0)
    chance, folder = random.Random(0), folder_of(base)
    network = networks.Network(folder)
    learned = changes.learn(network.model)
    batches = []
    for lessons in sets:
        order = chance.sample(range(len(lessons.questions)), len(lessons.questions))
        batches += [
            (lessons, order[n : n + _QUESTIONS_A_STEP]) for n in range(0, len(order), _QUESTIONS_A_STEP)
        ]
    chance.shuffle(batches)
    optimizer = torch.optim.AdamW(learned.values(), _RATE)
    schedule = schedule_of(optimizer, len(batches))
    for lessons, rows in batches:
        tokens = [network.layout.windows(lessons.questions[n], _QUESTION_TOKENS)[0] for n in rows]
        loss = _loss(lessons, rows, torch.nn.functional.normalize(network.run(tokens)))
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        report(loss.item())
    changes.save(learned.items(), output, base, folder)


def _loss(lessons: SearchLessons, rows: list[int], vectors: Any) -> Any:
    """Returns the ranking loss, with passages scored as in search, plus the drift from the base vectors."""
    answers, by_sentence = torch.tensor(lessons.answers[rows]), vectors @ torch.tensor(lessons.sentences).T
    owners = torch.tensor(lessons.passage_of_sentence).expand(len(rows), -1)
    best_sentence = torch.full(answers.shape, -1.0).scatter_reduce(1, owners, by_sentence, "amax")
    cosines = (best_sentence + vectors @ torch.tensor(lessons.passages).T) / 2
    scores = _COSINE_WEIGHT * cosines + _KEYWORD_WEIGHT * torch.tensor(lessons.keyword_scores[rows])
    missed = scores.logsumexp(1) - scores.masked_fill(~answers, -torch.inf).logsumexp(1)
    return (missed + 1 - (vectors * torch.tensor(lessons.vectors[rows])).sum(1)).mean()

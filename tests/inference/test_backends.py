"""The contract of a back end. It runs on each one in the registry, and on the tests' own."""

import numpy as np
import pytest

import inference
from inference import backends, files
from tests.support.model_process import WORD_BACKEND, use_backend

QUESTION = "When does the library open?"
ANSWER, OTHER = "The library opens at 9.", "Bicycles are serviced by a mechanic."


@pytest.fixture(
    autouse=True, params=[WORD_BACKEND, *(pytest.param(n, marks=pytest.mark.slow) for n in backends.BACKENDS)]
)
def _backend(request, settings):
    if (files.split(settings.LASTRO_SIMILARITY_MODEL)[0] or "openvino") != request.param:
        use_backend(settings, request.param)


def test_vectors_have_unit_length_and_lie_nearer_for_related_texts(settings):
    texts = inference.embed([ANSWER, OTHER, "", "…"])
    (question,) = inference.embed_questions([QUESTION], settings.LASTRO_EMBEDDING_MODEL)
    assert np.linalg.norm([*texts, question], axis=1) == pytest.approx(1, abs=1e-3)
    assert question @ texts[0] > question @ texts[1]


def test_the_passage_and_the_sentence_that_answer_score_higher():
    answers, other = inference.rerank(QUESTION, [ANSWER, OTHER])
    assert answers > other
    both, one = inference.read([(QUESTION, "Notices", OTHER, ANSWER), (QUESTION, "Notices", OTHER)])
    assert both.passage > one.passage
    assert both.sentences[1] > both.sentences[0]
    assert len(one.sentences) == 1


def test_entailment_gives_probabilities_in_their_order():
    rule = "The library has 9 reading rooms."
    same, changed = inference.entail([(rule, rule), (rule, rule.replace("9", "11"))])
    assert same.entailment > 0.5 and changed.contradiction > 0.5
    assert sum(vars(changed).values()) == pytest.approx(1, abs=1e-3)


def test_a_score_depends_neither_on_its_batch_nor_on_a_limit_of_length():
    alone = inference.rerank(QUESTION, [ANSWER])
    *_, together = scores = inference.rerank(QUESTION, [OTHER * 200, OTHER, ANSWER])
    assert together == pytest.approx(alone[0], abs=0.3)  # the short number formats round by batch
    assert np.isfinite(scores).all()

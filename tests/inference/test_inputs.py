import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from inference.backends.inputs import WINDOW, Layout, padded
from inference.backends.tensors import Tensors

BY_LETTER = Layout(lambda text: list(text.encode()), start=0, separator=1, unknown=2, separators_in_a_pair=2)
LENGTHS = st.integers(0, 1500)


@given(LENGTHS)
def test_windows_hold_the_whole_text(length):
    windows = BY_LETTER.windows("a" * length, WINDOW)
    assert sum(each.ids.count(ord("a")) for each in windows) == length
    assert 2 <= max(len(each.ids) for each in windows) <= WINDOW


@given(LENGTHS, LENGTHS)
def test_a_pair_fills_the_window_and_the_shorter_text_keeps_its_half(first, second):
    ids = BY_LETTER.pair(("a" * first, "b" * second)).ids
    assert len(ids) == min(first + second + 4, WINDOW)
    assert min(ids.count(ord("a")), ids.count(ord("b"))) == min(first, second, (WINDOW - 4) // 2)


@given(LENGTHS, st.lists(LENGTHS, min_size=1, max_size=24))
def test_every_sentence_of_a_passage_is_read(question, sentences):
    passage = BY_LETTER.passage(("q" * question, "c" * question, *("s" * each for each in sentences)))
    ids, _, shares = padded([passage])
    assert len(passage.ids) <= WINDOW
    assert shares.sum(axis=2)[0] == pytest.approx(np.ones(len(sentences)), abs=1e-4)
    assert set(ids[0, shares[0].any(axis=0)]) <= {ord("s"), BY_LETTER.unknown}


@pytest.mark.parametrize("stored", [np.float32, np.float16])
def test_rows_are_read_as_the_library_wrote_them(tmp_path, stored):
    words = np.random.default_rng(0).normal(size=(9, 4)).astype(stored)
    save_file({"before": np.ones(3, np.float32), "words": words}, tmp_path / "model", {"format": "pt"})
    tensors = Tensors(tmp_path / "model")
    assert sorted(tensors.names) == ["before", "words"]
    assert np.array_equal(tensors.rows("words", [8, 0, 8]), words[[8, 0, 8]])

import tempfile
import threading
from multiprocessing.connection import Listener

import numpy as np
import pytest

import inference


@pytest.fixture
def listener(settings):
    """Stands where the model process would be."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        settings.LASTRO_MODEL_SOCKET = f"{folder}/models.sock"
        settings.LASTRO_SUPERVISED = True
        with Listener(settings.LASTRO_MODEL_SOCKET) as listening:
            yield listening


def test_a_time_limit_ends_the_wait_for_a_silent_model(listener):
    with pytest.raises(inference.InferenceTimeout), inference.time_limit(0.05):
        inference.embed(["Hello"])


def test_a_request_that_was_cut_off_is_sent_again(listener):
    def hang_up_then_answer():
        listener.accept().close()
        with listener.accept() as caller:
            caller.recv()
            caller.send(np.array([[7.0]]))

    threading.Thread(target=hang_up_then_answer, daemon=True).start()
    assert inference.rerank("question", ["passage"]) == [7.0]


def test_a_process_of_serve_never_loads_models_of_its_own(listener):
    listener.close()
    assert not inference.is_ready()
    with pytest.raises(inference.InferenceError, match="not running"):
        inference.embed(["Hello"])

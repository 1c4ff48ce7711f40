import json
import os
import subprocess
import sys

import numpy as np
import pytest
from django.conf import settings

import inference

pytestmark = pytest.mark.slow

# In a process of its own, which keeps PyTorch and a second copy of the model out of the test run.
COMPARE_WITH_PLAIN_MODEL = """
import json, os, sys
import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer
from torch.nn import Identity
from inference import files
from inference.backends.pytorch import engines
embedder, reranker, entailer = map(files.folder_of, sys.argv[1:])
filler = "The warehouse in Recife ships crates of tiles to the shops along the coast. "
pairs = [(filler * repeats + "Returns take 30 days.", "Returns take 45 days.") for repeats in (0, 15, 3)]
texts, options = [text for text, _ in pairs], {"device": "cpu", "model_kwargs": {"dtype": "float32"}}
expected = {
    engines.Embedder: SentenceTransformer(str(embedder), **options).encode(texts),
    engines.Reranker: CrossEncoder(str(reranker), **options).predict(pairs, activation_fn=Identity()),
    engines.Entailer: CrossEncoder(str(entailer), **options).predict(pairs, apply_softmax=True),
}
differences = {}
for precision in ("float32", "int8"):
    os.environ["LASTRO_PRECISION"] = precision
    for kind, folder in zip(expected, (embedder, reranker, entailer)):
        engine = kind(folder)
        assert engine.packed
        found = engine.run([(text,) for text in texts] if kind is engines.Embedder else pairs)
        differences[f"{precision} {kind.__name__}"] = float(np.abs(found.squeeze() - expected[kind]).max())
print(json.dumps(differences))
"""


def run_python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.check_output(command, cwd=settings.BASE_DIR, env=os.environ | environment, text=True)


def test_the_shortcuts_give_the_plain_models_results():
    models = settings.LASTRO_EMBEDDING_MODEL, settings.LASTRO_RERANKER_MODEL, settings.LASTRO_ENTAILMENT_MODEL
    differences = json.loads(run_python(COMPARE_WITH_PLAIN_MODEL, *models))
    assert max(differences[f"float32 {kind}"] for kind in ("Embedder", "Reranker", "Entailer")) < 1e-3
    assert 0 < differences["int8 Embedder"] < 0.01  # of a unit vector's coordinate
    assert 0 < differences["int8 Reranker"] < 0.3  # of a logit
    assert 0 < differences["int8 Entailer"] < 0.05  # of a probability


def test_the_end_of_a_long_text_counts():
    start = "The warehouse ships crates of tiles to the shops along the coast. " * 45
    cats, taxes = "Kittens purr and chase balls of wool. ", "Income tax returns are due in April. "
    ends_in_cats, ends_in_taxes, *topics = inference.embed(
        [start + cats * 30, start + taxes * 30, cats, taxes]
    )
    towards_cats, towards_taxes = np.array(topics) @ (ends_in_cats - ends_in_taxes)
    assert towards_cats > 0.02
    assert towards_taxes < -0.02


def test_a_model_that_cannot_load_is_named_in_a_plain_error(tmp_path):
    with pytest.raises(inference.InferenceError, match=f"{tmp_path} could not be loaded"):
        inference.embed(["Hello"], model=str(tmp_path))


def test_the_web_server_and_the_tasks_load_no_model_library():
    code = "import sys, config.wsgi, config.urls, assistant.tasks; print(*sys.modules)"
    loaded = set(run_python(code, DJANGO_SETTINGS_MODULE="config.settings").split())
    assert not loaded & {"torch", "transformers", "sentence_transformers", "rapidocr", "onnxruntime", "cv2"}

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
import json, sys
import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer
from torch.nn import Identity
from inference import backends, files
from inference.backends import openvino
from inference.protocol import Model
names = dict(zip(("embed", "rerank", "entail"), sys.argv[1:]))
embedder, reranker, entailer = (str(files.folder_of(name)) for name in names.values())
filler = "O armazém no Recife despacha “caixas” de azulejos — 1.250 m² por mês. "
pairs = [(filler * repeats + "Returns take 30 days.", "Returns take 45 days.") for repeats in (0, 15, 3)]
texts, options = [text for text, _ in pairs], {"device": "cpu", "model_kwargs": {"dtype": "float32"}}
expected = {
    "embed": SentenceTransformer(embedder, **options).encode(texts),
    "rerank": CrossEncoder(reranker, **options).predict(pairs, activation_fn=Identity()),
    "entail": CrossEncoder(entailer, **options).predict(pairs, apply_softmax=True),
}
report = {"precision": openvino.precision()}
for kind, name in names.items():
    engine = backends.load(Model(kind, f"openvino:{name}"))
    found = engine.run([(text,) for text in texts] if kind == "embed" else pairs)
    report[kind] = float(np.abs(found.squeeze() - expected[kind]).max())
report["telemetry"] = [name for name, module in sys.modules.items() if module and "openvino_telem" in name]
print(json.dumps(report))
"""
# Of a unit vector's coordinate, of a logit and of a probability.
EXACT = {"embed": 1e-3, "rerank": 1e-3, "entail": 1e-3}
ROUNDED = {"embed": 0.01, "rerank": 0.3, "entail": 0.05}


def run_python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.check_output(command, cwd=settings.BASE_DIR, env=os.environ | environment, text=True)


def test_the_converted_models_give_the_plain_ones_results_with_no_telemetry():
    models = settings.LASTRO_EMBEDDING_MODEL, settings.LASTRO_RERANKER_MODEL, settings.LASTRO_ENTAILMENT_MODEL
    report = json.loads(
        run_python(COMPARE_WITH_PLAIN_MODEL, *models, LASTRO_CACHE=str(settings.LASTRO_CACHE))
    )
    allowed = EXACT if report["precision"] == "float32" else ROUNDED
    assert [kind for kind, most in allowed.items() if not report[kind] < most] == []
    assert report["telemetry"] == []


def test_each_way_of_rounding_a_layer_keeps_its_results():
    code = """
import numpy as np
from inference.backends.openvino import int8
from inference.backends.openvino.library import core, ops, ov
weights, rows = np.random.default_rng(0).normal(size=(2, 256, 256)).astype(np.float32)
for change in (int8.compress, *[int8.quantize] * int8.is_fast_and_exact()):
    given = ops.parameter([-1, -1, 256], np.float32)
    graph = ov.Model([ops.matmul(given, weights, False, True)], [given])
    change(graph)
    found = core.compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})([rows[None]])[0]
    print(np.abs(found - rows @ weights.T).max() / np.abs(found).max())
"""
    errors = list(map(float, run_python(code).split()))
    assert min(errors) > 1e-4 and max(errors) < 0.02


def test_a_model_that_cannot_be_converted_runs_on_pytorch_with_a_warning(tmp_path):
    (tmp_path / "a file").touch()
    code = """
import logging, sys
from inference import backends
from inference.protocol import Model
logging.basicConfig(stream=sys.stdout)
print(backends.load(Model("embed", sys.argv[1])).run([("Hello",)]).shape)
"""
    printed = run_python(code, settings.LASTRO_EMBEDDING_MODEL, LASTRO_CACHE=str(tmp_path / "a file"))
    assert "runs on PyTorch" in printed and "LASTRO_CACHE" in printed and "(1, 384)" in printed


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
    assert not loaded & {"torch", "transformers", "openvino", "rapidocr", "onnxruntime", "cv2"}

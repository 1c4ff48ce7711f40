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
import sys
from inference import engines, files
folder = files.folder_of(sys.argv[1])
tuned = engines.Entailer(folder)
plain = engines.AutoModelForSequenceClassification.from_pretrained(folder, dtype="float32").eval()
filler = "The warehouse in Recife ships crates of tiles to the shops along the coast. "
for repeats in (0, 9, 18, 0):
    pair = (filler * repeats + "Returns take 30 days.", "Returns take 45 days.")
    expected = plain(**tuned.tokenizer(*pair, return_tensors="pt")).logits.detach()
    print(float((tuned.logits([pair]) - expected).abs().max()))
"""


def run_python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.check_output(command, cwd=settings.BASE_DIR, env=os.environ | environment, text=True)


def test_the_shortcuts_give_the_plain_models_results():
    output = run_python(
        COMPARE_WITH_PLAIN_MODEL, settings.LASTRO_ENTAILMENT_MODEL, LASTRO_PRECISION="float32"
    )
    assert [float(line) for line in output.split()] == pytest.approx([0] * 4, abs=1e-3)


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

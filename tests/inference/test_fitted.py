import json

import pytest

import inference
from assistant.answer.reader.coefficients import fitted_model
from assistant.answer.tables.confidence import fitted_weights
from config.fitted_files import load_fitted_files
from defense.learned.classifier import fitted_guards
from defense.learned.likeness import fitted_likeness
from inference import files, fitted
from trust.links.judge import fitted_stages
from verification.verifier import combiner


@pytest.fixture
def other_model(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/model.safetensors").write_bytes(b"other weights")
    return str(tmp_path / "model")


@pytest.mark.parametrize(
    ("load", "setting", "command"),
    [
        (combiner.fitted_combiner, fitted.ENTAILMENT, "fit_verifier"),
        (combiner.fitted_combiner, fitted.SIMILARITY, "fit_verifier"),
        (fitted_model, fitted.ENTAILMENT, "fit_answers"),
        (fitted_model, fitted.SIMILARITY, "fit_answers"),
        (fitted_stages, fitted.ENTAILMENT, "fit_links"),
        (fitted_weights, fitted.SIMILARITY, "fit_queries"),
        (fitted_guards, fitted.SIMILARITY, "fit_guards"),
        (fitted_likeness, fitted.SIMILARITY, "fit_guards"),
        (load_fitted_files, fitted.ENTAILMENT, "fit_verifier"),
    ],
)
def test_a_fitted_file_is_refused_under_another_model(settings, other_model, load, setting, command):
    load()
    setattr(settings, setting, other_model)
    with pytest.raises(inference.InferenceError, match=f"{setting} names another model.*lastro {command}"):
        load()


def test_the_answers_coefficients_are_refused_for_other_weights_of_the_reader(settings, tmp_path):
    (tmp_path / "reader.safetensors").write_bytes(b"trained again")
    settings.LASTRO_FITTED = str(tmp_path)
    with pytest.raises(inference.InferenceError, match="other weights.*fit_answers"):
        fitted_model()


@pytest.mark.parametrize("name", ["answers.json", "verifier.json", "guards.npz", "violations.npz"])
@pytest.mark.parametrize("content", ["", "PK\x03\x04", '{"models": ["a name"]}'])
def test_a_damaged_file_is_named(settings, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    settings.LASTRO_FITTED = str(tmp_path)
    with pytest.raises(inference.InferenceError, match=f"{name} is damaged"):
        load_fitted_files()


def test_the_operators_own_file_is_used_with_the_operators_model(settings, other_model, tmp_path):
    settings.LASTRO_ENTAILMENT_MODEL, settings.LASTRO_FITTED = other_model, str(tmp_path)
    own = {"models": fitted.models_in_use(fitted.ENTAILMENT), "threshold": 0.9}
    (tmp_path / "verifier.json").write_text(json.dumps(json.loads(combiner.SHIPPED.read_text()) | own))
    assert combiner.fitted_combiner().threshold == 0.9


@pytest.mark.slow
def test_the_default_models_are_pinned_and_are_known_in_a_folder(settings):
    for setting in (fitted.SIMILARITY, fitted.ENTAILMENT, "LASTRO_READER_MODEL"):
        name = getattr(settings, setting)
        folder = files.folder_of(name)
        assert files.PINS[name] == (folder.name, files.fingerprint_of(folder))
        setattr(settings, setting, str(folder))
    load_fitted_files()

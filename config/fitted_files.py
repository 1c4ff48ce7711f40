"""Loading every fitted file at launch, so that a mismatch with the models fails before any question."""

from assistant.answer.reader.coefficients import fitted_model
from assistant.answer.tables.confidence import fitted_weights
from assistant.answer.tables.meanings import fitted_meanings
from defense.learned.classifier import fitted_guards
from defense.learned.likeness import fitted_likeness
from trust.links.judge import fitted_stages
from verification.verifier.combiner import fitted_combiner


def load_fitted_files() -> None:
    """Raises InferenceError for a file that was fitted with another model than the one in use."""
    for load in (
        fitted_guards,
        fitted_likeness,
        fitted_combiner,
        fitted_model,
        fitted_stages,
        fitted_meanings,
        fitted_weights,
    ):
        load()

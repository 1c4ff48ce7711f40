"""Files that were fitted to a model's output. Under another model their numbers would mean nothing."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from django.conf import settings

from inference import backends, files
from inference.client import InferenceError

# The name, revision and fingerprint of each model that a file was fitted with, by the setting that names it.
Models = Mapping[str, Mapping[str, str]]

SIMILARITY, ENTAILMENT = "LASTRO_SIMILARITY_MODEL", "LASTRO_ENTAILMENT_MODEL"


class FittedForAnotherModel(InferenceError):
    pass


def path_of(shipped: Path) -> Path:
    """The operator's file of the same name in LASTRO_FITTED, if there is one, or else the shipped file."""
    own = Path(settings.LASTRO_FITTED, shipped.name)
    return own if settings.LASTRO_FITTED and own.is_file() else shipped


def models_in_use(*setting_names: str) -> Models:
    """Identifies the models that these settings name. A fitted file stores this for `require_models`."""
    return {setting: _identity(getattr(settings, setting)) for setting in setting_names}


def require_models(path: Path, fitted_with: Models, command: str) -> None:
    for setting, model in fitted_with.items():
        if _identity(getattr(settings, setting))["fingerprint"] != model["fingerprint"]:
            raise FittedForAnotherModel(
                f"{path.name} was fitted with {model['name']}, and {setting} names another model: "
                f"{getattr(settings, setting)}. Set it back, or run `lastro {command}` and put the new "
                f"{path.name} in the folder that LASTRO_FITTED names."
            )


@cache
def _identity(setting_value: str) -> Mapping[str, str]:
    _, name = backends.split(setting_value)
    if pin := files.PINS.get(name):
        return {"name": name, **pin._asdict()}
    try:
        folder = files.folder_of(name)
        return {"name": name, "revision": folder.name, "fingerprint": files.fingerprint_of(folder)}
    except Exception as error:  # The hub's client raises many kinds.
        raise InferenceError(f"The files of the model {name} could not be read: {error}") from error

"""Files that were fitted to a model's output. Under another model their numbers would mean nothing."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import TypeVar, cast
from zipfile import BadZipFile

from django.conf import settings

from inference import files
from inference.client import InferenceError

# The name, revision and fingerprint of each model that a file was fitted with, by the setting that names it.
Models = Mapping[str, Mapping[str, str]]
Content = TypeVar("Content")

SIMILARITY, ENTAILMENT = "LASTRO_SIMILARITY_MODEL", "LASTRO_ENTAILMENT_MODEL"


class UnusableFile(InferenceError):
    def __init__(self, path: Path, cause: str, command: str) -> None:
        super().__init__(
            f"{path.name} {cause}. Undo that change, or run `lastro {command}` "
            f"and put the new {path.name} in the folder that LASTRO_FITTED names."
        )


def path_of(shipped: Path) -> Path:
    """The operator's file of the same name in LASTRO_FITTED, if there is one, or else the shipped file."""
    own = Path(settings.LASTRO_FITTED, shipped.name)
    return own if settings.LASTRO_FITTED and own.is_file() else shipped


def models_in_use(*setting_names: str) -> Models:
    """Identifies the models that these settings name. A fitted file stores this for `load`."""
    return {setting: _identity(getattr(settings, setting)) for setting in setting_names}


def load(shipped: Path, parse: Callable[[Path], tuple[Models, Content]], command: str) -> Content:
    """Reads a fitted file once, and refuses it under other models than those that `parse` finds in it."""
    path = path_of(shipped)
    try:
        fitted_with, content = _parsed(path, parse)
        others = [setting for setting, model in fitted_with.items() if not _is_in_use(setting, model)]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, EOFError, BadZipFile) as error:
        raise UnusableFile(path, f"is damaged or from another release ({error!r})", command) from error
    if others:
        setting, was = others[0], fitted_with[others[0]]["name"]
        cause = f"was fitted with {was}, and {setting} names another model: {getattr(settings, setting)}"
        raise UnusableFile(path, cause, command)
    return cast(Content, content)


@cache
def _parsed(path: Path, parse: Callable[[Path], tuple[Models, object]]) -> tuple[Models, object]:
    return parse(path)


def _is_in_use(setting: str, model: Mapping[str, str]) -> bool:
    return _identity(getattr(settings, setting))["fingerprint"] == model["fingerprint"]


@cache
def _identity(setting_value: str) -> Mapping[str, str]:
    _, name = files.split(setting_value)
    if pin := files.PINS.get(name):
        return {"name": name, **pin._asdict()}
    try:
        folder = files.folder_of(name)
        return {"name": name, "revision": folder.name, "fingerprint": files.fingerprint_of(folder)}
    except Exception as error:  # The hub's client raises many kinds.
        raise InferenceError(f"The files of the model {name} could not be read: {error}") from error

"""The default back end: a model is converted once, kept in the cache, and run with fused kernels."""

import hashlib
import os
import shutil
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from inference import files
from inference.backends import Unsuitable, families, trained
from inference.backends.engines import engine_of
from inference.backends.openvino import int8
from inference.backends.openvino.graph import Graph
from inference.protocol import Engine, Kind, Model

_FORMAT = 1  # raise it when a conversion changes


def load(model: Model) -> Engine:
    folder = files.folder_of(model.name)
    weights = trained.applying_to(model, folder)
    kind: Kind = "embed" if model.kind == "embed_question" else model.kind
    is_poolable = kind != "embed" or families.embeds_by_first_token(folder)
    if kind == "classify" or not (families.is_known(folder) and is_poolable):
        raise Unsuitable("it is not built like the default models")
    if kind == "entail":
        families.entailment_columns(folder)  # fails before the conversion does its work
    return _engine(kind, folder, weights, model.version if weights else "")


def precision() -> str:
    return os.environ.get("LASTRO_PRECISION") or ("int8" if int8.is_fast_and_exact() else "int8-weights")


@cache
def _engine(kind: Kind, folder: Path, weights: Path | None, _version: str) -> Engine:
    try:
        converted = _converted(kind, folder, weights)
    except OSError as error:
        raise Unsuitable(
            f"it can't be converted into the folder that LASTRO_CACHE names ({error})"
        ) from error
    try:
        return engine_of(kind, Graph(converted, folder, precision()), folder)
    except (OSError, RuntimeError, ValueError) as error:
        shutil.rmtree(converted, ignore_errors=True)
        raise Unsuitable("its converted copy was damaged, and is made again at the next start") from error


def _converted(kind: Kind, folder: Path, weights: Path | None) -> Path:
    made_from = f"{_FORMAT} {version('openvino')} {files.fingerprint_of(folder)}".encode()
    for file in filter(None, [folder / "config.json", weights]):
        made_from += hashlib.sha256(file.read_bytes()).digest()
    name = f"{kind}-{precision()}-{hashlib.sha256(made_from).hexdigest()[:16]}"
    converted = Path(os.environ["LASTRO_CACHE"], "models", name)
    if not converted.exists():
        converted.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(converted.with_suffix(".lock")):
            if not converted.exists():
                _convert(kind, folder, weights, converted)
    return converted


def _convert(kind: Kind, folder: Path, weights: Path | None, converted: Path) -> None:
    """The folder gets its name last, so that an interrupted conversion is never taken for a whole one."""
    print("Converting the model for this CPU. This happens once.", file=sys.stderr, flush=True)
    draft = converted.with_suffix(".unfinished")
    draft.mkdir(exist_ok=True)
    arguments = [kind, precision(), *map(str, filter(None, [folder.resolve(), draft, weights]))]
    command = [sys.executable, "-P", "-m", f"{__name__}.conversion", *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        shutil.rmtree(draft)
        raise Unsuitable(done.stderr.strip().rpartition("\n")[2] or "its conversion was interrupted")
    draft.rename(converted)

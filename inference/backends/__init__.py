"""What runs a model. A back end is a module whose `load` takes a `Model` and returns an `Engine`.

A model's name may start with its back end, as in `my_package.my_backend:acme/embedder`. The prefix is a key
of `BACKENDS` or the path of a module. `tests/inference/test_backends.py` holds the contract.
"""

import logging
from dataclasses import replace
from importlib import import_module

from inference import files
from inference.protocol import Engine, Model

logger = logging.getLogger(__name__)

# These are named and not imported, so that only the model process loads their libraries.
BACKENDS = {"openvino": "inference.backends.openvino", "pytorch": "inference.backends.pytorch.engines"}


class Unsuitable(ValueError):
    """A back end can't run this model, and another may."""


def load(model: Model) -> Engine:
    backend, name = files.split(model.name)
    model = replace(model, name=name)
    if backend:
        return _load_with(backend, model)
    try:
        return _load_with("openvino", model)
    except Unsuitable as cause:
        logger.warning("%s runs on PyTorch, which is slower: %s", name, cause)
        return _load_with("pytorch", model)


def _load_with(backend: str, model: Model) -> Engine:
    engine: Engine = import_module(BACKENDS.get(backend, backend)).load(model)
    return engine

"""What runs a model. A back end is a module whose `load` takes a `Model` and returns an `Engine`.

A model's name may start with its back end, as in `my_package.my_backend:acme/embedder`. The prefix is a key
of `BACKENDS` or the path of a module. `tests/inference/test_backends.py` holds the contract.
"""

import re
from dataclasses import replace
from importlib import import_module

from inference.protocol import Engine, Model

# These are named and not imported, so that only the model process loads their libraries.
BACKENDS = {"pytorch": "inference.backends.pytorch"}
_DEFAULT = "pytorch"


def split(name: str) -> tuple[str, str]:
    """The back end that a name asks for, and the model's own name."""
    prefixed = re.fullmatch(r"([A-Za-z_][\w.]*):(.+)", name)
    return (prefixed[1], prefixed[2]) if prefixed else (_DEFAULT, name)


def load(model: Model) -> Engine:
    backend, name = split(model.name)
    engine: Engine = import_module(BACKENDS.get(backend, backend)).load(replace(model, name=name))
    return engine

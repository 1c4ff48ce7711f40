import os

from inference import client

WORD_BACKEND = "tests.support.word_backend"


def model_socket():
    """Where the tests' own model process listens, so that other processes need not load another copy."""
    if shared := os.environ.get("LASTRO_MODEL_SOCKET"):
        return shared
    client.loaded_models()  # starts it
    return client._private_server._socket


def models_on(backend, settings):
    names = [f"LASTRO_{job}_MODEL" for job in ("EMBEDDING", "SIMILARITY", "RERANKER", "READER", "ENTAILMENT")]
    return {name: f"{backend}:{getattr(settings, name)}" for name in names}


def use_backend(settings, backend):
    for name, model in models_on(backend, settings).items():
        setattr(settings, name, model)

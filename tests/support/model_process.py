import os

from inference import client

WORD_BACKEND = "tests.support.word_backend"


def model_socket():
    """Where the tests' own model process listens, so that other processes need not load another copy."""
    if shared := os.environ.get("LASTRO_MODEL_SOCKET"):
        return shared
    client.loaded_models()  # starts it
    return client._private_server._socket


def use_backend(settings, backend):
    for job in ("EMBEDDING", "SIMILARITY", "RERANKER", "READER", "ENTAILMENT"):
        setattr(settings, f"LASTRO_{job}_MODEL", f"{backend}:{getattr(settings, f'LASTRO_{job}_MODEL')}")

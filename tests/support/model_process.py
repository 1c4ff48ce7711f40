from django.conf import settings

from inference import client


def model_socket():
    """Where the tests' own model process listens, so that other processes need not load another copy."""
    client.loaded_models()  # starts it
    return client._private_server._socket or settings.LASTRO_MODEL_SOCKET

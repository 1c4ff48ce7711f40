"""The one process that holds the models: `python -m inference.server SOCKET [--until-input-ends]`."""

import argparse
import os
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, Listener
from pathlib import Path

import huggingface_hub.constants
import numpy as np

from inference import backends
from inference.protocol import Failure, ListLoaded
from inference.scheduler import Scheduler


def _converse(scheduler: Scheduler, caller: Connection) -> None:
    with caller, suppress(EOFError, OSError):
        request = caller.recv()
        if isinstance(request, ListLoaded):
            caller.send(set(scheduler.engines))
            return
        try:
            reply: np.ndarray | Failure = scheduler.run(request, abandoned=caller.poll)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            reply = Failure(f"The model {request.model.name} could not be loaded or run: {cause}")
        caller.send(reply)


def _exit_when_input_ends() -> None:
    os.read(0, 1)
    os._exit(0)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("socket", type=Path)
    parser.add_argument("--until-input-ends", action="store_true", help="end with the parent process")
    options = parser.parse_args()
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True

    scheduler = Scheduler(backends.load)
    if options.until_input_ends:
        threading.Thread(target=_exit_when_input_ends, daemon=True).start()
    draft = options.socket.with_suffix(".new")  # renamed later: callers take a missing file for a shutdown
    draft.unlink(missing_ok=True)
    umask = os.umask(0o077)  # requests are pickles, so only this user may connect
    listener = Listener(str(draft), backlog=128)
    os.umask(umask)
    draft.replace(options.socket)
    while True:
        threading.Thread(target=_converse, args=[scheduler, listener.accept()], daemon=True).start()


if __name__ == "__main__":
    main()

"""Brings .venv up to date with the pins, then becomes its Python: `install.py [--test-tools] ARGUMENTS`."""

import fcntl
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
PIP_INSTALL = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--no-input"]
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def succeeds(command: list[str], *, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else sys.stderr
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
    return subprocess.call(command, cwd="/", env=environment, **streams) == 0


def is_installed(pins: Path) -> bool:
    copy = VENV / pins.name
    return PYTHON.exists() and copy.exists() and copy.read_bytes() == pins.read_bytes()


def make_environment() -> None:
    if PYTHON.exists() and succeeds([str(PYTHON), "-m", "pip", "--version"], quiet=True):
        return
    print(f"Creating {VENV}", file=sys.stderr)
    if not succeeds([os.path.realpath(sys.executable), "-m", "venv", "--clear", str(VENV)]):
        sys.exit(f"Could not create {VENV}. On Debian and Ubuntu, install the package python3-venv.")


def install_torch_for_cpu() -> None:
    """On Linux, the default build of PyTorch brings gigabytes of CUDA."""
    [pin] = re.findall(r"^torch==\S+", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    alone = [*PIP_INSTALL, "--no-deps"]
    if not (
        succeeds([*alone, "--isolated", "--no-index", pin], quiet=True)  # any build that is already there
        or succeeds([*alone, f"{pin}+cpu"], quiet=True)
        or succeeds([*alone, "--index-url", TORCH_CPU_INDEX, f"{pin}+cpu"])
    ):
        sys.exit(
            "Could not download PyTorch's CPU build. Check the network and run the command again.\n"
            f"To take the much larger default build instead, first run: {PYTHON} -m pip install {pin}"
        )


def install(pins: Path) -> None:
    make_environment()
    print(f"Installing the packages of {pins.name}. The first time takes a few minutes.", file=sys.stderr)
    wanted = pins.read_bytes()
    (VENV / pins.name).unlink(missing_ok=True)
    if sys.platform == "linux":
        install_torch_for_cpu()
    if not succeeds([*PIP_INSTALL, "--quiet", "--requirement", str(pins)]):
        sys.exit("The packages could not be installed. Check the network and run the command again.")
    (VENV / pins.name).write_bytes(wanted)


def main(arguments: list[str]) -> None:
    needed = [ROOT / "requirements.txt"]
    if arguments[:1] == ["--test-tools"]:
        needed.append(ROOT / "requirements-test.txt")
        arguments = arguments[1:]
    if not all(map(is_installed, needed)):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that pip is stopped too
        fcntl.flock(os.open(ROOT, os.O_RDONLY), fcntl.LOCK_EX)  # exec frees it
        for pins in needed:
            if not is_installed(pins):
                install(pins)
    os.execv(PYTHON, [str(PYTHON), *arguments])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Interrupted. The next run carries on from here.")
    except OSError as error:
        sys.exit(f"Could not set up {VENV}: {error}")

"""Rewrites the pins from what .venv holds: `.venv/bin/python bin/pin.py`, after changing pyproject.toml."""

import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).resolve().parent.parent
HEADER = "# Written by bin/pin.py from pyproject.toml.\n"


def pins_for(requirements: Iterable[str]) -> set[str]:
    """The installed version of each requirement and of all that it needs."""
    seen: set[tuple[str, str]] = set()
    pending = [Requirement(line) for line in requirements]
    while pending:
        requirement = pending.pop()
        name = canonicalize_name(requirement.name)
        for extra in {"", *requirement.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, metadata.requires(name) or [])
                pending += [
                    need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})
                ]
    return {f"{name}=={Version(metadata.version(name)).public}\n" for name, _ in seen}


if __name__ == "__main__":
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    product = pins_for(project["dependencies"] + project["optional-dependencies"]["ocr"])
    tools = pins_for(project["optional-dependencies"]["test"]) - product
    (ROOT / "requirements.txt").write_text(HEADER + "".join(sorted(product)))
    (ROOT / "requirements-test.txt").write_text(HEADER + "-c requirements.txt\n" + "".join(sorted(tools)))

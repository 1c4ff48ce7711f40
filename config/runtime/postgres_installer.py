"""Installs conda-forge's PostgreSQL and pgvector: `python -m config.runtime.postgres_installer FOLDER`."""

import asyncio
import sys
import tempfile
from pathlib import Path

import rattler

_PACKAGES = ["postgresql 18.*", "pgvector >=0.8,<1"]


async def install(folder: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="download-", dir=folder.parent) as downloads:
        packages = await rattler.solve(
            ["conda-forge"],
            _PACKAGES,
            gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            packages, folder, cache_dir=Path(downloads, "packages"), show_progress=sys.stderr.isatty()
        )


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1])))
    except Exception as error:
        sys.exit(str(error).strip())

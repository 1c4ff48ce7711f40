import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from config.runtime import database
from config.runtime.processes import report
from evaluation.benchmark.corpus import generated
from evaluation.benchmark.report import format_report, ratios
from evaluation.benchmark.steps import Installation, measure
from evaluation.sets import BadSet, read_corpus_set

_LASTRO = [sys.executable, "-P", "-c", "from config.cli import main; main()"]
# Only these of the operator's settings reach the throwaway installation, so it touches nothing of theirs.
_OWN_SETTINGS = ("LASTRO_", "DATABASE_URL", "CELERY_", "NEO4J_", "OPENAI_")
_PASSED_ON = (
    "LASTRO_EMBEDDING_MODEL",
    "LASTRO_SIMILARITY_MODEL",
    "LASTRO_RERANKER_MODEL",
    "LASTRO_READER_MODEL",
    "LASTRO_ENTAILMENT_MODEL",
    "LASTRO_FITTED",
    "LASTRO_GUARD_MODEL",
    "LASTRO_PRECISION",
    "LASTRO_CACHE",
)
_SERVED = "LASTRO_BENCHMARKED"  # the port and process of the throwaway `serve`


class Command(BaseCommand):
    help = "Measure speed and memory beside a plain baseline, on a throwaway installation."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "folder", nargs="?", type=Path, metavar="DIR", help="a corpus set (default: generated agreements)"
        )
        parser.add_argument("--runs", type=int, default=30, help="of each step (default: 30)")
        parser.add_argument(
            "--chunks", type=int, nargs="+", default=[], metavar="N", help="also search sites of these sizes"
        )
        parser.add_argument(
            "--rows", type=int, default=50_000, help="of the large sheet; 0 for none (default: 50000)"
        )
        parser.add_argument("--json", action="store_true", help="print the report as JSON")

    def handle(self, *args: Any, folder: Path | None, runs: int, chunks: list[int], **options: Any) -> None:
        if runs < 1:
            raise CommandError("--runs must be at least 1.")
        if not 0 <= options["rows"] <= settings.LASTRO_MAX_ROWS - 1:
            raise CommandError(f"--rows must be from 0 to {settings.LASTRO_MAX_ROWS - 1}.")
        try:
            corpus = read_corpus_set(folder) if folder else generated(max(2 * runs, 20))
            if _SERVED not in os.environ:
                given = [
                    *([str(folder)] if folder else []),
                    f"--runs={runs}",
                    f"--rows={options['rows']}",
                    *["--json"] * options["json"],
                ]
                return _run_in_throwaway([*given, *(["--chunks", *map(str, chunks)] if chunks else [])])
            port, server = map(int, os.environ[_SERVED].split())
            with database.available():
                installation = Installation(f"http://127.0.0.1:{port}", [server])
                measured = measure(installation, corpus, runs, chunks, options["rows"], report)
        except BadSet as error:
            raise CommandError(error) from error
        as_json = json.dumps(asdict(measured) | {"ratios": ratios(measured)}, indent=2)
        self.stdout.write(as_json if options["json"] else format_report(measured))
        return None


def _run_in_throwaway(arguments: list[str]) -> None:
    """Starts `serve` on an empty home, and this command again inside it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="lastro-benchmark-") as home:
        environment = {
            name: value
            for name, value in os.environ.items()
            if name in _PASSED_ON or not name.startswith(_OWN_SETTINGS)
        } | {"LASTRO_HOME": home, "LASTRO_LOG_LEVEL": "ERROR", "PYTHONPATH": str(settings.BASE_DIR)}
        serve = [*_LASTRO, "serve", f"--port={port}"]
        with subprocess.Popen(serve, env=environment, stdout=subprocess.PIPE) as server:
            try:
                if not (server.stdout and server.stdout.readline()):
                    raise CommandError("The throwaway installation did not start.")
                environment[_SERVED] = f"{port} {server.pid}"
                if subprocess.run([*_LASTRO, "benchmark", *arguments], env=environment).returncode:
                    raise CommandError("The benchmark did not finish.")
            finally:
                server.terminate()

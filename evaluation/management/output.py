"""Where a fitting command writes."""

from argparse import ArgumentTypeError
from pathlib import Path

from django.core.management.base import CommandParser


def add_output_option(parser: CommandParser, shipped: Path, required: bool = True) -> None:
    help_text = f"Lastro uses it once it is {shipped.name} in the folder that LASTRO_FITTED names"
    parser.add_argument("--output", type=_writable, required=required, metavar="FILE", help=help_text)


def _writable(name: str) -> Path:
    """Parses the output path, checking its folder up front since fitting may take hours."""
    path = Path(name)
    if path.is_dir() or not path.parent.is_dir():
        raise ArgumentTypeError(f"{name} must name a file in a folder that exists.")
    return path

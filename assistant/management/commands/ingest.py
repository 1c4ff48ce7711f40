from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from assistant.api.documents import Description, DocumentSerializer
from assistant.ingestion import process_now, submit
from assistant.management.site_command import SiteCommand, validated
from retrieval.documents import Declared
from retrieval.models import Status
from retrieval.readers import READERS
from tenancy.viewer import Viewer

_DESCRIPTION = ("source_type", "channel", "author", "published_at", "topic")


class Command(SiteCommand):
    help = "Adds files, and the files in folders, to a site. Run again, it reads only what has changed."
    group_help = "only this group may read them; may be repeated"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        for name in _DESCRIPTION:
            parser.add_argument(
                f"--{name.replace('_', '-')}", help=f"`{name}`, as in the API, for every file"
            )
        super().add_arguments(parser)

    def run(self, viewer: Viewer, options: dict[str, Any]) -> None:
        given = validated(
            Description, groups=options["group"], **{name: options[name] for name in _DESCRIPTION}
        )
        documents, outcomes = [], Counter[str]()
        for path in tqdm(list(_files(options["paths"])), unit="file", disable=None):
            try:
                with path.open("rb") as file:
                    declared = Declared(external_id=str(path.resolve())[-500:], **given)
                    document = submit(viewer, File(file), declared, queue=False)
            except (OSError, ValidationError) as error:
                outcomes["failed"] += 1
                self.stderr.write(f"{path}: {getattr(error, 'strerror', None) or error}")
                continue
            unchanged = document.status == Status.READY
            process_now(document)
            documents.append(document)
            outcomes["unchanged" if unchanged else document.status] += 1
            if document.error:
                self.stderr.write(f"{path}: {document.error}")
        if options["json"]:
            self.print_json(
                {"count": len(documents), "results": DocumentSerializer(documents, many=True).data}
            )
        else:
            self.stdout.write(
                ", ".join(f"{outcomes[name]} {name}" for name in ("ready", "unchanged", "failed"))
            )
        if outcomes["failed"]:
            raise CommandError("Some files could not be read.")


def _files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise CommandError(f"{path} does not exist.")
        if not path.is_dir():
            yield path
            continue
        for inside in sorted(path.rglob("*")):
            hidden = any(part.startswith((".", "~$")) for part in inside.relative_to(path).parts)
            if inside.is_file() and not hidden and inside.suffix and inside.suffix.lower() in READERS:
                yield inside

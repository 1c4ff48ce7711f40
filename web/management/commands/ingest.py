from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.management.base import CommandError, CommandParser

from assistant.connectors.folder.files import files_in, is_readable_kind, storable
from assistant.documents.links import link_now
from assistant.ingest import submit
from assistant.management.base import SiteCommand
from retrieval.documents import Declared
from tenancy.viewer import Viewer
from trust.links.upkeep import waiting
from web.api.documents import Description, DocumentSerializer
from web.management.progress import Progress
from web.management.terminal import validated

_DESCRIPTION = ("source_type", "channel", "author", "published_at", "topic")
_LINKING_SECONDS = 20


class Command(SiteCommand):
    help = "Add files, and the files in folders, to a site. Run again, it reads only what has changed."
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
        found = list(dict.fromkeys(_files(options["paths"])))
        wanted = [path for path in found if is_readable_kind(path) or path in options["paths"]]
        progress = Progress(len(wanted), self.stderr)
        progress.outcomes["skipped"] = len(found) - len(wanted)
        try:
            for path in wanted:
                _ingest(viewer, path, given, progress)
        except KeyboardInterrupt:
            raise CommandError(f"Stopped after {progress.finish()}. Run it again to go on.") from None
        summary = progress.finish()
        if options["json"]:
            results = DocumentSerializer(progress.documents, many=True).data
            self.print_json({"count": len(results), "results": results})
        else:
            self.stdout.write(summary)
        self._link(viewer.site_id)
        if progress.outcomes["failed"]:
            raise CommandError("Some files could not be read.")

    def _link(self, site_id: int) -> None:
        """Links chunks briefly, so that `ask` shows a few files' conflicts with no server running."""
        with suppress(KeyboardInterrupt):
            link_now(site_id, _LINKING_SECONDS)
        if left := waiting(site_id).count():
            self.stderr.write(
                f"Chunks searchable but not yet linked: {left}. `serve` or `link` does the rest."
            )


def _ingest(viewer: Viewer, path: Path, given: dict[str, Any], progress: Progress) -> None:
    declared = Declared(external_id=storable(path.resolve())[-500:], **given)
    try:
        with path.open("rb") as file:
            document = submit(viewer, File(file, storable(path.name)), declared, queue=False)
    except OSError as error:
        progress.fail(storable(path), str(error.strerror))
    except ValidationError as error:
        progress.fail(storable(path), " ".join(error.messages))
    else:
        progress.process(document, storable(path))


def _files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise CommandError(f"{storable(path)} does not exist.")
        try:
            yield from files_in(path) if path.is_dir() else [path]
        except OSError as error:
            raise CommandError(f"{storable(error.filename)}: {error.strerror}.") from error

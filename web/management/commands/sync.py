import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from django.core.management.base import CommandError, CommandParser
from django.db.models import QuerySet

from assistant.connectors.missing import KEPT_FOR, missing_from
from assistant.connectors.rounds import follow
from assistant.connectors.sources import remove_source, save_source
from assistant.management.base import SiteCommand
from assistant.models import SyncSource
from retrieval.models import Document
from tenancy.viewer import Viewer
from web.api.documents import Description
from web.management.progress import Progress
from web.management.terminal import validated

_DESCRIPTION = ("source_type", "channel", "topic")
_IMAP = ("host", "starttls", "ca_file", "user", "password_file", "mailbox")


class _Address(NamedTuple):
    from_options: Callable[[dict[str, Any]], dict[str, Any]]
    shown: str  # a format string of the address's fields


def _imap_address(options: dict[str, Any]) -> dict[str, Any]:
    port = options["port"] or (143 if options["starttls"] else 993)
    return {name: options[name] for name in _IMAP} | {"port": port}


_ADDRESSES: dict[str, _Address] = {
    SyncSource.Kind.FOLDER: _Address(lambda options: {"path": options["path"]}, "{path}"),
    SyncSource.Kind.IMAP: _Address(_imap_address, "{user} at {host}:{port}, {mailbox}"),
}


class Command(SiteCommand):
    help = "Keep a site in step with a folder of this server or an IMAP mailbox, while `serve` runs."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        folder = actions.add_parser("folder", help="follow a folder and its subfolders")
        _add_source_arguments(folder)
        folder.add_argument("path", type=_existing(Path.is_dir, "folder"))
        imap = actions.add_parser("imap", help="follow one folder of a mail account")
        _add_source_arguments(imap)
        _add_imap_arguments(imap)
        run = actions.add_parser("run", help="sync now, and wait until the documents are read")
        run.add_argument("name", nargs="?", help="all of the site's sources by default")
        run.add_argument(
            "--confirm-deletions", action="store_true", help="delete what is missing now, not after 30 days"
        )
        remove = actions.add_parser("remove", help="stop following a source")
        remove.add_argument("name")
        remove.add_argument("--delete-documents", action="store_true", help="they stay by default")
        actions.add_parser("list", help="show each source and how its last round went")
        for action in actions.choices.values():
            action.add_argument("--site", required=True, metavar="ORG/SITE")
        parser.set_defaults(group=None)

    def run(self, viewer: Viewer, options: dict[str, Any]) -> None:
        if options["action"] in SyncSource.Kind.values:
            self._save(viewer, options)
            return
        sources = _named(viewer, options.get("name"))
        if options["action"] == "remove":
            remove_source(viewer, sources.get(), options["delete_documents"])
            self.stdout.write(f"{options['name']} is no longer synced.")
        elif options["action"] == "list":
            self.stdout.write("\n".join(map(_described, sources)))
        elif not all([self._sync(source, options["confirm_deletions"]) for source in sources]):  # noqa: C419
            raise CommandError("Not everything was synced.")

    def _save(self, viewer: Viewer, options: dict[str, Any]) -> None:
        described = {name: options[name] for name in _DESCRIPTION}
        declared = validated(Description, groups=[] if options["everyone"] else options["group"], **described)
        source = save_source(
            viewer,
            options["name"],
            declared,
            kind=options["action"],
            address=_ADDRESSES[options["action"]].from_options(options),
            minutes=options["every"],
            rejects_forged_senders=options["rejects_forged_senders"],
        )
        self.stdout.write(f"{_described(source)}\nTo sync now: sync run {source.name} --site {source.site}")

    def _sync(self, source: SyncSource, confirm_deletions: bool) -> bool:
        done = follow(source, confirm_deletions)
        for problem in done.problems:
            self.stderr.write(f"{source.name}: {problem}")
        synced = Document.objects.of_tenant(source.site_id).filter(pk__in=source.items.values("document"))
        documents = list(synced.filter(missing_since=None).order_by("external_id"))
        progress = Progress(len(documents), self.stderr)
        for document in documents:
            progress.process(document, document.external_id)
        self.stdout.write(f"{source.name}: {progress.finish()}, {done.deleted} deleted{_missing(source)}")
        return not (done.problems or progress.outcomes["failed"])


def _add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", type=_name, help="yours to choose; use it again to change the source")
    parser.add_argument("--every", type=_up_to(525_600), default=15, metavar="MINUTES", help="default 15")
    readers = parser.add_mutually_exclusive_group()
    readers.add_argument("--group", action="append", help="only this group may read them; may be repeated")
    readers.add_argument("--everyone", action="store_true", help="a new source needs this or --group")
    parser.add_argument(
        "--rejects-forged-senders",
        action="store_true",
        help="its mail server does, so believe a From line that has no authentication result",
    )
    for name in _DESCRIPTION:
        parser.add_argument(f"--{name.replace('_', '-')}", help=f"`{name}`, as in the API, for every file")


def _add_imap_arguments(parser: ArgumentParser) -> None:
    file = _existing(Path.is_file, "file")
    parser.add_argument("--host", required=True)
    parser.add_argument("--port", type=_up_to(65_535), help="default 993, or 143 with --starttls")
    parser.add_argument("--starttls", action="store_true", help="connect in clear, then switch to TLS")
    parser.add_argument("--ca-file", type=file, help="trust this certificate in place of the system's")
    parser.add_argument("--user", required=True)
    parser.add_argument("--password-file", type=file, required=True, help="read at each sync, never stored")
    parser.add_argument("--mailbox", default="INBOX", help="default INBOX")


def _named(viewer: Viewer, name: str | None) -> QuerySet[SyncSource]:
    sources = SyncSource.objects.for_viewer(viewer)
    if not sources.exists():
        raise CommandError("This site has no source yet. `sync folder` or `sync imap` adds one.")
    if name is not None and not sources.filter(name=name).exists():
        raise CommandError(f"There is no source {name!r}. Sources: {', '.join(map(str, sources))}.")
    return sources if name is None else sources.filter(name=name)


def _described(source: SyncSource) -> str:
    where = _ADDRESSES[source.kind].shown.format(**source.address)
    readers = ", ".join(source.declared.get("groups", [])) or "the whole site"
    reached = (
        f"last reached {source.reached_at:%Y-%m-%d %H:%M} UTC" if source.reached_at else "not reached yet"
    )
    line = (
        f"{source.name}: {where}; every {source.minutes} min; read by {readers}; {reached}{_missing(source)}"
    )
    return "\n  ".join([line, *source.problems.splitlines()])


def _missing(source: SyncSource) -> str:
    count = missing_from(source).count()
    return f", {count} missing (hidden, and deleted after {KEPT_FOR.days} days)" if count else ""


def _name(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9_-]{1,50}", text):
        raise ArgumentTypeError("use up to 50 lower-case letters, digits, - and _")
    return text


def _up_to(most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= most:
            raise ArgumentTypeError(f"give a whole number from 1 to {most}")
        return int(text)

    return number


def _existing(is_right: Callable[[Path], bool], kind: str) -> Callable[[str], str]:
    def path(text: str) -> str:
        if not text or not is_right(Path(text)):
            raise ArgumentTypeError(f"{text!r} is not a {kind}")
        return str(Path(text).absolute())

    return path

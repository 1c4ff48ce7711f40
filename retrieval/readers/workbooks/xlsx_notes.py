"""What lies over the cells of an Excel sheet: notes, threaded comments, text boxes and shapes."""

import posixpath
from collections.abc import Iterator
from zipfile import ZipFile

from lxml.etree import _Element
from openpyxl.utils import coordinate_to_tuple

from retrieval.readers.package import parse
from retrieval.readers.workbooks.cells import Note, Run, note_text

_ON = ("1", "true")


def people(package: ZipFile) -> dict[str, str]:
    """The names of those who wrote threaded comments, by id."""
    return {
        person.get("id", ""): person.get("displayName", "")
        for part in _related(package, "xl/workbook.xml", "person")
        for person in part
    }


def notes(package: ZipFile, sheet_path: str, names: dict[str, str]) -> list[Note]:
    threads = [
        Note(*_place(comment), note_text([(comment.findtext("{*}text", ""), False)], ""), author)
        for part in _related(package, sheet_path, "threadedComment")
        for comment in part.iterfind("{*}threadedComment[@ref]")
        for author in [names.get(comment.get("personId", ""), "")]
    ]
    threaded = {(note.row, note.column) for note in threads}  # each has a copy among the notes
    plain = []
    for part in _related(package, sheet_path, "comments"):
        authors = {str(n): author.text or "" for n, author in enumerate(part.iterfind("{*}authors/*"))}
        for comment in part.iterfind("{*}commentList/{*}comment"):
            if _place(comment) not in threaded:
                text = note_text(_note_runs(comment), authors.get(comment.get("authorId", ""), ""))
                plain.append(Note(*_place(comment), text))
    return sorted([*plain, *threads], key=lambda note: (note.row, note.column))


def boxes(package: ZipFile, sheet_path: str) -> list[list[Run]]:
    """The texts of the sheet's shapes, from the top down."""
    anchors = [anchor for part in _related(package, sheet_path, "drawing") for anchor in part]
    anchors.sort(key=lambda it: [int(it.findtext(f".//{{*}}from/{{*}}{at}") or 0) for at in ("row", "col")])
    return [list(_shape_runs(shape)) for anchor in anchors for shape in _shapes(anchor)]


def _related(package: ZipFile, path: str, kind: str) -> Iterator[_Element]:
    folder, name = posixpath.split(path)
    relations = f"{folder}/_rels/{name}.rels"
    if relations not in package.NameToInfo:
        return
    targets = [
        posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
        for relation in parse(package.read(relations))
        if relation.get("Type", "").endswith(f"/{kind}")
    ]
    for target in dict.fromkeys(targets):
        if target.endswith(".xml") and target in package.NameToInfo:  # Excel opens it with a part missing
            yield parse(package.read(target))


def _place(comment: _Element) -> tuple[int, int]:
    row, column = coordinate_to_tuple(comment.get("ref", "").partition(":")[0])
    return row, column - 1


def _note_runs(comment: _Element) -> Iterator[Run]:
    for run in [*comment.iterfind("{*}text"), *comment.iterfind("{*}text/{*}r")]:
        strike = run.find("{*}rPr/{*}strike")
        text = run.findtext("{*}t", "").replace("_x000D_", "").replace("_x000a_", "\n")
        yield text, strike is not None and strike.get("val", "1") in _ON


def _shapes(anchor: _Element) -> Iterator[_Element]:
    waiting = [anchor]
    while waiting:
        element = waiting.pop()
        properties = element.find("*/{*}cNvPr")
        kind = str(element.tag).rpartition("}")[2]
        if kind in ("sp", "grpSp") and properties is not None and properties.get("hidden") in _ON:
            continue
        if kind == "sp":
            yield element
        elif kind == "AlternateContent":
            # The fallback spells out an equation, but for a slicer or a chart it is only Excel's notice.
            is_equation = element.find("{*}Choice//{*}oMath") is not None
            waiting += element.findall("{*}Fallback" if is_equation else "{*}Choice")[:1]
        else:
            waiting += reversed(element)


def _shape_runs(shape: _Element) -> Iterator[Run]:
    for paragraph in shape.iterfind("{*}txBody/{*}p"):
        for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
            properties = run.find("{*}rPr")
            struck = properties is not None and properties.get("strike", "noStrike") != "noStrike"
            yield run.findtext("{*}t", "\n"), struck
        yield "\n", False

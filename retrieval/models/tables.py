"""The tables of the published version of each document."""

from functools import cached_property

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from retrieval.audience import not_hidden, readable_by
from retrieval.models.documents import Chunk, Document
from retrieval.tables.columns import Column
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer


class Table(SiteModel):
    document = models.ForeignKey(Document, models.CASCADE, related_name="tables")
    # Its first chunk, whose headings and lead-in say what it is about.
    opening = models.ForeignKey(Chunk, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField(help_text="Offset in the text read from the document.")
    end = models.PositiveIntegerField()
    language = models.CharField(max_length=2)
    layout = models.CharField(max_length=64, db_index=True, help_text="A digest of its columns' names.")
    described = models.JSONField(help_text="The fields of each `Column`.")
    row_count = models.PositiveIntegerField(help_text="Without its total rows.")

    class Meta:
        ordering = ["document_id", "start"]

    def __str__(self) -> str:
        return f"{self.document_id}:{self.start}"

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return readable_by(viewer, "document__") & not_hidden("document__")

    @cached_property
    def columns(self) -> list[Column]:
        return [Column.of(fields) for fields in self.described]


class TableRow(SiteModel):
    """A row, with one item for each column in its three arrays."""

    site = models.ForeignKey("tenancy.Site", models.DO_NOTHING, related_name="+", db_index=False)
    table = models.ForeignKey(Table, models.CASCADE, related_name="rows")
    # The sentence that has it as text. A row that is retired there does not count.
    chunk = models.ForeignKey(Chunk, models.CASCADE, related_name="table_rows")
    sentence = models.PositiveSmallIntegerField()
    start = models.PositiveIntegerField(help_text="Offset in the document, of the original if corrected.")
    end = models.PositiveIntegerField(help_text="0 for a corrected row.")
    is_total = models.BooleanField()
    cells = ArrayField(models.TextField(), help_text="As written.")
    keys = ArrayField(models.TextField(), help_text="As compared. Empty for a cell with no value.")
    numbers = ArrayField(
        models.DecimalField(max_digits=38, decimal_places=12, null=True),
        help_text="A figure, or a date's ordinal. Null if the cell can't be read as one.",
    )

    def __str__(self) -> str:
        return f"{self.table_id}:{self.start}"

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return readable_by(viewer, "chunk__")


class TableWord(SiteModel):
    """A word that some cell of a column has."""

    pk = models.CompositePrimaryKey("table", "column", "word")
    site = models.ForeignKey("tenancy.Site", models.DO_NOTHING, related_name="+", db_index=False)
    table = models.ForeignKey(Table, models.CASCADE, related_name="+", db_index=False)
    column = models.SmallIntegerField(help_text="-1 for the words of the header.")
    word = models.CharField(max_length=64)

    class Meta:
        indexes = [models.Index(fields=["site", "word"], name="table_word")]

    def __str__(self) -> str:
        return self.word

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return readable_by(viewer, "table__document__")

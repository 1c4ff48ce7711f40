"""Notes, text boxes and struck-out cells, and the same workbook as .xlsx, .xls and .ods."""

import struct
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal
from io import BytesIO

import pytest
import xlsxwriter
import xlwt

from retrieval.readers.base import Unreadable
from retrieval.readers.workbooks.ods import read_ods
from retrieval.readers.workbooks.xls import read_xls
from retrieval.readers.workbooks.xlsx import read_xlsx
from tests.support.office_files import with_part


def lines(reading):
    return [block.text for block in reading.blocks if block.text]


def records(reading):
    return [list(block.cells.values) for block in reading.blocks if block.cells]


def xlsx(rows, finish=lambda book, sheet: None, **options):
    """A text that opens with "~" is struck out."""
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True} | options) as book:
        sheet, struck = book.add_worksheet(), book.add_format({"font_strikeout": True})
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                is_struck = str(value).startswith("~")
                sheet.write(number, column, value[1:] if is_struck else value, struck if is_struck else None)
        finish(book, sheet)
    return file.getvalue()


def with_files(data, files):
    file = BytesIO(data)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as package:
        for name, text in files.items():
            package.writestr(name, text)
    return file.getvalue()


def ods(tables, styles="", manifest=""):
    names = ("office", "table", "text", "style", "draw:drawing", "number:datastyle", "fo:xsl-fo-compatible")
    spaces = " ".join(
        f'xmlns:{name.split(":")[0]}="urn:oasis:names:tc:opendocument:xmlns:{name.split(":")[-1]}:1.0"'
        for name in names
    )
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    return with_files(b"", {"content.xml": content, "META-INF/manifest.xml": f"<m>{manifest}</m>"})


def ods_cell(text="", stated="", inside=""):
    return f"<table:table-cell {stated}>{inside}{text and f'<text:p>{text}</text:p>'}</table:table-cell>"


def ods_row(*cells, repeated=1):
    return f'<table:table-row table:number-rows-repeated="{repeated}">{"".join(cells)}</table:table-row>'


def ods_table(*rows, stated='table:name="Sheet1"'):
    return f"<table:table {stated}>{''.join(rows)}</table:table>"


def ods_style(name, stated="", text=""):
    return (
        f'<style:style style:name="{name}" style:family="table-cell" {stated}>'
        f"<style:text-properties {text}/></style:style>"
    )


PRICES = [["Item", "Price"], ["Mixer", 90], ["Ladder", 20]]


def test_a_note_is_quoted_with_its_row_and_leaves_its_values_alone():
    def finish(book, sheet):
        sheet.write_comment("B2", "Ana:\nNeeds a deposit. It is $650.", {"author": "Ana"})
        sheet.write_comment("B1", "Before tax.")
        sheet.write_comment("D3", "Only on weekdays.")
        sheet.write_comment("A9", "Reviewed in March.")

    reading = read_xlsx(xlsx(PRICES, finish))
    assert lines(reading) == [
        "Price / Comment: Before tax.",
        "Item: Mixer; Price: 90; Price / Comment: Needs a deposit. It is $650.",
        "Item: Ladder; Price: 20; Comment: Only on weekdays.",
        "Comment: Reviewed in March.",
    ]
    assert records(reading) == [["Mixer", "90"], ["Ladder", "20"]]
    assert records(reading)[0][1].value == 90


def test_a_note_stays_with_its_own_table_of_two_side_by_side():
    rows = [[*row, "", *row] for row in PRICES]
    reading = read_xlsx(xlsx(rows, lambda book, sheet: sheet.write_comment("E2", "North only.")))
    assert lines(reading)[0::2] == [
        "Item: Mixer; Price: 90",
        "Item: Mixer; Price: 90; Price / Comment: North only.",
    ]


def test_a_thread_is_read_once_and_without_excels_notice():
    notice = (
        "[Threaded comment]\n\nYour version of Excel allows you to read this. Learn more: "
        "https://go.microsoft.com/fwlink/?linkid=870924\n\nComment:\n    Per day?\nReply:\n    Yes."
    )
    data = xlsx(PRICES, lambda book, sheet: sheet.write_comment("A2", notice))
    assert lines(read_xlsx(data))[0] == "Item: Mixer; Price: 90; Item / Comment: Per day? Yes."

    def related(kind, target):
        relation = f'<Relationship Id="x" Type="http://x/{kind}" Target="{target}"/></Relationships>'
        return lambda xml: xml.replace(b"</Relationships>", relation.encode())

    data = with_part(data, "xl/worksheets/_rels/sheet1.xml.rels", related("threadedComment", "../t.xml"))
    data = with_part(data, "xl/_rels/workbook.xml.rels", related("person", "/xl/p.xml"))
    thread = '<t><threadedComment ref="A2" personId="1"><text>Per day?</text></threadedComment></t>'
    data = with_files(data, {"xl/t.xml": thread, "xl/p.xml": '<p><person id="1" displayName="Ana"/></p>'})
    assert lines(read_xlsx(data))[0] == "Item: Mixer; Price: 90; Item / Comment (Ana): Per day?"


def test_text_boxes_are_read_in_groups_too_unless_hidden_or_struck():
    def finish(book, sheet):
        for place, text in {"D9": "Second.", "D2": "First.", "D20": "Hidden.", "D30": "Struck."}.items():
            sheet.insert_textbox(place, text)

    def changed(xml):
        xml = xml.replace(b"<xdr:sp ", b"<xdr:grpSp><xdr:sp ").replace(b"</xdr:sp>", b"</xdr:sp></xdr:grpSp>")
        xml = xml.replace(b'name="TextBox 3"', b'name="TextBox 3" hidden="1"')
        return xml.replace(b"/><a:t>Struck", b' strike="sngStrike"/><a:t>Struck')

    reading = read_xlsx(with_part(xlsx(PRICES, finish), "xl/drawings/drawing1.xml", changed))
    assert lines(reading)[2:] == ["First.", "Second."]
    assert "Struck-out" in reading.warning


@pytest.mark.parametrize(
    ("row", "left"),
    [
        (["~Drill", "~$30", "~$35"], []),
        (["~Drill", "$30", "$35"], []),
        (["Drill", "~$30", "$35"], ["Item: Drill; New: $35"]),
        (["Drill", "~$30", "~$35"], ["Item: Drill"]),
        ([7, "~$30 a day", "$35 a day"], ["Item: 7; New: $35 a day"]),
    ],
)
def test_a_struck_name_cancels_its_row_and_a_struck_value_only_itself(row, left):
    reading = read_xlsx(xlsx([["Item", "Old", "New"], row, ["Mixer", "$80", "$90"]]))
    assert lines(reading) == [*left, "Item: Mixer; Old: $80; New: $90"]
    assert len(records(reading)) == len(left) + 1
    assert "Sheet1!2" in reading.warning


def test_a_struck_name_spares_the_table_beside_it():
    rows = [[*row, "", *row] for row in [*PRICES, ["Saw", 5]]]
    rows[2][0] = "~Ladder"
    names = [record[0] or record[1] for record in records(read_xlsx(xlsx(rows)))]
    assert names == ["Mixer", "Saw", "Mixer", "Ladder", "Saw"]


def test_rows_under_a_struck_group_do_not_join_the_group_above():
    rows = [["Item", "Old", "New"], ["North"], ["Saw", 1, 2], ["~South"], ["Drill", 3, 4]]
    assert lines(read_xlsx(xlsx(rows)))[-1] == "Item: Drill; Old: 3; New: 4"


@pytest.mark.parametrize("inline", [False, True])
def test_struck_runs_are_left_out_of_a_cell(inline):
    def finish(book, sheet):
        sheet.write_rich_string("B3", book.add_format({"font_strikeout": True}), "$15", " $20")

    data = xlsx([*PRICES[:2], ["Ladder"]], finish, in_memory=not inline, constant_memory=inline)
    assert records(read_xlsx(data))[1] == ["Ladder", "$20"]


MONEY = '"R$" #,##0.00;-"R$" #,##0.00'
HEADER = ["Item", "Preço", "Desde", "Taxa", "Horas", "CEP"]
VALUES = [
    (-1234.567, MONEY),
    (datetime(2025, 3, 4), "dd/mm/yyyy"),
    (0.125, "0.0%"),
    (timedelta(hours=30) / timedelta(days=1), "[h]:mm"),
    (1310100, "00000\\-000"),
]


def as_xlsx():
    def finish(book, sheet):
        sheet.write_row(0, 0, HEADER, book.add_format({"bold": True}))
        sheet.merge_range("A2:A3", "Betoneira")
        for column, (value, code) in enumerate(VALUES, 1):
            sheet.write(1, column, value, book.add_format({"num_format": code}))
        sheet.write_formula("B3", "=1/0", None, "#DIV/0!")
        sheet.write_rich_string("C3", "em ", book.add_format({"font_strikeout": True}), "maio ", "junho")
        book.add_worksheet("Custos").hide()

    return xlsx([[], [], [], ["~Andaime", 5]], finish)


def old_book():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    for column, name in enumerate(HEADER):
        sheet.write(0, column, name, xlwt.easyxf("font: bold on"))
    sheet.write_merge(1, 2, 0, 0, "Betoneira")
    for column, (value, code) in enumerate(VALUES, 1):
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=code))
    sheet.row(2).set_cell_error(1, "#DIV/0!")
    sheet.write_rich_text(2, 2, ["em ", ("maio ", xlwt.easyfont("struck_out on")), ("junho", xlwt.Font())])
    sheet.write(3, 0, "Andaime", xlwt.easyxf("font: struck_out on"))
    sheet.write(3, 1, 5)
    book.add_sheet("Custos").visibility = 1
    return book


def as_xls():
    file = BytesIO()
    old_book().save(file)
    return file.getvalue()


def as_ods():
    money = (
        "<number:currency-symbol>R$</number:currency-symbol><number:text> </number:text>"
        '<number:number number:decimal-places="2" number:min-integer-digits="1" number:grouping="true"/>'
    )
    long, slash = 'number:style="long"', "<number:text>/</number:text>"
    formats = f"""
        <number:currency-style style:name="N0P">{money}</number:currency-style>
        <number:currency-style style:name="N0"><number:text>-</number:text>{money}
          <style:map style:condition="value()&gt;=0" style:apply-style-name="N0P"/></number:currency-style>
        <number:date-style style:name="N1">
          <number:day {long}/>{slash}<number:month {long}/>{slash}<number:year {long}/></number:date-style>
        <number:percentage-style style:name="N2"><number:number number:decimal-places="1"
          number:min-integer-digits="1"/><number:text>%</number:text></number:percentage-style>
        <number:time-style style:name="N3" number:truncate-on-overflow="false">
          <number:hours/><number:text>:</number:text><number:minutes {long}/></number:time-style>
        <number:number-style style:name="N4"><number:number number:decimal-places="0"
          number:min-integer-digits="8"><number:embedded-text number:position="3">-</number:embedded-text>
          </number:number></number:number-style>
        <style:style style:name="T" style:family="text">
          <style:text-properties style:text-line-through-style="solid"/></style:style>
        <style:style style:name="off" style:family="table">
          <style:table-properties table:display="false"/></style:style>"""
    styles = [
        *(ods_style(f"c{n}", f'style:data-style-name="N{n}"') for n in range(5)),
        ods_style("bold", text='fo:font-weight="bold"'),
        ods_style("gone", text='style:text-line-through-style="solid"'),
        ods_style("heir", 'style:parent-style-name="gone"'),
    ]
    values = [
        '"currency" office:value="-1234.567"',
        '"date" office:date-value="2025-03-04"',
        '"percentage" office:value="0.125"',
        '"time" office:time-value="PT30H00M00S"',
        '"float" office:value="1310100"',
    ]
    edge = ods_cell(stated='table:number-columns-repeated="16000"')
    table = ods_table(
        "<table:table-column/>",
        *(f'<table:table-column table:default-cell-style-name="c{n}"/>' for n in range(5)),
        ods_row(*(ods_cell(name, 'table:style-name="bold"') for name in HEADER), edge),
        ods_row(
            ods_cell("Betoneira", 'table:number-rows-spanned="2"'),
            *(ods_cell("?", f"office:value-type={value}") for value in values),
        ),
        ods_row(
            "<table:covered-table-cell/>",
            ods_cell("#DIV/0!", 'table:formula="of:=1/0" office:value-type="float" office:value="0"'),
            ods_cell('em<text:s/><text:span text:style-name="T">maio </text:span>junho'),
        ),
        ods_row(ods_cell("Andaime", 'table:style-name="heir"'), ods_cell("5")),
        ods_row(edge, repeated=1_048_000),
    )
    hidden = ods_table(ods_row(ods_cell("Segredo")), stated='table:name="Custos" table:style-name="off"')
    return ods(table + hidden, formats + "".join(styles))


FORMATS = [(read_xlsx, as_xlsx), (read_xls, as_xls), (read_ods, as_ods)]


@pytest.mark.parametrize(("read", "build"), FORMATS)
def test_a_workbook_reads_alike_in_every_format(read, build):
    reading = read(build())
    assert lines(reading) == [
        "Item: Betoneira; Preço: -R$ 1.234,57; Desde: 04/03/2025; Taxa: 12,5%; Horas: 30:00; CEP: 01310-100",
        "Item: Betoneira; Preço: #DIV/0!; Desde: em junho",
    ]
    assert [cell.value for cell in records(reading)[0][1:3]] == [Decimal("-1234.567"), date(2025, 3, 4)]
    assert reading.warning == (
        "Hidden sheets were left out: Custos. Rows left out because they or their names are struck out: "
        "Sheet1!4. Struck-out text was left out of: Sheet1!3."
    )


@pytest.mark.parametrize(("read", "build"), FORMATS)
def test_a_workbook_cut_off_or_too_long_is_refused(read, build, settings):
    data = build()
    with pytest.raises(Unreadable, match="cut off"):
        read(data[: len(data) // 2])
    settings.LASTRO_MAX_ROWS = 2
    with pytest.raises(Unreadable, match="more than 2 rows"):
        read(data)


def record(kind, data):
    return struct.pack("<HH", kind, len(data)) + data


def test_notes_and_text_boxes_of_an_old_workbook():
    def drawn(kind, number, text):
        return (
            record(0x5D, struct.pack("<5H12x4x", 0x15, 18, kind, number, 0))
            + record(0x1B6, struct.pack("<10xHH4x", len(text), 0))
            + record(0x3C, b"\0" + text)
        )

    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    for number, row in enumerate(PRICES):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    note = drawn(25, 1, b"Ana:\nPer day.") + record(0x1C, struct.pack("<5HB", 1, 1, 0, 1, 3, 0) + b"Ana")
    data = book.get_biff_data()[:-4] + drawn(6, 2, b"Closed on Sundays.") + note + record(0x0A, b"")
    assert lines(read_xls(data)) == [
        "Item: Mixer; Price: 90; Price / Comment: Per day.",
        "Item: Ladder; Price: 20",
        "Closed on Sundays.",
    ]


def test_bare_records_as_old_systems_export_them():
    label = record(0x204, struct.pack("<4H", 0, 0, 0, 5) + b"Mixer")
    number = record(0x203, struct.pack("<3Hd", 0, 1, 0, 90))
    data = record(0x809, struct.pack("<4H", 0, 0x10, 0, 0)) + label + number + record(0x0A, b"")
    assert lines(read_xls(data)) == ["Mixer: 90"]


def test_notes_and_shapes_of_an_open_spreadsheet():
    note = "<office:annotation><text:p>Per day.</text:p></office:annotation>"
    shape = "<draw:g><draw:custom-shape><text:p>Closed on Sundays.</text:p></draw:custom-shape></draw:g>"
    table = ods_table(
        f"<table:shapes>{shape}</table:shapes>",
        ods_row(ods_cell("Item"), ods_cell("Price")),
        ods_row(ods_cell("Mixer"), ods_cell("$90", 'office:value-type="currency" office:value="90"', note)),
        ods_row(ods_cell("Ladder"), ods_cell(stated='table:formula="of:=1+1"')),
    )
    assert lines(read_ods(ods(table))) == [
        "Item: Mixer; Price: $90; Price / Comment: Per day.",
        "Item: Ladder; Price: (not calculated)",
        "Closed on Sundays.",
    ]


@pytest.mark.parametrize(
    "row",
    [
        ods_row(ods_cell("x"), repeated=10**30),
        ods_row(ods_cell("x", f'table:number-columns-repeated="{10**12}"')),
        ods_row(ods_cell("x", f'table:number-columns-spanned="{10**12}"')),
        ods_row(ods_cell(stated=f'table:number-columns-repeated="{10**12}"'), ods_cell("x")),
        ods_row(ods_cell(inside="<office:annotation><text:p>x</text:p></office:annotation>"), repeated=10**9),
    ],
)
def test_a_huge_repeat_is_refused_before_it_is_spelled_out(row):
    with pytest.raises(Unreadable, match="more than"):
        read_ods(ods(ods_table(row)))


def test_an_encrypted_workbook_says_so():
    records = old_book().get_biff_data()
    with pytest.raises(Unreadable, match="encrypted"):
        read_xls(records[:20] + record(0x2F, bytes(6)) + records[20:])
    with pytest.raises(Unreadable, match="encrypted"):
        read_ods(ods("", manifest="<encryption-data/>"))


def test_a_struck_header_takes_its_column_from_its_own_table_only():
    rooms = [["Room", "~Old", "Rate"], ["A", 10, 20], [], ["B", 11, 21], ["~3", 12, 22]]
    reading = read_xlsx(xlsx([*rooms, [], ["Parking"], ["Car", "Day", "Week"], ["Van", 5, 30]]))
    assert records(reading) == [["A", "20"], ["B", "21"], ["Van", "5", "30"]]
    assert lines(reading)[0] == "Room: A; Rate: 20"
    assert "Sheet1!1" in reading.warning


def test_a_forms_first_value_is_no_header():
    reading = read_xlsx(xlsx([["Owner", "~Ana"], ["Team", "Sales"], ["Fee", 30]]))
    assert "30" in lines(reading)[-1]

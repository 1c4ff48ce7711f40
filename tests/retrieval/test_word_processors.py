"""Word's fields, symbols, equations and tracked changes, and the same documents as ODT and RTF."""

import re
import zipfile
from datetime import UTC, datetime
from io import BytesIO

import docx
import pytest

from retrieval.readers.base import DAMAGED, ENCRYPTED, Unreadable
from retrieval.readers.odt import read_odt
from retrieval.readers.rtf import read_rtf
from retrieval.readers.word import read_docx
from retrieval.readers.word.equations import M
from tests.support.office_files import saved, with_part

BLANK = saved(docx.Document())
ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{"drawing" if name == "draw" else name}:1.0"'
    for name in ("office", "text", "style", "table", "draw", "form", "fo", "dc", "meta", "field", "xlink")
)


def lines(reading):
    return [block.text for block in reading.blocks if block.text]


def word(body, blank=BLANK):
    """Reads a body written without the "w:" of its tags and attributes."""
    body = re.sub(r"<(/?)(\w+)(?=[ />])", r"<\1w:\2", body)
    body = re.sub(r" (val|font|char|ascii|fldCharType|instr)=", r" w:\1=", body)
    return read_docx(
        with_part(
            blank, "word/document.xml", lambda xml: xml.replace(b"<w:body>", f"<w:body>{body}".encode())
        )
    )


def run(text, formats=""):
    return f"<r><rPr>{formats}</rPr><t>{text}</t></r>"


def field(code, result=None, data=""):
    shown = "" if result is None else f'<r><fldChar fldCharType="separate"/></r>{result}'
    code = code if "<" in code else f"<r><instrText>{code}</instrText></r>"
    start = f'<r><fldChar fldCharType="begin"><ffData>{data}</ffData></fldChar></r>'
    return f'{start}{code}{shown}<r><fldChar fldCharType="end"/></r>'


def control(settings, content):
    return f"<sdt><sdtPr>{settings}</sdtPr><sdtContent>{content}</sdtContent></sdt>"


def cell(text, settings=""):
    return f"<tc><tcPr>{settings}</tcPr><p>{run(text)}</p></tc>"


CITIES = '<listEntry val="Selecione"/><listEntry val="Natal"/><listEntry val="Recife"/>'
TICKED = '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        (field("FORMCHECKBOX", data='<checkBox><default val="1"/></checkBox>') + run("Van"), "A: ☒ Van"),
        (field("FORMCHECKBOX", data='<checkBox><default val="1"/><checked val="0"/></checkBox>'), "A: ☐"),
        (field("FORMDROPDOWN", run("Natal"), f'<ddList><result val="2"/>{CITIES}</ddList>'), "A: Recife"),
        (field("FORMDROPDOWN", data=f"<ddList>{CITIES}</ddList>"), "A:"),
        (field("FORMTEXT", run("481"), "<textInput/>"), "A: 481"),
        (field(field("MERGEFIELD x", run("code")), run("shown")), "A: shown"),
        (field('SYMBOL 179 \\f "Symbol" \\s 10'), "A: ≥"),
        (field("EQ \\f(1;30)"), "A: 1/30"),
        ('<r><fldChar fldCharType="begin"/></r>' + run("kept"), "A: kept"),
        (control(TICKED, run("✔")) + run("Van"), "A: ☒ Van"),
        (control("<showingPlcHdr/>", run("Name of the buyer")), "A:"),
        (control('<showingPlcHdr val="0"/>', run("Ana")), "A: Ana"),
        (control("", run("Choose an item.")), "A:"),
        ('<r><sym font="Wingdings" char="F0FE"/><sym font="Wingdings" char="00E0"/></r>', "A: ☒→"),
        (run("£ 5 m\uf0b1°", '<rFonts ascii="Symbol"/>') + run(" £m"), "A: ≤ 5 µ±° £m"),
        (run("üû", '<rFonts ascii="Wingdings"/>') + run("R£", '<rFonts ascii="Wingdings 2"/>'), "A: ✓✗☒☐"),
    ],
)
def test_word_shows_what_fields_controls_and_symbols_show(inside, expected):
    assert lines(word(f"<p>{run('A: ')}{inside}</p>")) == [expected]


def test_an_unknown_symbol_is_marked_and_reported():
    reading = word('<p><r><t>5 </t><sym font="Private" char="F041"/></r></p>')
    assert lines(reading) == ["5 \ufffd"]
    assert "symbols" in reading.warning


def test_an_old_equation_is_reported():
    in_word = word('<p><r><t>Fine</t><object><o:OLEObject ProgID="Equation.3"/></object></r></p>')
    in_rtf = read_rtf(rtf(r"Fine{\object{\*\objclass Equation.3}{\*\objdata 00}}"))
    assert "Equation Editor" in in_word.warning
    assert (lines(in_rtf), in_rtf.warning) == (["Fine"], in_word.warning)


def math(kind, settings="", **parts):
    inside = "".join(f"<m:{name}>{term(text)}</m:{name}>" for name, text in parts.items())
    return f"<m:{kind}><m:{kind}Pr>{settings}</m:{kind}Pr>{inside}</m:{kind}>"


def term(text):
    return text if "<" in text else f"<m:r><m:t>{text}</m:t></m:r>"


HALF = math("f", num="1", den="2")
POWER = math("sSup", e=math("d", e="1+i"), sup="12")
PAIR = f"<m:mr><m:e>{term('1')}</m:e><m:e>{term('2')}</m:e></m:mr>"


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        (math("f", num="a+b", den="2c"), "(a+b)/(2c)"),
        (math("f", num="1,5", den=POWER), "1,5/(1+i)^12"),
        (math("f", num="1", den="(a)(b)"), "1/((a)(b))"),
        (math("f", num=HALF, den="3"), "(1/2)/3"),
        (term("1") + HALF, "1 1/2"),
        (HALF + term("x"), "(1/2)x"),
        (math("sSup", e="x", sup="n-1"), "x^(n-1)"),
        (math("sSup", e="x", sup="2") + term("3"), "x^2 3"),
        (math("sSubSup", e="V", sub="0", sup="-2"), "V_0^-2"),
        (math("rad", deg="", e="a+b"), "√(a+b)"),
        (math("rad", deg="12", e="1+i"), "(1+i)^(1/12)"),
        (math("nary", '<m:chr m:val="∑"/>', sub="i=1", sup="n", e="x"), "∑_(i=1)^n x"),
        (math("func", fName="log", e="x"), "log(x)"),
        (math("func", fName="log", e=math("d", e="x+1")), "log(x+1)"),
        (math("d", '<m:begChr m:val="["/><m:endChr m:val="]"/>', e=f"<m:m>{PAIR * 2}</m:m>"), "[1, 2; 1, 2]"),
        (math("f", num=f"<del>{term('9')}</del>{term('1')}", den="30"), "1/30"),
    ],
)
def test_equations_read_on_one_line(equation, expected):
    assert lines(word(f'<p><m:oMath xmlns:m="{M[1:-1]}">{equation}</m:oMath></p>')) == [expected]


@pytest.mark.parametrize("change", ["del", "moveFrom"])
def test_a_deleted_paragraph_mark_joins_paragraphs(change):
    first = f"<p><pPr><rPr><{change}/></rPr></pPr>{run('It lasts ')}</p>"
    body = f"{first}<bookmarkEnd/><p>{run('9 months.')}</p><p>{run('Next.')}</p>{first}"
    assert lines(word(body)) == ["It lasts 9 months.", "Next.", "It lasts"]


def test_deleted_cells_go_and_empty_controls_keep_their_column():
    empty = "<showingPlcHdr/>"
    rows = [
        f"<tr>{cell('Item')}{cell('Old', '<cellDel/>')}{cell('Owner')}{cell('Price')}</tr>",
        f"<tr>{cell('Desk')}{cell('80', '<cellDel/>')}{control(empty, cell('Who'))}{cell('90')}</tr>",
        control(empty, f"<tr>{cell('What')}{cell('Who')}{cell('Sum')}</tr>"),
    ]
    body = f"<tbl>{''.join(rows)}</tbl>" + control(empty, f"<p>{run('Your notes')}</p>")
    assert lines(word(body)) == ["Item: Desk; Price: 90", "Owner"]


def odt(body, styles="", parts=None):
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:text>{body}</office:text></office:body>"
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        for name, xml in {"content.xml": content, **(parts or {})}.items():
            package.writestr(name, xml if xml.startswith("<math") else f"<root {ODF}>{xml}</root>")
    return file.getvalue()


def odt_row(*cells, settings=""):
    inside = (
        each if "<" in each else f"<table:table-cell><text:p>{each}</text:p></table:table-cell>"
        for each in cells
    )
    return f"<table:table-row {settings}>{''.join(inside)}</table:table-row>"


def test_odt_reads_headings_lists_asides_and_properties():
    styles = """<text:list-style style:name="L">
        <text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
        <text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/>
        </text:list-style>"""
    body = """<text:h text:outline-level="1">Rules</text:h>
        <text:list text:style-name="L"><text:list-item><text:p>Pay</text:p>
        <text:list><text:list-item><text:p>Monthly</text:p></text:list-item></text:list>
        </text:list-item></text:list>
        <text:p>Due<text:s/>soon.<text:note><text:note-citation>1</text:note-citation>
        <text:note-body><text:p>By noon.</text:p></text:note-body></text:note><office:annotation>
        <dc:creator>Ana</dc:creator><text:p>This is the wrong day.</text:p></office:annotation><draw:frame>
        <draw:text-box><text:p>Boxed.</text:p></draw:text-box></draw:frame></text:p>
        <text:list text:style-name="L" text:continue-numbering="true">
        <text:list-item><text:p>Leave</text:p></text:list-item></text:list>"""
    parts = {
        "styles.xml": """<style:master-page><style:header><text:p>Acme Ltd</text:p></style:header>
            <style:footer><text:p>Page <text:page-number>2</text:page-number></text:p></style:footer>
            </style:master-page>""",
        "meta.xml": """<office:meta><meta:initial-creator>Rui Paz</meta:initial-creator>
            <dc:date>2025-03-04T10:00:00.123456789</dc:date></office:meta>""",
    }
    reading = read_odt(odt(body, styles, parts))
    assert lines(reading) == [
        "Rules",
        "1. Pay",
        "1.a Monthly",
        "Due soon.",
        "By noon.",
        "Comment (Ana): This is the wrong day.",
        "Boxed.",
        "2. Leave",
        "Acme Ltd",
    ]
    assert (reading.blocks[0].level, reading.blocks[2].depth) == (2, 1)
    assert (reading.author, str(reading.published_at.date())) == ("Rui Paz", "2025-03-04")


def test_odt_leaves_out_what_is_withdrawn_and_reads_forms_and_equations():
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text">'
        f"<style:text-properties {setting}/></style:style>"
        for name, setting in [("S", 'style:text-line-through-style="solid"'), ("H", 'text:display="none"')]
    )
    body = """<office:forms><form:checkbox form:id="c" form:label="Van" form:current-state="checked"/>
        </office:forms><text:tracked-changes><text:changed-region text:id="d">
        <text:deletion><text:p>old</text:p></text:deletion></text:changed-region></text:tracked-changes>
        <text:p>Fee <text:span text:style-name="S">8</text:span><text:span text:style-name="H">7</text:span>
        <text:change-start text:change-id="d"/>6<text:change-end text:change-id="d"/>
        <draw:frame><draw:object xlink:href="./Object 1"/></draw:frame>
        <text:placeholder>Name</text:placeholder></text:p>
        <text:section text:display="none"><text:p>Secret</text:p></text:section>
        <text:p><draw:control draw:control="c"/>
        <field:fieldmark field:type="field.FORMCHECKBOX"/>Bus</text:p>"""
    equation = "<math><mfrac><mn>1</mn><mn>30</mn></mfrac><annotation>1 over 30</annotation></math>"
    assert lines(read_odt(odt(body, styles, {"Object 1/content.xml": equation}))) == [
        "Fee 1/30",
        "☒ Van ☐ Bus",
    ]


def test_odt_tables_follow_their_spans():
    covered = "<table:covered-table-cell/>"
    tall = '<table:table-cell table:number-rows-spanned="2"><text:p>Natal</text:p></table:table-cell>'
    wide = '<table:table-cell table:number-columns-spanned="2"><text:p>5</text:p></table:table-cell>'
    rows = odt_row("City", "Day", "Night") + odt_row(tall, "1", "2") + odt_row(covered, wide, covered)
    assert lines(read_odt(odt(f"<table:table>{rows}</table:table>"))) == [
        "City: Natal; Day: 1; Night: 2",
        "City: Natal; Day, Night: 5",
    ]


def rtf(body):
    fonts = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}{\f2\fcharset128 Mincho;}}"
    return (
        r"{\rtf1\ansi\ansicpg1252" + fonts + r"{\stylesheet{Normal;}{\s1 heading 1;}}" + body + "}"
    ).encode("latin-1")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"f\'e9rias {\f2\'83\\} \u8804? {\uc2\u8805\'3f\'3f5} \u-10179?\u-8704?", ["férias ソ ≤ ≥5 😀"]),
        (r"{\f1\'a3} 5 {\f1 m}m, 10{\super 3}", ["≤ 5 µm, 10^3"]),
        (r"R$ {\strike 1}{\v 2}{\deleted 3}\striked1 4\plain 5", ["R$ 5"]),
        (r"It lasts {\deleted 3\par}9 months.\par Next.", ["It lasts 9 months.", "Next."]),
        (r"A{\pict\bin3 }}{}{\*\unknown{x\}}}{\*\shppict{\pict 00ff}}B", ["AB"]),
        (r"{\b\*\cs7 Kept\'00}", ["Kept"]),
        (r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt Site}}', ["Site"]),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\ffres25\ffdefres1}}}{\fldrslt}}Van", ["☒ Van"]),
        (r"{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\ffres1{\*\ffl A}{\*\ffl B}}}}{\fldrslt}}", ["B"]),
        (r"{\mmath{\*\moMath{\mf{\mnum{\mr 1}}{\mden{\mr 30}}}}{\mmathPict x}}", ["1/30"]),
        (r"{\header Acme\par}Due{\footnote By noon.} soon.\par", ["Due soon.", "By noon.", "Acme"]),
        (r"{\listtext\f1\'b7\tab}One\par{\listtext 2.\tab}Two\par", ["- One", "2. Two"]),
        (r"{\shp{\*\shpinst{\sp{\sn a}}{\shptxt Boxed.}}{\shprslt Again.}}", ["Boxed."]),
    ],
)
def test_rtf_reads_as_it_shows(body, expected):
    assert lines(read_rtf(rtf(body))) == expected


def test_rtf_reads_headings_tables_and_properties():
    reading = read_rtf(
        rtf(
            r"{\info{\author Rui Paz}{\revtim\yr2025\mo3\dy4}}\s1 Fees\par\pard"
            r"\trowd\cellx10\cellx20\cellx30\intbl City\cell Day\cell Night\cell\row "
            r"Natal\cell 1\cell 2\cell\row\trowd\clvmrg\cellx10\cellx30\cell 5\cell\row\pard End.\par"
        )
    )
    assert lines(reading) == ["Fees", "City: Natal; Day: 1; Night: 2", "City: Natal; Day, Night: 5", "End."]
    assert reading.blocks[0].level == 2
    assert (reading.author, reading.published_at) == ("Rui Paz", datetime(2025, 3, 4, tzinfo=UTC))


REPEATED = odt_row("a", "b", settings='table:number-rows-repeated="999999999"')


@pytest.mark.parametrize(
    ("reader", "data", "cause"),
    [
        (read_odt, odt("<text:p>Text</text:p>")[:-30], DAMAGED),
        (read_odt, odt("", parts={"META-INF/manifest.xml": "<encryption-data/>"}), ENCRYPTED),
        (read_odt, odt(f"<table:table>{REPEATED}</table:table>"), "rows"),
        (read_odt, odt("<text:p>a<text:note>" * 200 + "</text:note></text:p>" * 200), DAMAGED),
        (read_rtf, rtf("Text")[:-1], DAMAGED),
        (read_rtf, rtf(r"Text{\pict\bin999999999 }"), DAMAGED),
        (read_rtf, rtf("{" * 5000 + "}" * 5000), DAMAGED),
        (read_rtf, b"Plain text", DAMAGED),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_cause(reader, data, cause):
    with pytest.raises(Unreadable) as refusal:
        reader(data)
    assert str(cause) in str(refusal.value)


def test_an_equation_does_not_join_the_figures_beside_it():
    quarter = "<mfrac><mn>1</mn><mn>4</mn></mfrac>"
    in_word = f"<m:oMath>{math('f', num='1', den='4')}</m:oMath>"
    readings = [
        word(f"<p>{run('3')}{each}{run('5, (')}{each}{run(').')}</p>")
        for each in (in_word, field("EQ \\f(1,4)"))
    ]
    in_odt = f"<draw:frame><draw:object><math>{quarter}</math></draw:object></draw:frame>"
    in_rtf = r"{\mmath{\*\moMath{\mf{\mnum{\mr 1}}{\mden{\mr 4}}}}}"
    readings += [
        read_odt(odt(f"<text:p>3{in_odt}5, ({in_odt}).</text:p>")),
        read_rtf(rtf(f"3{in_rtf}5, ({in_rtf}).")),
    ]
    assert list(map(lines, readings)) == [["3 1/4 5, (1/4)."]] * 4


STRIKE = (
    '<style:style style:name="S" style:family="text">'
    '<style:text-properties style:text-line-through-style="solid"/></style:style>'
)


def struck_in_word(text):
    return run(text[1:], "<strike/>") if text[0] == "~" else run(text)


def struck_in_odt(text):
    return f'<text:span text:style-name="S">{text[1:]}</text:span>' if text[0] == "~" else text


def struck_in_rtf(text):
    return rf"{{\strike {text[1:]}}}" if text[0] == "~" else text


def each_in(pattern, texts):
    return "".join(pattern % text for text in texts)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["Plan", "Fee"], ["~Gold", "40"], ["Tin", "25"]], ["Plan: Tin; Fee: 25"]),
        ([["Plan", "~Old", "Fee"], ["Tin", "9", "25"]], ["Plan: Tin; Fee: 25"]),
        ([["No", "Plan", "Fee"], ["1", "~Gold", "40"], ["2", "Tin", "25"]], ["No: 2; Plan: Tin; Fee: 25"]),
        ([["Plan", "Fee"], ["Gold", "~40"], ["Tin", "25"]], ["Plan: Gold", "Plan: Tin; Fee: 25"]),
        ([["~Gold", "~40"], ["Tin", "25"]], ["Tin: 25"]),
        ([["Owner", "~Ana"], ["Team", "Sales"]], ["Owner", "Team: Sales"]),
    ],
)
def test_a_struck_name_takes_its_row_or_column(rows, expected):
    in_word = (each_in("<tc><p>%s</p></tc>", map(struck_in_word, row)) for row in rows)
    odt_cell = "<table:table-cell><text:p>%s</text:p></table:table-cell>"
    in_odt = each_in(
        "<table:table-row>%s</table:table-row>", (each_in(odt_cell, map(struck_in_odt, row)) for row in rows)
    )
    in_rtf = (each_in(r"%s\cell ", map(struck_in_rtf, row)) for row in rows)
    assert lines(word(f"<tbl>{each_in('<tr>%s</tr>', in_word)}</tbl>")) == expected
    assert lines(read_odt(odt(f"<table:table>{in_odt}</table:table>", STRIKE))) == expected
    assert lines(read_rtf(rtf(each_in(r"\trowd\intbl %s\row ", in_rtf) + r"\pard"))) == expected


def test_subitems_go_with_a_struck_item_which_keeps_its_number():
    items = [(0, "Day"), (0, "~Week"), (1, "$9"), (0, "Year"), (1, "$5")]
    level = '<w:lvl w:ilvl="{}"><w:numFmt w:val="decimal"/><w:lvlText w:val="%{}."/></w:lvl>'.format
    numbering = (
        f'<w:abstractNum w:abstractNumId="90">{level(0, 1)}{level(1, 2)}</w:abstractNum>'
        '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num></w:numbering>'
    )
    numbered = with_part(
        BLANK, "word/numbering.xml", lambda xml: xml.replace(b"</w:numbering>", numbering.encode())
    )
    paragraph = '<p><pPr><numPr><ilvl val="{}"/><numId val="90"/></numPr></pPr>{}</p>'.format
    in_word = "".join(paragraph(depth, struck_in_word(text)) for depth, text in items)
    assert lines(word(in_word, numbered)) == ["1. Day", "3. Year", "1. $5"]

    in_rtf = "".join(
        rf"\pard\plain\ilvl{depth}\strike{int('~' in text)}{{\listtext -}}{text.lstrip('~')}\par"
        for depth, text in items
    )
    item = "<text:list-item>%s</text:list-item>"
    in_odt = each_in(
        item,
        [
            f"<text:list>{item}</text:list>" % f"<text:p>{text}</text:p>"
            if depth
            else f"<text:p>{struck_in_odt(text)}</text:p>"
            for depth, text in items
        ],
    )
    for reading in (read_rtf(rtf(in_rtf)), read_odt(odt(f"<text:list>{in_odt}</text:list>", STRIKE))):
        assert [block.text for block in reading.blocks] == ["- Day", "- Year", "- $5"]

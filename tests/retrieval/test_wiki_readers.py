"""Markdown and HTML as wikis and site builders export them."""

import pytest

from retrieval.readers.base import Unreadable
from retrieval.readers.html import read_html
from retrieval.readers.markdown import read_markdown
from retrieval.readers.text import read_text


def texts(reader, source):
    return " ¦ ".join(block.text for block in reader(source.encode()).blocks)


def outline(reader, source):
    return [(block.kind, block.depth, block.text) for block in reader(source.encode()).blocks]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Pay <del>$3</del> <b>$5</b>, <S>or</S><strike>not</strike>now.", "Pay $5, now."),
        ('Pay <span style="text-decoration: line-through">$3</span> ~$4~ $5.', "Pay $5."),
        ("One. <!-- old\n\n- rule\n\n    more --> Two.", "One. Two."),
        ("<del>\n\nOld.\n\nOlder.\n\n</del>\n\nNew.", "New."),
        ("Pay <del>$3\n\nNew.", "Pay ¦ New."),
        ("Fees\n- <s>old</s>\n- ~~older~~\n- new", "Fees ¦ - new"),
        ("<style>\np {}\n\na {}\n</style>\n<script>a < b</script>\nText.", "Text."),
        ("A {% comment %}x{% endcomment %}%%y%%{/* z */} b.\n\n[//]: # (w)", "A b."),
        ("|A|B|\n|-|-|\n|1|2|\n<!-- |3|4| -->\n|5|<s>6</s> 7<br>8|", "A: 1; B: 2 ¦ A: 5; B: 7 8"),
        ("<details><summary>Why?</summary>\nIt is **so**.\n</details>", "Why? ¦ It is so."),
        ("<div>\n    <p>One</p>\n    <p>two</p>\n</div>", "One ¦ two"),
        ("<table>\n<tr><th>A<th>B\n\n<tr><td>**x**<td>~~1~~ 2\n</table>\nEnd.", "A: x; B: 2 ¦ End."),
        ("<dl><dt>Key</dt><dd>$1</dd></dl>", "Key: $1"),
        ("Key\n: $1\n: $2\n\nHat\n: $3", "Key: $1 ¦ Key: $2 ¦ Hat: $3"),
        ("It is 10<sup>2</sup> &amp; 5\\*3 &lt;b&gt;.", "It is 10^2 & 5*3 <b>."),
        ("- [x] Paid\n- [ ] Sent\n- \\[X\\] Filed", "- ☒ Paid ¦ - ☐ Sent ¦ - ☒ Filed"),
        ('<input type="checkbox" checked> Paid', "☒ Paid"),
        ('!!! note\n    Be **early**.\n\n???+ tip "Parking"\n\n    Free.', "Be early. ¦ Parking ¦ Free."),
        ('=== "Linux"\n\n    Use **apt**.', "Linux ¦ Use apt."),
        (":::tip[Parking]\nFree.\n:::\n\n::: warning\nWet.\n:::", "Parking ¦ Free. ¦ Wet."),
        ("> [!NOTE]\n> Free.\n\n> [!faq]- Why?\n> So.", "Free. ¦ Why? ¦ So."),
        ("```{note}\nIt is **free**.\n```\n\n```{toctree}\na/b\n```", "It is free."),
        ('{% hint style="info" %}\nFree.\n{% endhint %}', "Free."),
        ('{{< alert title="Parking" >}}Free.{{< /alert >}}', "Parking ¦ Free."),
        ('Ask {% channel "design" %} or [us]({% page "/us/" %}).', "Ask design or us."),
        ('## Fees {#fees}\n\n## <a name="b"></a>Tax [¶](#b)\nLow.\n{: .note }', "Fees ¦ Tax ¦ Low."),
        ("[TOC]\n\nSee [[Fees|the fees]], [[Tax]].![[a.png]]", "See the fees, Tax."),
        ("It is $5.<sup>[1](#note)</sup>", "It is $5."),
        (f"Ask the [GSA](https://a.test/{'a' * 40})\nHelp Desk.", "Ask the GSA Help Desk."),
        ("<span>_See_</span> it.", "See it."),
        ("Free.[^1]\n\n[^1]: Mostly.", "Free. ¦ Mostly."),
        ("[![CI](https://img.shields.io/a)](https://a.test) ![a.png](a.png) ![A map](b.png)", "A map"),
        ("import A from '@theme/A';\n\n<Tab label=\"Mac\">\nUse it.\n</Tab>", "Mac ¦ Use it."),
        (
            "Read [the policy](https://a.test) [here](https://b.test).",
            "Read the policy here (https://b.test).",
        ),
        ('Use <a href="https://a.test">this form</a>.', "Use this form (https://a.test)."),
        (
            "[https://a.test](https://a.test) <https://b.test> <a@b.test>",
            "https://a.test https://b.test a@b.test",
        ),
        ("Type `<del>a</del> <!-- [x] {% b %} -->`.", "Type <del>a</del> <!-- [x] {% b %} -->."),
        ("```\n<!-- a -->\n:::\n```\n\n    <s>b</s>", "<!-- a -->\n::: ¦ <s>b</s>"),
        ("{% raw %}{% if a %}{% endraw %}", "{% if a %}"),
        ("---\nNote: we close at five.\n\n---\nBye.", "Note: we close at five. ¦ Bye."),
        ("---\n\n# Hours\n\nWe close.\n\n---", "Hours ¦ We close."),
        ("Wait\n~ 5 days", "Wait ¦ ~ 5 days"),
    ],
)
def test_markdown(source, expected):
    assert texts(read_markdown, source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "Write <your name>, <address> and <a number> if a < b and c > d.",
        "Dear {{name}}, put [x] in ~5 to ~10 boxes if a == b or c == d.",
        "!!! Never park here",
        "import duties are paid from 'petty cash' monthly.",
        "Use the <script> tag on [[1, 2]].",
    ],
)
def test_what_only_looks_like_markup_stays(source):
    assert texts(read_markdown, source) == source


def test_lines_are_those_of_the_file():
    source = "---\r\ntitle: A\r\n---\r\nOne <!-- a\r\n\r\nb -->\r\n\r\n:::tip\r\nTwo\r\n:::"
    assert [block.location["line"] for block in read_markdown(source.encode()).blocks] == [4, 9]


def test_a_comment_left_open_is_reported():
    reading = read_markdown(b"New.\n\n<!-- Old.\n\nOlder.")
    assert [block.text for block in reading.blocks] == ["New."]
    assert "never closed" in reading.warning


@pytest.mark.parametrize(
    "matter",
    [
        "---\ntitle: 'Fees: all'\nauthors:\n- name: Ana\n\nlast_update:\n  date: 2024-03-21\n---",
        '+++\ntitle = "Fees: all"\nauthor = "Ana"\ndate = 2020-01-01\nlastmod = 2024-03-21T10:00:00Z\n+++',
        "---\ntitle: Fees: all\nauthor: Ana\nupdated: 2024-03-21 10:00 -0300\n---",
    ],
)
def test_front_matter_describes_the_page(matter):
    reading = read_markdown(f"{matter}\nFree.".encode())
    assert (reading.title, reading.author, f"{reading.published_at:%F}") == ("Fees: all", "Ana", "2024-03-21")
    assert [block.text for block in reading.blocks] == ["Free."]
    assert reading.front_matter == ["updated: 2024-03-21"]


def test_front_matter_keeps_its_summary_and_status_and_expands_no_alias():
    source = "---\na: &a [x, x]\ntitle: [*a, *a]\ndraft: true\ndescription: Parking costs $5 a day.\n---\nHi."
    reading = read_markdown(source.encode())
    assert [block.text for block in reading.blocks] == ["Parking costs $5 a day.", "Hi."]
    assert "x" not in reading.title
    assert reading.front_matter == ["draft: true"]


@pytest.mark.parametrize(
    ("reader", "source"),
    [
        (read_markdown, "1. A\n  - B\n    - C\n2. D"),
        (read_markdown, "- A\n - B\n  - C\n- D"),
        (read_text, "1. A\n  - B\n   - C\n2. D"),
        (read_html, "<ul><li>A</li><ul><li>B</li><ul><li>C</ul></ul><li>D</ul>"),
        (read_html, "".join(f'<ul class="lst-kix_a-{level}"><li>A</ul>' for level in (0, 1, 2, 0))),
    ],
)
def test_nested_items_keep_their_depth(reader, source):
    assert [depth for _kind, depth, _text in outline(reader, source)] == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("reader", "source"), [(read_markdown, "Why?\n: So."), (read_html, "<dl><dt>Why?<dd>So.</dl>")]
)
def test_an_answer_is_an_item_under_its_question(reader, source):
    assert outline(reader, source) == [("paragraph", 0, "Why?"), ("item", 0, "So.")]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<ul><li><input type=checkbox checked><p>A<li><input type=checkbox>B</ul>", "- ☒ A ¦ - ☐ B"),
        ('<ul><li><div class="checkbox checkbox-off"></div> <span>A</span></ul>', "- ☐ A"),
        ("<ul class=inline-task-list><li class=checked>A<li>B</ul>", "- ☒ A ¦ - ☐ B"),
        ("<ul><li role=checkbox aria-checked=true><img role=checkbox><p>A</ul>", "- ☒ A"),
        ("<ul><li><input type=checkbox><s>A</s><li>B</ul>", "- B"),
        ("<p>Car: Yes <input type=radio> No <input type=radio checked>", "Car: ☐ Yes ☒ No"),
        ("<label>Yes <input type=radio checked></label><label>No <input type=radio></label>", "☒ Yes ☐ No"),
        ("<table><tr><th>Task<th>Done<tr><td>Pay<td><input type=checkbox></table>", "Task: Pay; Done: ☐"),
        ("<input type=checkbox class=md-toggle><p>A", "A"),
        ("<label>Name</label><input value=Ana><input type=hidden value=b><input placeholder=c>", "Name: Ana"),
        ("Size: <select><option>S<option selected>M</select><textarea>Soon</textarea>", "Size: M Soon"),
        ("<style>.c1{text-decoration:line-through}</style>Pay <span class=c1>$3</span> $5", "Pay $5"),
        ("<table><tr><th>A<th>B<tr><td>1<td>2<tr><td>3<td hidden>4</table>", "A: 1; B: 2 ¦ A: 3"),
        ("<pre>Pay <del>$3 </del>$5</pre>", "Pay $5"),
        ("<h2>Fees<span class=mw-editsection>[edit]</span></h2>Low<sup><a href=#n>1</a></sup>", "Fees ¦ Low"),
        ("<p class=admonition-title>Note<p>Go <a href=https://a.test>here</a>", "Go here (https://a.test)"),
        ("<dl><dt>Key<dd><s>$1</s><dt>Hat<dd>$3</dl>", "Key ¦ Hat: $3"),
    ],
)
def test_html(source, expected):
    assert texts(read_html, source) == expected


@pytest.mark.parametrize("body", ["<p>It is free.", "<div>It is free.</div>", "<br>It is free."])
def test_a_heading_left_open_ends_at_its_body(body):
    blocks = outline(read_html, "<h2>Fees" + body * 50)
    assert blocks == [("heading", 0, "Fees"), *[("paragraph", 0, "It is free.")] * 50]


@pytest.mark.parametrize("tag", ["<div class=nav>", "<table><caption>", "<dl><dd>", "<h2><b>"])
def test_deep_nesting_is_read(tag):
    assert texts(read_html, tag * 1500 + "Free.") == "Free."


def test_what_would_grow_out_of_proportion_is_refused(settings):
    with pytest.raises(Unreadable, match="one inside another"):
        read_html(b"<div>" * 30_000)
    settings.LASTRO_MAX_UNPACKED_MB = 10
    with pytest.raises(Unreadable, match="MB of text"):
        read_markdown(b"|" + b"a" * 10_000 + b"|b|\n|-|-|\n" + b"|1|2|\n" * 300)


def html_table(*rows):
    head, *body = rows
    cells = [[f"<th>{cell}" for cell in head], *([f"<td>{cell}" for cell in row] for row in body)]
    return "<table>" + "".join("<tr>" + "".join(row) for row in cells) + "</table>"


def pipe_table(*rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], "-" * len(rows[0]), *rows[1:]])


@pytest.mark.parametrize(
    ("reader", "table", "strike"),
    [
        (read_html, html_table, "<del>{}</del>"),
        (read_html, html_table, '<p><span style="text-decoration:line-through">{}</span></p>'),
        (read_markdown, pipe_table, "~~{}~~"),
        (read_markdown, pipe_table, "~{}~"),
        (read_markdown, pipe_table, "**<s>{}</s>**"),
    ],
)
def test_a_struck_name_takes_its_row_or_column(reader, table, strike):
    struck = strike.format
    source = table(
        ["Plan", struck("Old"), struck("Cost") + " Fee"],
        [struck("Gold"), "1", "40"],
        ["7", "2", struck("$30")],
        ["8", "2", struck("Lead")],
        [struck("Tin") + " Zinc", "3", "25"],
    )
    assert texts(reader, source) == "Plan: 7 ¦ Plan: Zinc; Fee: 25"


@pytest.mark.parametrize(
    ("reader", "source"),
    [
        (read_markdown, "- Day\n- ~~Week~~:\n  - $9\n\n        code\n    - more\n- Year\n  - $5"),
        (read_markdown, "- Day\n- [ ] <del>Week</del>\n  - $9\n- Year\n\n  ~~old~~\n  - $5"),
        (read_markdown, "- Day\n- [~~Week~~](https://a.example)\n  - $9\n- ~~Old~~ Year\n  - $5"),
        (read_html, "<ul><li>Day<li><s>Week</s><ul><li><pre>a</pre><li>$9</ul><li>Year<ul><li>$5</ul></ul>"),
        (
            read_html,
            "<ul><li>Day<li><p><s>A</s></p><ul><li>$9</ul><li>Year<p><s>B</s></p><ul><li>$5</ul></ul>",
        ),
        (
            read_html,
            "<ul><li>Day<li class=line-through>Week</ul><ul class=lst-kix_a-1><li>$9</ul>"
            "<ul><li>Year</ul><ul class=lst-kix_a-1><li>$5</ul>",
        ),
    ],
)
def test_subitems_go_with_a_struck_item(reader, source):
    assert outline(reader, source) == [("item", 0, "- Day"), ("item", 0, "- Year"), ("item", 1, "- $5")]


def test_a_struck_term_takes_its_value():
    assert texts(read_html, "<dl><dt><s>Key</s><dd>$1<dt>Hat<dd>$3</dl>") == "Hat: $3"


def test_a_wrong_encoding_written_as_entities_is_repaired():
    words = "pol&Atilde;&shy;tica de f&Atilde;&copy;rias"
    reading = read_html(f"<title>{words}</title><p>{words}<pre>{words}</pre>".encode())
    assert [reading.title, *(block.text for block in reading.blocks)] == ["política de férias"] * 3

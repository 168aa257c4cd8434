import re
import shutil
import subprocess
from pathlib import Path

import docx
import numpy as np
import pytest
from PIL import Image

import heldout
from heldout import Estimate, InputError
from heldout.report.document import Bullets, Document, Figure, Paragraph, References, Section, TableBlock
from heldout.report.views import Views

needs_latex = pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX")
needs_office = pytest.mark.skipif(not (shutil.which("soffice") and shutil.which("pdftotext")), reason="needs soffice")
NAMES = ["[a] 5% & $x$", r"*\input{b} }{", "#_^~ <c>|", "--d ``e'' ,, !` ?`", '{ DDE "f" } </w:t>', "Åse Müller"]
SYMBOLS = "one − two χ three ≥ four ≤ five × six ± seven α"
GAIN = Estimate(-0.125, -0.221, 0.044, 0.95, "t", 100)
WIDE = TableBlock(["", *(f"model {at}" for at in range(12))], [[f"site {at}", *[GAIN] * 12] for at in range(40)])
NAMED = TableBlock(["", "gain", "remark"], [[name, GAIN, "a remark"] for name in NAMES], remarks=1)
FIGURE = Figure("A line.", lambda ax: ax.plot([0, 1]), (2, 1))
PROSE = [Paragraph(SYMBOLS), Paragraph("An aside.", is_aside=True), Bullets(NAMES), References(["Holm, 1979."])]
SECTIONS = [Section("Names", [NAMED, *PROSE]), Section("Folded", [FIGURE], is_folded=True), Section("Empty")]
DOCUMENT = Document("The title", ["The verdict."], SECTIONS, {"Data": "a fact"})
TEXTS = ["The title", "The verdict.", "Data: a fact", "An aside.", "Holm, 1979.", "Folded", "A line.", "a remark"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, document=DOCUMENT):
    Views(lambda: document, lambda: document, dict).write(path)


def of_blocks(*blocks):
    return Document("Title", [], [Section("Section", blocks)])


def text_of(pdf):
    return " ".join(subprocess.check_output(["pdftotext", "-layout", pdf, "-"], encoding="utf-8").split())


def compiled(path):
    """The text of its pages, on which nothing may stick out."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-jobname=out", path]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert re.findall("Overfull.*|Missing character.*", Path("out.log").read_text(errors="replace")) == []
    return text_of("out.pdf")


def test_word_holds_the_whole_document_as_text():
    write("report.docx")
    file = docx.Document("report.docx")
    styles = {paragraph.text: paragraph.style.name for paragraph in file.paragraphs}
    expected = {"The title": "Title", "Data: a fact": "Normal", "Folded": "Heading 1", "An aside.": "Note"}
    assert styles.items() >= (expected | {"Holm, 1979.": "Bibliography"} | dict.fromkeys(NAMES, "List Bullet")).items()
    assert "Empty" not in styles
    [table] = file.tables
    assert [[cell.text for cell in row.cells] for row in table.rows] == [
        ["", "gain", "remark"],
        *([name, "−0.125 (−0.221 to 0.044)", "a remark"] for name in NAMES),
    ]
    assert table.style.name == "Report Table" and len(file.element.xpath("//w:tblHeader")) == 1
    fields = file.element.xpath("//w:fldSimple/@w:instr | //w:instrText")
    assert [field.split()[:2] for field in fields] == [["SEQ", "Table"], ["SEQ", "Figure"]]
    [picture], [image] = file.inline_shapes, file.part.package.image_parts
    Path("figure.png").write_bytes(image.blob)
    assert Image.open("figure.png").width / picture.width.inches == pytest.approx(300, rel=0.01)


def test_word_shows_the_characters_that_xml_forbids():
    write("report.docx", of_blocks(Paragraph("a\0b\x1bc\ufffed\ud800한"), TableBlock(["\x08"], [["\uffff"]])))
    file = docx.Document("report.docx")
    assert file.paragraphs[2].text == r"a\x00b\x1bc\ufffed\ud800한"
    assert [row.cells[0].text for row in file.tables[0].rows] == [r"\x08", r"\uffff"]


def test_a_wide_table_is_cut_to_fit_and_loses_no_cell():
    write("report.docx", of_blocks(WIDE))
    file = docx.Document("report.docx")
    page, tables = file.sections[0], file.tables
    assert [cell.text for table in tables for cell in table.rows[0].cells[1:]] == WIDE.header[1:]
    for table in tables:
        assert sum(column.width for column in table.columns) <= 1.001 * (page.page_width - 2 * page.left_margin)
        assert [row.cells[0].text for row in table.rows[1:]] == [row[0] for row in WIDE.rows]


@needs_office
def test_an_office_suite_shows_it(tmp_path):
    write("report.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", "report.docx"], check=True)
    text = text_of("report.pdf")
    assert [part for part in [*TEXTS, *NAMES, SYMBOLS, "Table 1. Names"] if part not in text] == []


@needs_latex
def test_latex_holds_the_whole_document_as_text():
    write("100% my report.v2.tex")
    text = compiled(shutil.copy("100% my report.v2.tex", "copy.tex"))
    assert [part for part in [*TEXTS, SYMBOLS, "Table 1: Names", "−0.125 (−0.221 to 0.044)"] if part not in text] == []
    assert {name: text.count(name) for name in NAMES} == dict.fromkeys(NAMES, 2)


@needs_latex
def test_latex_runs_a_large_table_over_pages():
    write("report.tex", of_blocks(WIDE))
    assert compiled("report.tex").count("(−0.221 to 0.044)") == 12 * 40


@needs_latex
def test_pdflatex_prints_the_code_of_a_letter_that_it_lacks():
    table = TableBlock(["", *["한국어 모델"] * 4], [["남", *[GAIN] * 4], ["Да 🙂", *[GAIN] * 4]])
    write("report.tex", of_blocks(table, Paragraph(" ".join(map(chr, [*range(0xA1, 0x400), *range(0x2010, 0x2140)])))))
    text = compiled("report.tex")
    assert all(f"[U+{ord(letter):04X}]" in text for letter in "한국어모델남Да🙂")
    assert "한국어 모델" in Path("report.tex").read_text("utf-8")


def test_a_caption_says_if_no_font_has_a_letter():
    write("report.tex", of_blocks(Figure("A name.", lambda ax: ax.set_title("\U00013000"), (2, 1))))
    assert "letters that no installed font has" in Path("report.tex").read_text("utf-8")


@pytest.mark.parametrize("name", ["report.tex", "report.docx", "report-figure-1.pdf"])
def test_no_work_of_the_users_is_replaced(name):
    Path(name).write_text("my own")
    with pytest.raises(InputError, match="not written by heldout"):
        write(name.replace("-figure-1.pdf", ".tex"))
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "my own"}


def test_a_report_is_replaced_until_it_is_edited():
    for name in ("report.tex", "report.docx") * 2:
        write(name)
    Path("report.tex").write_text(Path("report.tex").read_text("utf-8").replace("verdict", "result"), "utf-8")
    file = docx.Document("report.docx")
    file.core_properties.last_modified_by = "An author"
    file.save("report.docx")
    for name in ("report.tex", "report.docx"):
        with pytest.raises(InputError, match="edited since"):
            write(name)


def test_reports_share_no_figure_file():
    for name in ("결과.tex", "보고서.tex", "a b.tex", "ab.tex"):
        write(name)
    assert len(list(Path().glob("*.pdf"))) == 4


RNG, EXAMPLES = np.random.default_rng(0), Path(__file__).parents[2] / "examples"
Y = RNG.integers(3, size=90)
X = RNG.normal(size=(90, 2)) + Y[:, None]
RESULTS = {
    "classes": lambda: heldout.evaluate(["lda", "knn"], X, Y, cv=3, by=Y[::-1]),
    "regression": lambda: heldout.score(X[:, 0], X[:, 1]),
    "selection": lambda: heldout.select(["lda", "knn"], X, Y > 0, method="holdout"),
    "gate": lambda: heldout.gate(heldout.score(Y > 0, X[:, 0] > 0), require="recall>=0.5"),
    "ranking": lambda: heldout.rank(dict(zip("abc", RNG.normal(size=(3, 12)), strict=True))),
    "matrices": lambda: heldout.from_confusion({"A": [[60, 10], [14, 56]], "B": [[70, 10], [32, 48]]}),
    "usability": lambda: heldout.ux.tasks(EXAMPLES / "ux" / "tasks.csv"),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_every_result_has_the_numbers_of_its_page(kind):
    result = RESULTS[kind]()
    for suffix in ("md", "docx", "tex"):
        result.report(f"report.{suffix}")
    shown = [
        " ".join(docx.Document("report.docx").element.xpath("//w:t/text()")),
        Path("report.tex").read_text("utf-8"),
    ]
    shown += [compiled("report.tex")] if shutil.which("pdflatex") and shutil.which("pdftotext") else []
    numbers = set(re.findall(r"\d+\.\d+", Path("report.md").read_text("utf-8")))
    assert numbers and [number for text in shown for number in numbers if number not in text] == []

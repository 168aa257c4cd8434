"""A Document as a Word file. Every look comes from a style, so a journal's template can replace it."""

import io
import re
from collections import Counter
from datetime import UTC, datetime
from html import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Mm, Pt, RGBColor

from heldout.report.document import Document, Paragraph, References
from heldout.report.paper import TEXT_WIDTH, PaperBlock, PaperFigure, PaperTable, paper_blocks
from heldout.words import printable
from heldout.writing.contents import MAKER

_W, _TWIPS_A_LINE = nsdecls("w"), TEXT_WIDTH * 1440
_ROOM_FOR_OTHER_FONTS = 1.3
_STYLES = {  # in points: the size, and the space before and after
    "Normal": (11, 0, 6),
    "Title": (17, 0, 12),
    "Heading 1": (13, 16, 6),
    "Heading 2": (11, 10, 4),
    "Caption": (10, 8, 6),
    "List Bullet": (11, 0, 3),
    "Bibliography": (10, 0, 3),
    "Note": (9, 0, 6),
    "Figure": (11, 8, 0),
    "Table Text": (9, 1, 1),
    "Table Number": (9, 1, 1),
}
_RULE = '<w:{} w:val="single" w:sz="{}" w:space="0" w:color="000000"/>'
_TABLE_STYLE = f"""<w:style {_W} w:type="table" w:customStyle="1" w:styleId="ReportTable">
<w:name w:val="Report Table"/><w:basedOn w:val="TableNormal"/>
<w:tblPr><w:tblBorders>{_RULE.format("top", 8)}{_RULE.format("bottom", 8)}</w:tblBorders></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders>{_RULE.format("bottom", 4)}</w:tcBorders></w:tcPr></w:tblStylePr>
</w:style>"""


def as_word(document: Document) -> bytes:
    writer = _WordWriter()
    writer.opening(document)
    for section in document.sections:
        if blocks := list(paper_blocks(section, "png")):
            writer.file.add_heading(_plain(section.title), 1)
            for block in blocks:
                writer.add(block)
    writer.file.save(saved := io.BytesIO())
    return saved.getvalue()


def _plain(text: str) -> str:
    """Without the characters that XML forbids."""
    return re.sub("[\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], printable(text))


def _run(text: str) -> str:
    return f'<w:r><w:t xml:space="preserve">{escape(_plain(text))}</w:t></w:r>'


class _WordWriter:
    def __init__(self) -> None:
        self.file, self._numbers = docx.Document(), Counter[str]()
        page, facts = self.file.sections[0], self.file.core_properties
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(1)
        facts.author, facts.comments, facts.last_modified_by = "", "", MAKER
        facts.created = facts.modified = datetime.now(UTC)
        self._define_styles()

    def _define_styles(self) -> None:
        styles = self.file.styles
        styles.element.append(parse_xml(_TABLE_STYLE))
        for name, (size, before, after) in _STYLES.items():
            if name not in styles:
                styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
            font, spacing = styles[name].font, styles[name].paragraph_format
            for of_theme in styles[name].element.xpath(".//w:rFonts | .//w:pBdr | .//w:contextualSpacing"):
                of_theme.getparent().remove(of_theme)
            font.name, font.size, font.color.rgb = "Times New Roman", Pt(size), RGBColor(0, 0, 0)
            spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
        styles["Caption"].font.bold = False
        styles["Table Number"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        figure, entry = styles["Figure"].paragraph_format, styles["Bibliography"].paragraph_format
        figure.alignment, figure.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
        entry.left_indent, entry.first_line_indent = Pt(18), Pt(-18)

    def opening(self, document: Document) -> None:
        self.file.core_properties.title = _plain(document.title)[:255]
        self.file.add_paragraph(_plain(document.title), "Title")
        for text in document.lead:
            self.file.add_paragraph(_plain(text))
        for name, text in document.facts.items():
            paragraph = self.file.add_paragraph()
            paragraph.add_run(f"{_plain(name)}: ", "Strong")
            paragraph.add_run(_plain(text))

    def add(self, block: PaperBlock) -> None:
        if isinstance(block, References):
            self.file.add_heading("References", 2)
        follows_table = self.file.element.body.sectPr.getprevious().tag.endswith("}tbl")
        if isinstance(block, PaperTable):
            self._caption("Table", block.caption)
            self._append(_table(block))
        elif isinstance(block, PaperFigure):
            run = self.file.add_paragraph(style="Figure").add_run()
            run.add_picture(io.BytesIO(block.data), Inches(block.share * TEXT_WIDTH))
            run.element.xpath(".//wp:docPr")[0].set("descr", _plain(block.caption))  # for screen readers
            self._caption("Figure", block.caption)
        else:
            if isinstance(block, Paragraph):
                texts, style = [block.text], "Note" if block.is_aside else "Normal"
            else:
                texts, style = list(block.items), "Bibliography" if isinstance(block, References) else "List Bullet"
            first, *_ = [self.file.add_paragraph(_plain(text), style) for text in texts]
            first.paragraph_format.keep_with_next = texts[0].endswith(":") or None
            if follows_table:  # a table has no space of its own below it
                first.paragraph_format.space_before = Pt(6)

    def _caption(self, kind: str, text: str) -> None:
        """Its number is a field, which Word counts anew in the paper that it is pasted into."""
        self._numbers[kind] += 1
        number = f'<w:fldSimple w:instr=" SEQ {kind} \\* ARABIC ">{_run(str(self._numbers[kind]))}</w:fldSimple>'
        look = f'<w:pPr><w:pStyle w:val="Caption"/>{"<w:keepNext/>" * (kind == "Table")}</w:pPr>'
        self._append(f"<w:p {_W}>{look}{_run(f'{kind} ')}{number}{_run(f'. {text}')}</w:p>")

    def _append(self, xml: str) -> None:
        self.file.element.body.sectPr.addprevious(parse_xml(xml))


def _table(table: PaperTable) -> str:
    """As XML, since python-docx has no call for header rows."""
    scale = min(_ROOM_FOR_OTHER_FONTS, 1 / sum(column.share for column in table.columns)) * _TWIPS_A_LINE
    widths, rows = [round(column.share * scale) for column in table.columns], []
    for number, row in enumerate(table.rows, 1):
        keep = "<w:keepNext/>" * (number < (2 if table.is_long else len(table.rows)))
        cells, align = [], '<w:vAlign w:val="bottom"/>' * (number == 1)
        for lines, width, column in zip(row, widths, table.columns, strict=True):
            look = f'<w:pPr><w:pStyle w:val="{"TableText" if column.is_text else "TableNumber"}"/>{keep}</w:pPr>'
            text = f"<w:p>{look}{'<w:r><w:br/></w:r>'.join(map(_run, lines))}</w:p>"
            cells.append(f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{align}</w:tcPr>{text}</w:tc>')
        rows.append(f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * (number == 1)}</w:trPr>{''.join(cells)}</w:tr>")
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl {_W}><w:tblPr><w:tblStyle w:val="ReportTable"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        '<w:tblLayout w:type="fixed"/><w:tblLook w:val="0620" w:firstRow="1" w:noHBand="1" w:noVBand="1"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )

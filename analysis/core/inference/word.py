"""Results as a Word file, laid out as the seventh edition of the APA's manual asks."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph

from analysis.core.inference.results import Result, Table

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
FONT = "Times New Roman"
# In inches: a US Letter page, and a cell at 10 points.
SHORT_SIDE, LONG_SIDE, MARGIN = 8.5, 11, 1
CHARACTER, PADDING = 0.073, 0.17
HALF_WIDTH = " .,[]ijlt"
UPRIGHT, SIDEWAYS = SHORT_SIDE - 2 * MARGIN, LONG_SIDE - 2 * MARGIN
# A row's name wraps beyond this, and any other cell beyond half of it.
LONGEST_LINE = 34
# A table with no more rows than this is never split between pages.
SHORT_TABLE = 25

# Latin letters that stand for statistics are italic. A scale may be called N too, so in running
# text a letter counts only where a figure follows.
_LETTERS = r"(?<![A-Za-z])(Mdn|SD|SE|OR|df|[MNRFVnprbtd])"
SYMBOL_IN_TEXT = re.compile(_LETTERS + r"(?=²|\(\d| [=<>] [−.\d])")
SYMBOL_IN_A_NOTE = re.compile(_LETTERS + r"(?=²|\(\d| [=<>] [−.\d]| is | tests |, and p )")
SYMBOL_IN_A_HEADING = re.compile(_LETTERS + r"(?=²?$)")
NO_SYMBOL = re.compile("(?!)")
NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class Manuscript:
    """Add its parts in order, then take its `content()`. Tables are numbered as they come."""

    def __init__(self, title: str) -> None:
        self._document, self._tables, self._width = docx.Document(), 0, UPRIGHT
        _define_styles(self._document)
        _set_page(self._document.sections[0], UPRIGHT)
        _number_pages(self._document.sections[0])
        about = self._document.core_properties
        about.author = about.comments = ""
        about.created = about.modified = datetime.now(UTC)
        self.heading(title, level=1)

    def heading(self, text: str, level: int = 2) -> None:
        self._turn_to(UPRIGHT)
        _write(self._document.add_paragraph(style=f"Heading {level}"), text)

    def paragraph(self, text: str, lead: str = "") -> None:
        """`lead` is a bold heading that runs into the text."""
        self._turn_to(UPRIGHT)
        paragraph = self._document.add_paragraph(style="Body Text")
        if lead:
            paragraph.add_run(NOT_IN_XML.sub("", f"{lead} ")).bold = True
        _write(paragraph, text, SYMBOL_IN_TEXT)

    def result(self, result: Result) -> None:
        self.paragraph(result.obstacle or result.sentence)
        for warning in result.warnings:
            self.paragraph(warning, lead="Caution.")
        for table in result.tables:
            self.table(table)

    def table(self, table: Table) -> None:
        """A wide one lies sideways, and continues in further panels if it still does not fit."""
        self._tables += 1
        widths = _widths(table)
        self._turn_to(UPRIGHT if sum(widths) <= UPRIGHT else SIDEWAYS)
        for at, columns in enumerate(_panels(widths, self._width)):
            label = f"Table {self._tables}" + " (continued)" * bool(at)
            self._document.add_paragraph(label, "Table Number")
            _write(self._document.add_paragraph(style="Table Title"), table.title)
            self._panel(table, columns, [widths[column] for column in columns])
        note = self._document.add_paragraph(style="Table Note")
        if table.note:
            note.add_run("Note. ").italic = True
            _write(note, table.note, SYMBOL_IN_A_NOTE)

    def content(self) -> bytes:
        self._document.save(file := io.BytesIO())
        return file.getvalue()

    def _panel(self, table: Table, columns: list[int], widths: list[float]) -> None:
        grid = self._document.add_table(0, len(columns))
        grid.autofit = False
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = Inches(width * self._width / sum(widths))
        # A row of the lower triangle has nothing to show in a later panel.
        body = [row for row in table.rows if len(row) == 1 or any(row[at] for at in columns[1:])]
        is_grouped = any(len(row) == 1 for row in body)
        for number, texts in enumerate([table.columns, *body]):
            row, is_head, is_last = grid.add_row(), number == 0, number == len(body)
            cells = row.cells
            stays = bool(table.note) if is_last else is_head or len(body) <= SHORT_TABLE
            row._tr.get_or_add_trPr().extend(
                map(OxmlElement, ["w:cantSplit", *["w:tblHeader"] * is_head])
            )
            if len(texts) == 1:
                cells = (cells[0].merge(cells[-1]),)
            for cell, at in zip(cells, columns, strict=False):
                _rule(cell, ["top"] * is_head + ["bottom"] * (is_head or is_last))
                paragraph = cell.paragraphs[0]
                # By ID, since python-docx would search all styles for a name, for every cell.
                paragraph._p.style = "TableFigure" if at else "TableText"
                if stays or len(texts) == 1:
                    paragraph.paragraph_format.keep_with_next = True
                if is_grouped and not (at or is_head or len(texts) == 1):
                    paragraph.paragraph_format.left_indent = Inches(0.15)
                _write(paragraph, texts[at], SYMBOL_IN_A_HEADING if is_head else NO_SYMBOL)

    def _turn_to(self, width: float) -> None:
        if width != self._width:
            self._width = width
            _set_page(self._document.add_section(), width)


def _write(paragraph: Paragraph, text: str, symbol: re.Pattern[str] = NO_SYMBOL) -> None:
    for at, piece in enumerate(symbol.split(NOT_IN_XML.sub("", text))):
        if piece:
            paragraph.add_run(piece).italic = True if at % 2 else None


def _widths(table: Table) -> list[float]:
    def width(heading: str, cells: Sequence[str], most: int) -> float:
        lines = [*heading.split(), *(line for cell in cells for line in cell.splitlines())]
        lengths = (len(line) - sum(map(line.count, HALF_WIDTH)) / 2 for line in lines)
        return min(max(lengths, default=0), most) * CHARACTER + PADDING

    full = [row for row in table.rows if len(row) > 1]
    return [
        width(heading, [row[at] for row in full], LONGEST_LINE // 2 if at else LONGEST_LINE)
        for at, heading in enumerate(table.columns)
    ]


def _panels(widths: list[float], room: float) -> Iterator[list[int]]:
    """Runs of columns that fit, each with the first column again.

    >>> list(_panels([2, 3, 3, 3], room=9))
    [[0, 1, 2], [0, 3]]
    """
    panel = [0]
    for column in range(1, len(widths)):
        if sum(widths[at] for at in (*panel, column)) > room:
            yield panel
            panel = [0]
        panel.append(column)
    yield panel


def _rule(cell: Any, sides: list[str]) -> None:
    if sides:
        line = {qn("w:val"): "single", qn("w:sz"): "6", qn("w:color"): "000000"}
        cell._tc.get_or_add_tcPr().append(borders := OxmlElement("w:tcBorders"))
        borders.extend(OxmlElement(f"w:{side}", line) for side in sides)


def _number_pages(section: Any) -> None:
    paragraph = section.header.paragraphs[0]
    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    paragraph._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))


def _set_page(section: Any, width: float) -> None:
    is_upright = width == UPRIGHT
    section.orientation = WD_ORIENT.PORTRAIT if is_upright else WD_ORIENT.LANDSCAPE
    section.page_width = Inches(SHORT_SIDE if is_upright else LONG_SIDE)
    section.page_height = Inches(LONG_SIDE if is_upright else SHORT_SIDE)
    section.left_margin = section.right_margin = Inches(MARGIN)
    section.top_margin = section.bottom_margin = Inches(MARGIN)


def _define_styles(document: Any) -> None:
    styles = document.styles

    def define(
        name: str, size: int = 12, bold: bool = False, italic: bool = False, **layout: Any
    ) -> None:
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # The template's headings name a theme's font, which would win over ours.
        style.element._remove_rPr()
        font = style.font
        font.name, font.size, font.bold, font.italic = FONT, Pt(size), bold, italic
        font.color.rgb = RGBColor(0, 0, 0)
        plain = {"line_spacing": 2, "space_before": Pt(0), "space_after": Pt(0)}
        for setting, value in (plain | layout).items():
            setattr(style.paragraph_format, setting, value)

    in_a_cell: dict[str, Any] = {
        "size": 10,
        "line_spacing": 1,
        "space_before": Pt(2),
        "space_after": Pt(2),
    }
    define("Normal")
    define("Body Text", first_line_indent=Inches(0.5))
    define("Heading 1", bold=True, alignment=WD_ALIGN_PARAGRAPH.CENTER)
    define("Heading 2", bold=True)
    define("Table Number", bold=True, keep_with_next=True, space_before=Pt(12))
    define("Table Title", italic=True, keep_with_next=True)
    define("Table Note", size=10, line_spacing=1, space_before=Pt(6), space_after=Pt(18))
    define("Table Text", **in_a_cell)
    define("Table Figure", **in_a_cell, alignment=WD_ALIGN_PARAGRAPH.CENTER)

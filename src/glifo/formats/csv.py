"""A page's tables as comma-separated values, with a blank line between two."""

import csv
import io
import re

from glifo.blocks import Table
from glifo.document import Page
from glifo.formats.format import Format

_FORMULA = re.compile(r"\s*[-+=@－＋＝＠]")
# A signed amount, or dashes for none. It has no name, bracket or second operator, so there is nothing to run.
_AMOUNT = re.compile(r"[-+] ?[$£€¥]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)? ?[%$£€¥]?|-+|\+")


def _page(page: Page, name: str, number: int) -> str:
    return "\n".join(map(for_spreadsheet, page.tables))


def for_spreadsheet(table: Table, separator: str = ",") -> str:
    writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in table.rows)
    return text.getvalue()


def _inert(cell: str) -> str:
    """An apostrophe in front keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _AMOUNT.fullmatch(cell) else cell


FORMAT = Format(".csv", _page, between="\n", keeps_empty_pages=False)

"""Rows of a text file whose cells may not lie under their headers."""

import numpy as np

from spreadable.files.cells.reading import Unreadable
from spreadable.files.tables.account import Account
from spreadable.files.tables.layout import Table, filled_cells
from spreadable.logic.columns import Mask


def misaligned(table: Table, account: Account) -> Mask:
    """The rows with too many cells or an unclosed quote. Too few is usual where the last are blank."""
    grid = table.grid
    if grid.widths is None or not len(table.positions):
        return np.zeros(len(table.positions), bool)
    widths, named = grid.widths[table.positions], int(grid.widths[table.header_at])
    unclosed = np.isin(table.positions, grid.unclosed)
    long = (widths > named) & ~unclosed
    if long.any() and np.bincount(widths).argmax() > named:  # Every row may end in a separator.
        long &= (filled_cells(table.cells[:, named:]) > 0) | (widths > np.bincount(widths).argmax())
    mark = {",": "comma", ";": "semicolon", "\t": "tab"}.get(grid.separator, grid.separator)
    unsure = "so its values count as unknown."
    for rows, why in (
        (
            long,
            Unreadable(f"The row has more cells than the header, {unsure}", f"Quote any value that holds a {mark}."),
        ),
        (unclosed, Unreadable(f"A quote in this row never closes, {unsure}", "Close it, or take it out.")),
    ):
        account.complain(None, int(rows.sum()), ((line, None, why) for line in table.lines[rows]))
    last_named = max(place for place, header in enumerate(table.header, 1) if header)
    account.warn_of_rows(
        table.lines[(widths < last_named) & ~unclosed],
        "Fewer cells than the header, so the last columns were taken as blank",
        "Check that no value has slipped into the wrong column.",
    )
    return long | unclosed

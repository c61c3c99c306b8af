"""Files that hold several tables, one under another."""

from timeseries_course.reading.cells import Grid
from timeseries_course.reading.dates import is_date
from timeseries_course.reading.layout import Table
from timeseries_course.reading.refusal import Arguments, Refusal
from timeseries_course.series.checking import whole_number


def one_of_the_tables(
    grid: Grid, found: Table, number: int | None, name: str, missing: list
) -> Grid:
    """The part of the grid that holds table `number`, or else the only one headed `name`.

    `found` is the whole grid, taken as one table.
    """
    cells = grid.cells
    # A later table starts after an empty line. Its first full row is a header, with no data in it.
    blocks = (cells.index.to_series().diff() != 1).cumsum()
    within = cells.loc[found.rows.index[0] + 1 : found.rows.index[-1]]
    within = within[blocks[within.index] > blocks[found.rows.index[0]]]
    is_full = ((within != "").sum(axis=1) > 1) & ~within[0].str.startswith("#")
    tops = within[is_full].groupby(blocks).head(1)
    is_repeat = tops.eq(found.header).all(axis=1)
    text = tops.stack().astype(object)
    is_data = (text.str.match(r"\W*\d") | is_date(text, None)).groupby(level=0).any()
    headers = tops[(is_repeat | ~is_data) & ~tops.isin(missing).any(axis=1)]
    starts = blocks.diff().ne(0) & blocks.isin(blocks[headers.index])
    tables = [table for _, table in cells.groupby(starts.cumsum())]

    if number is not None:
        return grid._replace(cells=tables[whole_number("table", number, 1, len(tables)) - 1])
    if len(tables) == 1:
        return grid
    named = [table for table in tables if name and table.head(10).eq(name).any(axis=None)]
    if len(named) == 1:
        return grid._replace(cells=named[0])
    ways_out: dict[str, Arguments] = {
        f"For the table on lines {table.index[0]} to {table.index[-1]}": {"table": place}
        for place, table in enumerate(tables[:5], 1)
    }
    if is_repeat[headers.index].all() and not found.was_wide:
        dates = found.rows[found.date_columns[0]]
        labels = dates[~dates.str.contains(r"\d")].unique().tolist()
        ways_out["If each table continues the one above it"] = {"missing": labels}
    raise Refusal(f"The file holds {len(tables)} tables, one under another.", ways_out)

"""Put a table of results in its place in docs/benchmarks.md."""

import re
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "benchmarks.md"
Table = list[dict[str, str]]


def publish(section: str, rows: Table) -> None:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
    print(table, flush=True)
    place = re.compile(rf"(<!-- {section} -->\n)(?:\n(?:\|.*\n)+)?")
    page, found = place.subn(lambda match: f"{match[1]}\n{table}", PAGE.read_text("utf-8"))
    if not found:
        raise LookupError(f"{PAGE.name} has no <!-- {section} --> line.")
    PAGE.write_text(page, "utf-8")

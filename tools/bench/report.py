"""Put a table of results in its place in the docs."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
Table = list[dict[str, str]]


def publish(section: str, rows: Table) -> None:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
    print(table, flush=True)
    place = re.compile(rf"(<!-- {section} -->\n)(?:\n(?:\|.*\n)+)?")
    for page in DOCS.glob("*.md"):
        text, found = place.subn(lambda match: f"{match[1]}\n{table}", page.read_text("utf-8"))
        if found:
            page.write_text(text, "utf-8")
            return
    raise LookupError(f"No page in docs has a <!-- {section} --> line.")

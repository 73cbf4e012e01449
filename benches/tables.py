"""Markdown tables, and their places in the docs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def publish(name: str, text: str, page: Path | None) -> None:
    """Prints `text`, and puts it between `<!-- name -->` and `<!-- end -->` in `page`."""
    print(text)
    if page:
        place = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
        updated, count = place.subn(
            lambda found: found[1] + text + found[2], page.read_text("utf-8")
        )
        if count != 1:
            raise SystemExit(f"{page} has no place marked <!-- {name} -->")
        page.write_text(updated, "utf-8")

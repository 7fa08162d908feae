"""Benchmarks print their results as Markdown, ready for the docs."""

import pandas as pd


def print_table(title: str, table: pd.DataFrame) -> None:
    """The index is the first column."""
    header = [table.index.name or "", *table.columns]
    rows = [header, ["---"] * len(header), *table.itertuples()]
    print(f"\n{title}\n")
    print("\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows), flush=True)

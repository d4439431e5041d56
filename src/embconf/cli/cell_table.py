"""The per-cell table as CSV."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from embconf.io.results import Results, all_slots
from embconf.io.spreadsheet import as_text


def write_table(results: Results, path: Path) -> None:
    obs = results.adata.obs
    names = [name for slot, name in all_slots(results.key) if slot == "obs" and name in obs]
    table = obs[[name for name in names if results.store.owns("obs", name)]].copy()
    if results.label_key is not None:
        table.insert(0, results.label_key, results.labels())
    write_csv(table, path)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    for name in table.select_dtypes("category"):
        table[name] = table[name].cat.rename_categories(as_text)
    table.index = pd.Index(table.index.map(as_text), name="cell")
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    table.rename(columns=as_text).to_csv(path, encoding="utf-8-sig")

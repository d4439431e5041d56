"""`embconf score`."""

from __future__ import annotations

from contextlib import nullcontext
from json import dumps
from pathlib import Path
from typing import Any

from embconf.cli.cell_table import write_table
from embconf.cli.outputs import check_apart, is_in_place, staged
from embconf.cli.reading import opened
from embconf.cli.summary import describe, say, summarise
from embconf.cli.tables import Tables
from embconf.cli.writing import check_writable, write_with
from embconf.io import log
from embconf.io.results import all_slots, read_results
from embconf.report.findings import Findings
from embconf.tl import confidence, query

_NOT_FOR_QUERIES = ("neighbors_key", "n_neighbors", "mask_obs")


def run(
    input: Path | Tables,
    *,
    output: Path | None = None,
    csv: Path | None = None,
    json: Path | None = None,
    reference: str | None = None,
    batch_key: str | None = None,
    key: str,
    force: bool,
    **scoring: Any,
) -> None:
    paths = [path for path in (output, csv, json) if path is not None]
    if not paths:
        raise ValueError("There is nowhere to write the scores. Pass -o, --csv or --json.")
    check_apart(paths, [] if is_in_place(input, output) else [input])
    check_apart(paths, [Path(reference)] if reference and Path(reference).exists() else [])
    with staged(paths, force=force) as scratch, opened(input) as adata:
        if output is not None:
            check_writable(adata, all_slots(key), input, output)
        if reference is None:
            confidence(adata, key_added=key, **scoring)
        else:
            _score_query(adata, reference, key, scoring)
        results = read_results(adata, key)
        with log.running(scoring.get("n_jobs")):
            summary = summarise(Findings(results, None, batch_key))
        if csv is not None:
            write_table(results, scratch[csv])
        if json is not None:
            scratch[json].write_text(dumps(summary, indent=2) + "\n", encoding="utf-8")
        if output is not None:
            write_with(
                adata, all_slots(key), input, scratch[output], as_zarr=output.suffix == ".zarr"
            )
    say(f"{describe(summary)}\nWrote {', '.join(map(str, paths))}")


def _score_query(adata: Any, reference: str, key: str, scoring: dict[str, Any]) -> None:
    if others := [f"`{name}`" for name in _NOT_FOR_QUERIES if name in scoring]:
        raise ValueError(f"--reference does not go with {' or '.join(others)}. Drop one.")
    is_column = reference in adata.obs.columns and not Path(reference).exists()
    with nullcontext(reference) if is_column else opened(Path(reference)) as cells:
        query(adata, cells, key_added=key, **scoring)

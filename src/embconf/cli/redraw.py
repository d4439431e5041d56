"""`embconf redraw`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pandas as pd

from embconf.cli.cell_table import write_csv
from embconf.cli.outputs import check_apart, is_in_place, staged
from embconf.cli.reading import opened
from embconf.cli.summary import say
from embconf.cli.tables import Tables
from embconf.cli.writing import check_writable, write_with
from embconf.io.maps import technique_name
from embconf.io.redrawn import read_redrawn, redrawn_slots
from embconf.report.words.redrawn import describe_change
from embconf.tl import redraw


def run(
    input: Path | Tables,
    *,
    output: Path | None = None,
    csv: Path | None = None,
    technique: str = "tsne",
    key: str | None = None,
    force: bool,
    **options: Any,
) -> None:
    paths = [path for path in (output, csv) if path is not None]
    if not paths:
        raise ValueError("There is nowhere to write the map. Pass -o or --csv.")
    check_apart(paths, [] if is_in_place(input, output) else [input])
    key = key or f"X_{technique}_redrawn"
    slots = [*redrawn_slots(key), ("obsm", f"{key}_stamps"), ("uns", key)]
    options.pop("label_key", None)  # Tables bring one, and the map reads none.
    with staged(paths, force=force) as scratch, opened(input) as adata:
        if output is not None:
            check_writable(adata, slots, input, output)
        redraw(adata, technique, key_added=key, **options)
        redrawn = read_redrawn(adata, key)
        if csv is not None:
            columns = [f"{technique}_{axis}" for axis in (1, 2)]
            write_csv(pd.DataFrame(adata.obsm[key], adata.obs_names, columns), scratch[csv])
        if output is not None:
            write_with(adata, slots, input, scratch[output], as_zarr=output.suffix == ".zarr")
    lines = [f"Drew a {technique_name(technique)} as {key!r}.", *describe_change(redrawn.measures)]
    say("\n".join([*lines, f"Wrote {', '.join(map(str, paths))}"]))

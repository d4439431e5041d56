"""`embconf report`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from embconf import pl
from embconf.cli.outputs import check_apart, staged
from embconf.cli.reading import opened
from embconf.cli.stored_options import options_to_score_with
from embconf.cli.summary import describe, say, summarise
from embconf.cli.tables import Tables
from embconf.io.results import read_results
from embconf.tl import confidence


def run(
    input: Path | Tables,
    *,
    output: Path,
    batch_key: str | None = None,
    key: str,
    force: bool,
    **scoring: Any,
) -> None:
    check_apart([output], [input])
    with staged([output], force=force) as scratch, opened(input) as adata:
        if (options := options_to_score_with(adata, key, scoring)) is not None:
            confidence(adata, key_added=key, **options)
        if output.suffix.lower() == ".pdf":
            plt.switch_backend("agg")
            plt.close(pl.summary(adata, batch_key=batch_key, key=key, save=scratch[output]))
        else:
            pl.explore(adata, batch_key=batch_key, key=key, save=scratch[output])
        summary = summarise(read_results(adata, key), batch_key, scoring.get("n_jobs"))
    say(f"{describe(summary)}\nWrote {output}")

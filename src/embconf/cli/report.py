"""`embconf report`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from embconf.cli.outputs import check_apart, staged
from embconf.cli.reading import opened
from embconf.cli.stored_options import options_to_score_with
from embconf.cli.summary import describe, say, summarise
from embconf.cli.tables import Tables
from embconf.io import log
from embconf.io.results import read_results
from embconf.pl._explore import page_of
from embconf.pl._summary import draw_sheet
from embconf.report.findings import Findings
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
        with log.running(scoring.get("n_jobs")):
            findings = Findings(read_results(adata, key), None, batch_key)
            write_report(findings, scratch[output])
            summary = summarise(findings)
    say(f"{describe(summary)}\nWrote {output}")


def write_report(findings: Findings, path: Path) -> None:
    if path.suffix.lower() != ".pdf":
        page_of(findings).save(path)
        return
    plt.switch_backend("agg")
    draw_sheet(findings).savefig(path, format="pdf")
    plt.close()

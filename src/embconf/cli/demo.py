"""`embconf demo`."""

from __future__ import annotations

from itertools import count
from pathlib import Path

import matplotlib.pyplot as plt
import scanpy as sc

from embconf import pl
from embconf.cli.outputs import staged
from embconf.cli.report import write_report
from embconf.cli.summary import describe, say, summarise
from embconf.io import log
from embconf.io.results import read_results
from embconf.report.findings import Findings
from embconf.tl import confidence

_FIGURES = ("heatmap", "errors", "reasons", "boxplot", "profile", "filtering")


def run(*, output: Path | None = None, force: bool) -> None:
    folder = output or _default_folder(force=force)
    folder.mkdir(parents=True, exist_ok=True)
    figures, page = {name: folder / f"{name}.png" for name in _FIGURES}, folder / "report.html"
    pdf = folder / "report.pdf"
    plt.switch_backend("agg")
    with staged([*figures.values(), page, pdf], force=force) as scratch:
        say("Making a t-SNE of the 700 blood cells (10x Genomics) that come with scanpy.")
        adata = sc.datasets.pbmc68k_reduced()
        sc.tl.tsne(adata)
        confidence(adata, "bulk_labels")
        for name, path in figures.items():
            getattr(pl, name)(adata, show=False)
            plt.savefig(scratch[path], dpi=150, bbox_inches="tight")
            plt.close()
        with log.running(None):
            findings = Findings(read_results(adata))
            for path in (page, pdf):
                write_report(findings, scratch[path])
            summary = summarise(findings)
    say(f"Saved {len(figures)} figures in {folder}. Open {page} to explore the map.\n")
    say(f"{describe(summary)}\nAll of this is on one page in {pdf}")


def _default_folder(*, force: bool) -> Path:
    folders = (Path("embconf_demo" + (f"_{n}" if n > 1 else "")) for n in count(1))
    return next(folder for folder in folders if force or not folder.exists())

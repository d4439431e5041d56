"""What a run found, for JSON and for the terminal."""

from __future__ import annotations

import sys
import textwrap
from typing import Any

import numpy as np
import scanpy as sc

import embconf
from embconf.report.findings import Findings
from embconf.report.words.methods import methods
from embconf.report.words.verdict import state_of, verdict


def summarise(findings: Findings) -> dict[str, Any]:
    results = findings.results
    confidence = results.values("confidence")
    summary: dict[str, Any] = {
        "embconf_version": embconf.__version__,
        "key": results.key,
        "params": {name: np.asarray(value).item() for name, value in results.params.items()},
        "in_sample": results.in_sample,
        "verdict": results.verdict if state_of(findings) == results.verdict else "flawed",
        "summary": " ".join(verdict(findings)),
        "methods": methods(findings),
        "n_cells": len(confidence),
        "n_scored": int(np.isfinite(confidence).sum()),
        "median_confidence": float(np.nanmedian(confidence)),
        "mean_npr": float(np.nanmean(results.values("npr"))),
        "reasons": results.column("reason").value_counts(sort=False).to_dict(),
    }
    if results.label_key is not None:
        summary["n_erroneous"] = int(results.column("erroneous").sum())
    return summary


def describe(summary: dict[str, Any]) -> str:
    params = summary["params"]
    reasons = ", ".join(f"{n:,} {reason}" for reason, n in summary["reasons"].items() if n)
    lines = [
        f"Scored {summary['n_scored']:,} of {summary['n_cells']:,} cells on {params['basis']!r} "
        f"with the model {params['model']!r}.",
        f"  compared with      {params['source']}",
        f"  verdict            {summary['verdict'] or 'none stored; score again for one'}",
        f"  median confidence  {summary['median_confidence']:.2f}",
        f"  mean NPR           {summary['mean_npr']:.2f}",
        f"  reasons            {reasons}",
    ]
    if "n_erroneous" in summary:
        lines.append(f"  erroneous          {summary['n_erroneous']:,} by {params['label_key']!r}")
    return "\n".join(
        [*lines, "", textwrap.fill(summary["summary"], 88, break_on_hyphens=False), ""]
    )


def say(text: str) -> None:
    """Print, unless `--quiet` was given."""
    if sc.settings.verbosity >= sc.Verbosity.warning:
        # On Windows, redirected output is in a code page that lacks most characters.
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)

"""The verdict on a map, in a few plain sentences."""

from __future__ import annotations

import numpy as np
import pandas as pd

from embconf.cells.reasons import DOUBTFUL
from embconf.cells.verdict import CAUSES, WARNINGS
from embconf.groups.islands import MIN_ISLAND
from embconf.report.findings import Findings
from embconf.report.words.cells import FOREIGN, REASONS, describe_novel
from embconf.report.words.notes import in_sample_notes, result_notes
from embconf.report.words.phrases import N_NAMED, group_name, listed, map_name, share_of_cells
from embconf.report.words.shapes import describe_islands, describe_link, describe_stability

#: A map is shattered if this many of its islands are unsupported, and they are most of them.
_SHATTERED_FROM = 8
#: Islands with a fault mark the whole map if they hold this share of the cells.
_MUCH = 0.1
#: A group is named if this share of its cells are in doubt.
_NAMED_FROM = 0.5


def verdict(findings: Findings) -> list[str]:
    results, state = findings.results, state_of(findings)
    notes = result_notes(results) + in_sample_notes([results])
    notes = [note for note in notes if note not in {*WARNINGS.values(), FOREIGN}]
    sentences = [_headline(findings, state), *(f"{note}." for note in notes)]
    if state == "unrelated":
        return [*sentences, f"{CAUSES}.", "Next, find out which, and draw or score the map again."]
    if results.reference is not None:
        sentences.append(describe_novel(findings.reasons))
    sentences += _doubtful_groups(findings)
    if findings.islands is not None:
        sentences += describe_islands(findings.islands.table)
    elif results.was_filtered and results.reference is None:
        sentences.append("Its islands were not tested, since filtering cells makes gaps.")
    if findings.links is not None:
        contacts = findings.links.table.query("verdict == 'false_contact'")
        sentences += map(describe_link, contacts.head(2).itertuples())
    if (distortion := findings.distortion) is not None:
        sentences += [distortion.record["sizes"], distortion.record["distances"]]
    elif findings.has_shapes:
        sentences.append(
            "Sizes and distances may not be read: there is no matrix to check them by."
        )
    if (stability := findings.stability) is not None:
        sentences.append(describe_stability(stability.table, stability.record["n_maps"]))
    return [*sentences, _next_step(findings, state)]


def state_of(findings: Findings) -> str | None:
    """Return the stored verdict, unless the islands or a query's reference show worse."""
    stored = findings.results.verdict
    if findings.results.is_foreign:
        return "foreign"
    if stored == "unrelated" or findings.islands is None:
        return stored
    table = findings.islands.table
    false = table["verdict"] == "unsupported"
    # Only the smaller side of a tear counts, so that one speck does not tear a map.
    came_off = table.index.get_indexer(table["nearest"]) < np.arange(len(table))
    if not _is_much(table, false & came_off):
        return stored
    if false.sum() >= max(_SHATTERED_FROM, len(table) / 2):
        return "shattered"
    return "flawed" if stored == "flawed" else "torn"


def _is_much(islands: pd.DataFrame, rows: pd.Series) -> bool:
    return islands["n_cells"][rows].sum() >= _MUCH * islands["n_cells"].sum()


def _headline(findings: Findings, state: str | None) -> str:
    name, reasons = map_name(findings.results), findings.reasons
    name = (
        f"The {name}" if findings.results.reference is None else f"The projection onto the {name}"
    )
    misplaced = share_of_cells(np.sum(reasons == "misplaced"), np.sum(~reasons.isna()))
    return {
        None: f"{name} misplaces {misplaced}; score it again for a verdict.",
        "sound": f"{name} is sound: it misplaces {misplaced}.",
        "flawed": f"{name} is flawed: it misplaces {misplaced}.",
        "torn": f"{name} is torn: it draws gaps that the data lacks, and misplaces {misplaced}.",
        "shattered": f"{name} is shattered: the data has no gap around most of its islands.",
        "foreign": f"{name} may not be read: the reference is unlike most of its cells.",
        "unrelated": f"{name} is unrelated to the data, so nothing on it may be read.",
    }[state]


def _doubtful_groups(findings: Findings) -> list[str]:
    table = findings.table
    table = table[(table["doubtful"] >= _NAMED_FROM) & (table["n_cells"] >= MIN_ISLAND)]
    table = table.drop(index="novel", errors="ignore") if findings.groupby is None else table
    if table.empty:
        return []
    doubts = pd.crosstab(findings.groups, findings.reasons).filter(DOUBTFUL)
    names = [
        f"{group_name(name)} ({share:.0%} in doubt: {REASONS[doubts.loc[name].idxmax()][0]})"
        for name, share in table["doubtful"].items()
    ]
    return [f"Trust least the places of {listed(names, N_NAMED)}."]


def _next_step(findings: Findings, state: str | None) -> str:
    results, islands = findings.results, findings.islands
    if results.reference is not None:
        if results.reference["offset"] == "unlike":
            return "Next, integrate the query with the reference, and draw one map of both."
        if (findings.reasons == "novel").any():
            return "Next, cluster the novel cells by themselves, and take no label for them."
        return "Next, take the reference's labels only for cells that are ok."
    if (
        islands is not None
        and "batch" in islands.table
        and _is_much(islands.table, islands.table["batch"].notna())
    ):
        return "Next, unless the batches differ by design, integrate them and draw the map again."
    if state in {"shattered", "torn", "flawed"} and not map_name(results).startswith("redrawn"):
        remedy = "more neighbours" if results.matrix is None else "embconf's redraw"
        return f"Next, draw the map again with {remedy}."
    if islands is not None and (islands.table["verdict"] == "unsupported").any():
        return "Next, treat islands without a gap as part of their nearest, for want of evidence."
    return "Next, use the map as it is, and fade the doubtful cells in figures."

"""Is the island test right, and are its p-values? `python -m benchmarks.islands`"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import embconf
from benchmarks import datasets, gapless
from benchmarks.any_map import BASES, with_speck
from benchmarks.tables import show
from embconf.groups.batches import batch_shares
from embconf.groups.islands import find_islands
from embconf.groups.layout import Data, Layout
from embconf.groups.link_strength import joins
from embconf.groups.populations import find_populations
from embconf.io.results import read_results
from embconf.neighbors import search
from embconf.neighbors.graph import StoredGraph
from embconf.neighbors.label_shares import label_sizes
from embconf.report.findings import Findings
from embconf.report.words.verdict import state_of

#: An island is a type if each holds this share of the other.
MOSTLY = 0.8
SPECK_SIZES = (10, 30, 100)


def layout_of(data: Data, points: np.ndarray) -> Layout:
    points = points.astype(float)
    neighbors = search(points, 20).indices
    return Layout(data, points, neighbors, find_islands(points, neighbors))


def both_views(source: np.ndarray) -> dict[str, Data]:
    """Return the data as a matrix, and as no more than its neighbour graph."""
    near = search(source, 20)
    graph = StoredGraph.of(None, csr_array(near.to_graph(np.arange(len(source)), len(source))))
    return {"matrix": Data(source, near.indices), "graph": Data(*graph.unfolded(20, 0), False)}


def verdicts(layout: Layout) -> pd.DataFrame:
    """Return each island's test, and whether links alone would call it a false split."""
    tested, sizes = (
        find_populations(layout.data, layout.islands).tested,
        np.bincount(layout.islands),
    )
    in_data, on_map = (side.strength.toarray() for side in joins(layout, layout.islands))
    split = (in_data >= 0.6) & (on_map < np.minimum(0.1 * in_data, 0.15))
    split &= (sizes > 20) & (sizes[:, None] > 20) & (sizes >= sizes[:, None] / 3)
    rows = {
        island: (sizes[island], gap.p_value, gap.verdict, split[island].any())
        for island, (_, gap) in tested.items()
    }
    columns = ["n_cells", "p_value", "verdict", "links alone"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def types_of(islands: np.ndarray, labels: np.ndarray) -> list[int]:
    """List the islands that are one labelled type."""
    counts = pd.crosstab(islands[labels >= 0], labels[labels >= 0])
    mostly = counts.ge(MOSTLY * counts.sum(axis=1), axis=0) & (counts >= MOSTLY * counts.sum())
    return list(counts.index[mostly.any(axis=1)])


def planted(
    layout: Layout, labels: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield maps on which cells of one type and island were moved off it, and those cells."""
    points = layout.points
    pieces = np.where(labels >= 0, labels.astype(int) * len(labels) + layout.islands, -1)
    pieces = pd.factorize(pd.Series(pieces).where(pieces >= 0))[0]
    largest = pieces == np.bincount(pieces[pieces >= 0]).argmax()
    half = largest & (points[:, 0] > np.median(points[largest, 0]))
    yield "a tear", points + np.outer(half, [1.5 * np.ptp(points[:, 0]), 0]), np.flatnonzero(half)
    for size in SPECK_SIZES:
        large = pieces[label_sizes(pieces) >= max(100, 2.5 * size)]
        for clump in (False, True) if len(large) else ():
            own = np.flatnonzero(pieces == rng.choice(large))
            kind = f"{size} {'neighbouring' if clump else 'random'} cells"
            yield kind, *with_speck(points, own, size, rng, clump=clump, far=True)


def shares(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    found = pd.crosstab([table[name] for name in by], table["verdict"], normalize="index")
    groups = table.groupby(by)
    return found.assign(islands=groups.size(), **{"links alone": groups["links alone"].mean()})


def without_gaps() -> None:
    tables = []
    for shape, seed in gapless.cases():
        maps = gapless.gapless(shape, seed)
        for view, data in both_views(maps.pop("source")).items():
            for name, points in maps.items():
                found = verdicts(layout_of(data, points))
                tables += [found.assign(view=view, shape=shape, map=name)] if len(found) else []
    table = pd.concat(tables, ignore_index=True)
    show("Without gaps", shares(table, ["view"]))
    table = table.query("view == 'matrix'").assign(large=lambda t: t["n_cells"] >= 100)
    for by in ("shape", "map", "large"):
        show(f"By {by}", shares(table, [by]))
    levels = (0.001, 0.01, 0.05, 0.1, 0.25, 0.5)
    show("Calibration", pd.Series({p: np.mean(table["p_value"] <= p) for p in levels}), 4)


def batches_named(layout: Layout, labels: np.ndarray, batches: np.ndarray) -> pd.DataFrame:
    """Compare what is said without labels with what the labels say."""
    found, known = (batch_shares(layout, batches, given) >= 0 for given in (None, labels))
    counts = pd.crosstab(layout.islands, batches)
    of_one = (counts.max(axis=1) >= 0.9 * counts.sum(axis=1)).to_numpy()
    return pd.DataFrame({"by labels": known, "without labels": found})[of_one]


def real() -> None:
    tables, named, rng = [], {}, np.random.default_rng(1)
    for name in datasets.single_cell():
        adata, about = datasets.prepared(name), {"sealed": name in datasets.SEALED}
        views, labels = both_views(adata.obsm["source"]), adata.obs[datasets.LABEL].array.codes
        for basis in BASES:
            layout = layout_of(views["matrix"], adata.obsm[basis])
            for view, data in views.items():
                found = verdicts(layout_of(data, layout.points))
                found = found[found.index.isin(types_of(layout.islands, labels))]
                tables += (
                    [found.assign(kind=f"one type, by the {view}", **about)] if len(found) else []
                )
            for kind, points, cells in planted(layout, labels, rng):
                moved = layout_of(layout.data, points)
                island = np.bincount(moved.islands[cells]).argmax()
                tables.append(verdicts(moved).loc[[island]].assign(kind=kind, **about))
            if "batch" in adata.obs and adata.obs["batch"].nunique() > 1:
                batches = pd.factorize(adata.obs["batch"])[0]
                named[name, basis] = batches_named(layout, labels, batches)
    table = pd.concat(tables, ignore_index=True)
    show("Real and planted islands", shares(table, ["kind", "sealed"]))
    show("All planted", shares(table[~table["kind"].str.startswith("one")], ["sealed"]))
    named = pd.concat(named)
    show("Islands of one batch", pd.crosstab(named["by labels"], named["without labels"]))
    show("By set", named.groupby(level=0).sum().assign(islands=named.groupby(level=0).size()))


def whole_maps() -> None:
    """Count what `tl.summary` calls the default maps, which nobody tampered with."""
    rows = []
    for name, basis in product([*datasets.single_cell(), "mnist_test", "fashion_test"], BASES):
        adata = datasets.prepared(name)
        embconf.tl.confidence(adata, basis=basis, use_rep="source")
        called = state_of(Findings(read_results(adata)))
        rows.append({"name": name, "basis": basis, "called": called})
    table = pd.DataFrame(rows)
    show("Default maps", pd.crosstab(table["basis"], table["called"]))
    show("Not sound", table.query("called != 'sound'"))


if __name__ == "__main__":
    without_gaps()
    real()
    whole_maps()

"""The technique and settings that were recorded with a map."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from embconf.io.maps import plain_name
from embconf.io.results import Results
from embconf.io.source import records
from embconf.io.store import REDRAWN, SWEEP, Store
from embconf.maps.embedders import find_technique
from embconf.maps.recipes import Recipe

_SCANPY = {"tsne": ("perplexity", "early_exaggeration"), "umap": ("a", "b")}


def read_recipe(
    results: Results, technique: str | None = None, settings: Mapping[str, Any] | None = None
) -> Recipe | None:
    """Return how the scored map was drawn, unless the arguments say; `None` if nothing does."""
    home, n_components = results.home, results.coordinates.shape[1]
    basis = results.params["basis"].removeprefix(f"{results.params.get('modality')}:")
    recorded: dict[str, Any] = {}
    if record := Store(home, basis, REDRAWN).record:
        name = record["params"]["technique"]
        if technique is None and not settings:
            return Recipe(name, redrawn=True)
    elif record := Store(home, basis, SWEEP).record:
        name, swept = record["params"]["technique"], record["curve"].columns[: record["n_settings"]]
        recorded = {
            n: record["params"][n] for n in swept if n != "seed" and record["params"][n] != "None"
        }
    else:
        name = next((n for n in ("tsne", "umap") if n in plain_name(basis)), None)
        name = name or ("pca" if plain_name(basis) == "pca" else None)
        recorded = _by_scanpy(results, basis, name)
    chosen = name if technique is None else find_technique(technique).name
    if chosen is None:
        return None
    n_cells = int(results.scored.sum())
    find_technique(chosen).check_size(n_cells)
    given, *others = find_technique(chosen).settings(settings or {}, n_cells)
    if others or "seed" in given:
        raise ValueError("`settings` takes one value for each setting, and no seed: pass `rng`.")
    if {"min_dist", "spread"} & set(given):
        recorded = {n: value for n, value in recorded.items() if n not in _SCANPY["umap"]}
    return Recipe(chosen, (recorded if chosen == name else {}) | given, n_components)


def _by_scanpy(results: Results, basis: str, technique: str | None) -> dict[str, Any]:
    if technique not in _SCANPY:
        return {}
    home = results.home
    key = technique if basis == f"X_{technique}" and basis not in home.uns else basis
    found = records.params_of(home.uns.get(key), _SCANPY[technique])
    graphs, source = records.graph_records(home), results.source
    if technique == "umap" and graphs:
        # scanpy does not record which graph a UMAP is of; else its default one comes first.
        own = (
            graph
            for name, graph in graphs.items()
            if name == source.graph or records.behind_graph(home, graph) == source
        )
        found["n_neighbors"] = int(next(own, next(iter(graphs.values())))["n_neighbors"])
    return found

"""The technique and settings that were recorded with a map."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from embconf.io.maps import plain_name
from embconf.io.results import Results
from embconf.io.source import records
from embconf.io.store import REDRAWN, SWEEP, record_of
from embconf.maps.embedders import find_technique
from embconf.maps.recipes import Recipe

_SCANPY = {"tsne": ("perplexity", "early_exaggeration"), "umap": ("a", "b")}


def recorded_recipe(results: Results) -> Recipe | None:
    """Return how the scored map was drawn, or `None` if nothing says."""
    home, n_components = results.home, results.coordinates.shape[1]
    basis = results.params["basis"].removeprefix(f"{results.params.get('modality')}:")
    if record := record_of(home, basis, REDRAWN):
        return Recipe(record["params"]["technique"], redrawn=True)
    if record := record_of(home, basis, SWEEP):
        params, swept = record["params"], record["curve"].columns[: record["n_settings"]]
        settings = {
            name: params[name] for name in swept if name != "seed" and params[name] != "None"
        }
        return Recipe(params["technique"], settings, n_components)
    if plain_name(basis) == "pca":
        return Recipe("pca", {}, n_components)
    technique = next((name for name in _SCANPY if name in plain_name(basis)), None)
    if technique is None:
        return None
    return Recipe(technique, _by_scanpy(results, basis, technique), n_components)


def chosen_recipe(
    results: Results, technique: str | None, settings: Mapping[str, Any] | None
) -> Recipe:
    """Return the recorded recipe, with whatever the caller asks for in its place."""
    recorded = recorded_recipe(results)
    if recorded is None and technique is None:
        raise ValueError(
            f"Nothing says how {results.params['basis']!r} was drawn. Pass `technique`, such as "
            "'tsne' or 'umap', and any `settings` that were not scanpy's defaults."
        )
    if recorded is not None and technique is None and not settings:
        return recorded
    chosen, n_cells = (
        find_technique(technique or getattr(recorded, "technique", "")),
        results.scored.sum(),
    )
    chosen.check_size(n_cells)
    given, *others = chosen.settings(settings or {}, n_cells)
    if others or "seed" in given:
        raise ValueError("`settings` takes one value for each setting, and no seed: pass `rng`.")
    kept = recorded.settings if recorded is not None and recorded.technique == chosen.name else {}
    if {"min_dist", "spread"} & set(given):
        kept = {name: value for name, value in kept.items() if name not in _SCANPY["umap"]}
    return Recipe(chosen.name, {**kept, **given}, results.coordinates.shape[1])


def _by_scanpy(results: Results, basis: str, technique: str) -> dict[str, Any]:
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

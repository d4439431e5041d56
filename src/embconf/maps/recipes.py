"""How a map was drawn, and drawing it again for some of its cells."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from embconf.arrays.matrix import dense
from embconf.arrays.pca import principal_components
from embconf.core import Reference
from embconf.maps import optimisers
from embconf.maps.affinities import Affinities
from embconf.maps.embedders import find_technique
from embconf.maps.redraw import draw_better

#: From a mask of the cells and a seed, their map.
Drawer: TypeAlias = Callable[[np.ndarray, int], np.ndarray]

#: These two are drawn from shared neighbours. Their other settings only steer the optimiser.
_SHAPING = {
    "tsne": ("perplexity", "early_exaggeration", "init"),
    "umap": ("n_neighbors", "min_dist", "spread", "init"),
}


@dataclass(frozen=True)
class Recipe:
    technique: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    n_components: int = 2
    #: Whether `tl.redraw` drew it.
    redrawn: bool = False

    @property
    def used(self) -> dict[str, Any]:
        """The settings, with the default of each that was not recorded."""
        if self.redrawn or self.technique not in _SHAPING:
            return dict(self.settings)
        defaults = find_technique(self.technique).defaults
        used = {name: defaults[name] for name in _SHAPING[self.technique]} | dict(self.settings)
        if {"a", "b"} <= set(used):  # They stand for these two.
            del used["min_dist"], used["spread"]
        return used

    @property
    def n_neighbors(self) -> int:
        """How many neighbours of each cell the map is drawn from."""
        if self.redrawn or self.technique not in _SHAPING:
            return 1
        used = self.used
        return int(3 * used["perplexity"] if self.technique == "tsne" else used["n_neighbors"] - 1)

    def drawer(self, reference: Reference) -> Drawer:
        """`reference` must have neighbours to spare, for those that are left out."""
        if self.redrawn:
            whole = Affinities.of(reference)
            return lambda kept, seed: draw_better(whole.among(kept), self.technique, seed)
        used, n_components = self.used, self.n_components
        if self.technique not in _SHAPING:
            draw, values = find_technique(self.technique).draw, dense(reference.values)
            return lambda kept, seed: draw(values[kept], n_components, seed, **used)
        values = dense(reference.narrow.values)
        pcs = principal_components(values, n_components)
        pcs = np.pad(pcs, [(0, 0), (0, n_components - pcs.shape[1])])

        def from_neighbors(kept: np.ndarray, seed: int) -> np.ndarray:
            near = reference.neighbors.among(kept, min(self.n_neighbors, kept.sum() - 1))
            if self.technique == "umap":
                shape = {n: used[n] for n in ("a", "b", "min_dist", "spread") if n in used}
                graph, start = optimisers.umap_graph(near), used["init"]
                return optimisers.umap_layout(
                    graph, values[kept], start, seed, n_components, **shape
                )
            start = pcs[kept] * (used["init"] == "pca")
            affinities = optimisers.tsne_affinities(near, used["perplexity"])
            exaggeration = used["early_exaggeration"]
            return optimisers.tsne_layout(affinities, start, seed, early_exaggeration=exaggeration)

        return from_neighbors

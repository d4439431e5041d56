"""Each technique with its default grid and its size limit."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from numbers import Integral, Real
from typing import Any

import numpy as np

from embconf.arrays.checks import MAX_CELLS
from embconf.maps.embedders import linear, manifold
from embconf.maps.embedders.mvu import mvu
from embconf.maps.embedders.sammon import sammon

MAX_SETTINGS = 200
#: Settings that count cells, so must stay below their number.
_IN_CELLS = ("n_neighbors", "perplexity")


@dataclass(frozen=True)
class Technique:
    draw: Callable[..., np.ndarray]
    default_grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    max_cells: int = MAX_CELLS

    @property
    def name(self) -> str:
        return self.draw.__name__

    @property
    def defaults(self) -> dict[str, Any]:
        return dict(self.draw.__kwdefaults__ or {})

    def check_size(self, n_cells: int) -> None:
        if n_cells > self.max_cells:
            raise ValueError(
                f"{self.name!r} is limited to {self.max_cells:,} cells, and there are {n_cells:,}. "
                "Embed a sample with `mask_obs`, or use 'umap', 'tsne' or 'pca'."
            )

    def settings(self, grid: Mapping[str, Any] | None, n_cells: int) -> list[dict[str, Any]]:
        """Return every combination of a grid's values, checked before any map is drawn."""
        if grid is None:
            grid = {
                name: [v for v in values if name not in _IN_CELLS or v < n_cells / 2]
                for name, values in self.default_grid.items()
            }
        if not isinstance(grid, Mapping):
            raise TypeError(f"`grid` is a {type(grid).__name__}. Pass a dict of lists of values.")
        axes = {name: self._values(name, values, n_cells) for name, values in grid.items()}
        if len(axes.get("seed", ())) > 1 and self.defaults.get("init") == "pca":
            axes.setdefault("init", ["random"])  # From the PCs, every seed would give one map.
        if (n_settings := math.prod(map(len, axes.values()))) > MAX_SETTINGS:
            raise ValueError(
                f"`grid` asks for {n_settings:,} maps, and the limit is {MAX_SETTINGS}. "
                "Pass fewer values."
            )
        return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]

    def _values(self, name: str, given: Any, n_cells: int) -> list[Any]:
        if name not in (known := ["seed", *self.defaults]):
            raise ValueError(f"{self.name!r} has no setting {name!r}. Its settings are {known}.")
        values = list(dict.fromkeys(np.ravel(np.array(given, dtype=object))))
        if not values:
            raise ValueError(f"`grid[{name!r}]` is empty. Pass at least one value.")
        if name in _IN_CELLS and not all(
            isinstance(v, Real) and 2 <= float(v) < n_cells for v in values
        ):
            raise ValueError(
                f"`grid[{name!r}]` is {values}. Pass values from 2 to {n_cells - 1}, "
                "one less than the number of cells."
            )
        if name == "seed" and not all(
            isinstance(v, Integral) and 0 <= int(v) < 2**32 for v in values
        ):
            raise ValueError(f"`grid['seed']` is {values}. Pass whole numbers from 0 up.")
        return [value.item() if isinstance(value, np.generic) else value for value in values]


TECHNIQUES = {
    technique.name: technique
    for technique in (
        Technique(linear.pca),
        Technique(linear.projection_pursuit, {"n_directions": (3, 5, 10, 20)}),
        Technique(linear.random_projection, {"draw": range(10)}),
        Technique(sammon, {"init": ("pca", "random")}, max_cells=10_000),
        Technique(manifold.isomap, {"n_neighbors": (5, 10, 20, 40)}, max_cells=10_000),
        Technique(mvu, {"n_neighbors": (5, 8, 12)}, max_cells=5_000),
        Technique(manifold.lle, {"n_neighbors": (5, 10, 20, 40)}, max_cells=5_000),
        Technique(manifold.laplacian_eigenmaps, {"n_neighbors": (5, 10, 20, 40)}, max_cells=10_000),
        Technique(manifold.tsne, {"perplexity": (5, 15, 30, 50, 100)}),
        Technique(manifold.umap, {"n_neighbors": (5, 15, 50), "min_dist": (0.1, 0.5)}),
    )
}


def find_technique(name: str) -> Technique:
    """Look a technique up, taking `"t-SNE"` for `"tsne"` and a space for an underscore."""
    plain = re.sub(r"[-_ ]", "", str(name).lower())
    for technique in TECHNIQUES.values():
        if technique.name.replace("_", "") == plain:
            return technique
    raise ValueError(f"There is no technique {name!r}. Pass one of {list(TECHNIQUES)}.")

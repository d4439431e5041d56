"""Simulated data without any gap, and maps of it. Every island on them is false."""

from __future__ import annotations

from itertools import product

import numpy as np

from benchmarks.maps import draw_map, on_disk

SHAPES = ("gaussian", "heavy_tailed", "uniform", "curve", "tree")
MAPS = {
    **{f"t-SNE {p}": ("tsne", {"perplexity": p}) for p in (2, 5, 10, 30)},
    "UMAP": ("umap", {}),
    "UMAP 5": ("umap", {"n_neighbors": 5, "min_dist": 0.1}),
}
#: For each seed: cells, columns, and the noise against a shape about ten units long.
SETTINGS = (
    (600, 50, 0.3),
    (1200, 10, 0.03),
    (2000, 30, 0.1),
    (400, 20, 0.05),
    (1000, 50, 0.15),
    (2500, 15, 0.2),
)
#: The island test was designed on these, and is reported on the others.
DESIGN_SEEDS = (0, 1, 2)


def simulate(shape: str, seed: int) -> np.ndarray:
    (n_cells, n_columns, noise), rng = SETTINGS[seed], np.random.default_rng([seed, len(shape)])
    if shape in {"gaussian", "heavy_tailed"}:
        cells = rng.normal(size=(n_cells, n_columns)) * np.arange(1, n_columns + 1) ** -(
            seed % 3 / 2
        )
        if shape == "heavy_tailed":  # Student's t with three degrees of freedom.
            cells /= np.sqrt(rng.chisquare(3, (n_cells, 1)) / 3)
        return cells.astype(np.float32)
    if shape == "uniform":
        cells = rng.uniform(0, 10, (n_cells, (5, 2, 3)[seed % 3]))
    elif shape == "curve":  # Programmes that rise and fall in turn, as along a trajectory.
        time = rng.uniform(0, 1, (n_cells, 1))
        cells = 3 * np.exp(-(((time - np.linspace(0, 1, 8)) / 0.15) ** 2))
    else:  # Each of seven branches grows along its own axis, from the end of its parent.
        branch, ends = rng.integers(7, size=n_cells), np.zeros((7, 7))
        for child in range(1, 7):
            ends[child] = ends[(child - 1) // 2] + 4 * np.eye(7)[(child - 1) // 2]
        cells = ends[branch] + rng.uniform(0, 4, (n_cells, 1)) * np.eye(7)[branch]
    axes = np.linalg.qr(rng.normal(size=(n_columns, cells.shape[1])))[0]
    return (cells @ axes.T + rng.normal(0, noise, (n_cells, n_columns))).astype(np.float32)


def gapless(shape: str, seed: int) -> dict[str, np.ndarray]:
    """Return the `source`, and a map for each of `MAPS`."""

    def compute() -> dict[str, np.ndarray]:
        source = simulate(shape, seed)
        maps = {name: draw_map(source, how, seed, **params) for name, (how, params) in MAPS.items()}
        return {"source": source, **maps}

    return on_disk(f"gapless/{shape}_{seed}", compute)


def cases(design: bool = False) -> list[tuple[str, int]]:
    seeds = [seed for seed in range(len(SETTINGS)) if (seed in DESIGN_SEEDS) == design]
    return [(shape, seed) for seed, shape in product(seeds, SHAPES)]

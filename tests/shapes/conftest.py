import anndata as ad
import numpy as np
import pandas as pd
import pytest

import embconf

SIZES = {"a": 400, "b": 300, "c": 200, "d": 100}


@pytest.fixture
def types():
    """Return a function that makes four types in a row, with a faithful map of them."""

    def make(sizes=SIZES, spreads=1, seed=0):
        codes = np.repeat(np.arange(len(sizes)), list(sizes.values()))
        noise = np.random.default_rng(seed).normal(size=(len(codes), 10))
        data = noise * np.broadcast_to(spreads, len(sizes))[codes, None]
        data[:, 0] += 20 * codes + 2 * codes**2
        obs = pd.DataFrame({"type": pd.Categorical.from_codes(codes, list(sizes))})
        adata = ad.AnnData(np.float32(data), obs=obs.rename(index="cell{}".format))
        # Columns that are exactly a map would not count as data.
        adata.obsm["X_tsne"] = data[:, :2] + 0.05 * data[:, 2:4]
        return adata

    return make


@pytest.fixture
def move():
    """Return a function that puts cells on an island of their own, scores, and names it."""

    def to_island(adata, cells):
        points = adata.obsm["X_tsne"]
        points[cells] = (points[cells] - points[cells].mean(axis=0)) / 4 + [0, 40]
        embconf.tl.confidence(adata)
        table = embconf.tl.islands(adata)
        (name,) = set(adata.obs["confidence_island"].iloc[cells])
        return table, name

    return to_island

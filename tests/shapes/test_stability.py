import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from sklearn.neighbors import NearestNeighbors

import embconf
from embconf.neighbors import search

SMALL = {"a": 200, "b": 120, "c": 80}


@pytest.mark.parametrize("basis", ["X_tsne", "X_umap"])
def test_real_islands_come_back_and_a_planted_one_does_not(types, basis):
    adata = types(SMALL)
    adata.obsm = {basis: adata.obsm["X_tsne"] + np.outer(np.arange(400) < 25, [0, 40])}
    embconf.tl.confidence(adata)
    table = embconf.tl.stability(adata, n_maps=3)
    assert table["comes_back"].tolist() == [1, 1, 1, 0]
    assert table["n_cells"].tolist() == [175, 120, 80, 25]
    assert adata.obs["confidence_stability"].between(0, 1).all()


def test_misplaced_cells_lose_their_company_whatever_the_order_or_the_threads(types):
    adata = types(SMALL)
    adata.obsm["X_tsne"] = embconf.tl.redraw(adata, copy=True).obsm["X_tsne_redrawn"]
    adata.obsm["X_tsne"][:3] = adata.obsm["X_tsne"][-3:] + 0.01
    embconf.tl.confidence(adata)
    shuffled = adata[np.random.default_rng(0).permutation(400)].copy()
    embconf.tl.stability(adata, n_maps=2, n_jobs=1)
    embconf.tl.stability(shuffled, n_maps=2, n_jobs=2)
    kept = adata.obs["confidence_stability"]
    assert kept.iloc[:3].max() < 0.15 < 0.6 < kept.median()
    pd.testing.assert_series_equal(shuffled.obs["confidence_stability"][kept.index], kept)
    embconf.tl.stability(adata, n_maps=2, rng=1)
    assert not adata.obs["confidence_stability"].equals(kept)


def settings_used(adata, basis, **options):
    embconf.tl.confidence(adata, basis=basis)
    embconf.tl.stability(adata, n_maps=2, **options)
    record = adata.uns["confidence"]["stability"]
    return record["technique"], record["settings"]


def test_the_recorded_settings_are_used(types, tmp_path):
    adata = types({"a": 80, "b": 60})
    sc.tl.tsne(adata, perplexity=7)
    sc.pp.neighbors(adata, n_neighbors=9)
    sc.tl.umap(adata, min_dist=0.1, maxiter=30)
    embconf.tl.embed(adata, "isomap", grid={"n_neighbors": 12})
    embconf.tl.redraw(adata)
    assert settings_used(adata, "tsne")[1]["perplexity"] == 7
    assert settings_used(adata, "tsne", settings={"perplexity": 9})[1]["perplexity"] == 9
    assert settings_used(adata, "X_isomap_best") == ("isomap", {"n_neighbors": 12})
    assert settings_used(adata, "X_tsne_redrawn") == ("tsne", {})
    _, used = settings_used(adata, "umap")
    assert (used["n_neighbors"], used["a"]) == (9, adata.uns["umap"]["params"]["a"])
    adata.write_h5ad(tmp_path / "stable.h5ad")


def test_neighbours_among_some_cells_are_those_of_a_new_search():
    rng = np.random.default_rng(0)
    data, kept = rng.normal(size=(300, 8)), rng.random(300) < 0.9
    expected = NearestNeighbors(n_neighbors=10).fit(data[kept]).kneighbors()[1]
    np.testing.assert_array_equal(search(data, 22).among(kept, 10).indices, expected)


def test_errors(types):
    adata = types(SMALL)
    adata.obsm["X_mine"] = adata.obsm["X_tsne"]
    embconf.tl.confidence(adata, basis="mine")
    for options, message in [
        ({}, "Pass `technique`"),
        ({"n_maps": 1}, "from 2 to 200"),
        ({"technique": "tsne", "settings": {"perplexity": [5, 10]}}, "one value"),
        ({"technique": "tsne", "settings": {"min_dist": 1}}, "no setting"),
    ]:
        with pytest.raises(ValueError, match=message):
            embconf.tl.stability(adata, **options)
    adata.X = adata.X + 1
    with pytest.raises(ValueError, match="has changed"):
        embconf.tl.stability(adata, technique="pca")
    assert "confidence_stability" not in adata.obs


def test_embed_takes_seeds(types):
    adata = types({"a": 60, "b": 40})
    grid = {"seed": [0, 1], "init": "random", "max_iter": 250}
    embconf.tl.embed(adata, grid=grid)
    first, second = np.hsplit(adata.obsm["X_tsne_best_sweep_basis"], 2)
    embconf.tl.embed(adata, grid=grid | {"seed": 1}, rng=5)
    np.testing.assert_array_equal(adata.obsm["X_tsne_best"], second)
    assert not np.allclose(first, second)
    with pytest.raises(ValueError, match="whole numbers"):
        embconf.tl.embed(adata, grid={"seed": [0.5]})

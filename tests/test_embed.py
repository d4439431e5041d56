import sys

import anndata as ad
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy.spatial.distance import pdist
from sklearn.datasets import make_swiss_roll
from sklearn.manifold import trustworthiness

import embconf
from embconf.maps.embedders import TECHNIQUES


def swiss_roll(n_cells):
    """Return the roll, and the coordinates of the flat sheet."""
    points, turn = make_swiss_roll(n_cells, random_state=0)
    along = (turn * np.hypot(1, turn) + np.arcsinh(turn)) / 2
    return ad.AnnData(points.astype(np.float32)), np.column_stack([along, points[:, 1]])


@pytest.fixture(scope="module")
def blood():
    return sc.datasets.pbmc68k_reduced()[:200].copy()


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_every_technique_maps_the_roll_and_real_cells(technique, blood):
    for adata in (swiss_roll(200)[0], blood.copy()):
        embconf.tl.embed(adata, technique, grid={}, n_jobs=1)
        points, data = adata.obsm[f"X_{technique}_best"], adata.obsm.get("X_pca", adata.X)
        assert points.shape == (200, 2)
        expected = trustworthiness(data, points, n_neighbors=20)
        assert expected > 0.6  # A map that ignores the data has 0.5.
        found = adata.uns[f"X_{technique}_best"]["curve"]["trustworthiness"].item()
        assert found == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("technique", "grid", "unrolls"),
    [("isomap", {"n_neighbors": 8}, True), ("mvu", {}, True), ("pca", {}, False)],
)
def test_isomap_and_mvu_unroll_the_roll(technique, grid, unrolls):
    roll, sheet = swiss_roll(1000)
    embconf.tl.embed(roll, technique, grid=grid, key_added="map")
    found = pdist(roll.obsm["map"])
    assert (np.corrcoef(found, pdist(sheet))[0, 1] > 0.99) == unrolls
    assert (0.9 < found.mean() / pdist(sheet).mean() < 1.1) == unrolls


def test_sammon_lowers_its_stress(adata):
    data = adata.obsm["X_pca"]
    wanted = pdist(data)

    def stress(points):
        return np.sum((pdist(points) - wanted) ** 2 / wanted) / wanted.sum()

    found = TECHNIQUES["sammon"].draw(data, 2, 0)
    assert stress(found) < 0.6 * stress(data[:, :2])
    nudges = np.random.default_rng(0).normal(0, 0.05, (5, *found.shape))
    assert all(stress(found + nudge) > stress(found) for nudge in nudges)


def test_projection_pursuit_finds_the_clusters_that_pca_misses():
    rng = np.random.default_rng(0)
    side = rng.choice([-1, 1], 600)
    data = np.column_stack([rng.normal(0, 5, (600, 3)), side + rng.normal(0, 0.1, 600)])
    found = TECHNIQUES["projection_pursuit"].draw(data.astype(np.float32), 2, 0)
    assert abs(np.corrcoef(found[:, 0], side)[0, 1]) > 0.95


@pytest.mark.parametrize("technique", ["sammon", "mvu", "lle", "projection_pursuit"])
def test_duplicates_and_far_apart_groups_give_a_finite_map(technique):
    data = np.random.default_rng(0).normal(size=(60, 8)) + np.repeat([0, 50, 100], 20)[:, None]
    adata = ad.AnnData(np.vstack([data, data[:10]]).astype(np.float32))
    embconf.tl.embed(adata, technique, grid={}, key_added="map", n_components=3)
    assert adata.obsm["map"].shape == (70, 3)
    assert np.isfinite(adata.obsm["map"]).all()


@pytest.mark.parametrize("by", ["trustworthiness", "confidence", "score"])
def test_the_best_of_the_grid_is_kept(adata, by):
    grid = {"draw": range(4)}
    embconf.tl.embed(adata, "random_projection", grid=grid, by=by, use_rep="X_pca", key_added="map")
    curve = adata.uns["map"]["curve"]
    assert list(curve["draw"]) == [0, 1, 2, 3]
    assert adata.uns["map"]["params"]["draw"] == curve[by].argmax()
    kept = embconf.tl.compare(adata, ["map", "X_tsne"], use_rep="X_pca").loc["map"]
    assert kept[by] == pytest.approx(curve[by].max())


def test_the_default_grid_fits_a_small_set(adata):
    small = adata[:30].copy()
    embconf.tl.embed(small, "Laplacian eigenmaps")
    assert list(small.uns["X_laplacian_eigenmaps_best"]["curve"]["n_neighbors"]) == [5, 10]


def test_confidence_finds_the_data_that_was_embedded(adata):
    adata.obsm["X_harmony"] = adata.obsm["X_pca"] + 0.01
    embconf.tl.embed(adata, "pca", use_rep="X_harmony", n_pcs=12)
    embconf.tl.confidence(adata, basis="X_pca_best")
    params = adata.uns["confidence"]["params"]
    assert (params["use_rep"], params["n_pcs"]) == ("X_harmony", 12)


def test_all_columns_are_recorded_too(blood):
    adata = embconf.tl.embed(blood, "isomap", grid={}, copy=True)
    embconf.tl.confidence(adata, basis="X_isomap_best")
    assert adata.uns["confidence"]["params"]["n_pcs"] == 50


def test_masked_cells_get_nan_and_a_copy_leaves_the_original(adata):
    mask = np.arange(400) % 2 == 0
    copy = embconf.tl.embed(adata, "pca", mask_obs=mask, copy=True)
    np.testing.assert_array_equal(np.isnan(copy.obsm["X_pca_best"]).all(axis=1), ~mask)
    assert set(adata.obsm) == {"X_pca", "X_tsne"}


def test_a_sweep_survives_a_file_and_a_subset(adata, tmp_path):
    grid = {"learning_rate": ["auto", 100], "max_iter": 250}
    embconf.tl.embed(adata, "t-SNE", grid=grid, mask_obs=np.arange(400) < 80, n_jobs=1)
    adata.write_h5ad(tmp_path / "a.h5ad")
    back = ad.read_h5ad(tmp_path / "a.h5ad")[::-1].copy()
    table = embconf.tl.map_quality(back, sweep="X_tsne_best", measures="trustworthiness")
    expected = adata.uns["X_tsne_best"]["curve"]["trustworthiness"]
    pd.testing.assert_series_equal(table["trustworthiness"], expected, check_index_type=False)


def test_only_an_earlier_sweep_is_overwritten(adata):
    embconf.tl.embed(adata, "pca")
    embconf.tl.embed(adata, "pca", n_components=3)
    assert adata.obsm["X_pca_best"].shape == (400, 3)
    with pytest.raises(ValueError, match=r"obsm\['X_pca'\].*key_added"):
        embconf.tl.embed(adata, "pca", key_added="X_pca")
    assert adata.obsm["X_pca"].shape == (400, 30)


@pytest.mark.parametrize("technique", ["sammon", "isomap", "mvu", "lle", "laplacian_eigenmaps"])
def test_what_cannot_scale_refuses_before_reading_the_data(technique):
    adata = ad.AnnData(np.full((10_001, 3), np.nan, dtype=np.float32))
    with pytest.raises(ValueError, match=r"limited to .* cells.*mask_obs"):
        embconf.tl.embed(adata, technique)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"technique": "phate"}, "no technique 'phate'"),
        ({"grid": {"min_dist": [0.1]}}, "no setting 'min_dist'.*perplexity"),
        ({"grid": {"perplexity": [30, 400]}}, "from 2 to 399"),
        ({"grid": {"perplexity": []}}, "empty"),
        ({"grid": {"perplexity": range(2, 300)}}, "limit is 200"),
        ({"by": "looks"}, "`by` is 'looks'"),
        ({"n_components": 10}, "2 or 3"),
        ({"use_rep": "constant"}, "same values"),
    ],
)
def test_bad_arguments_change_nothing(adata, arguments, message):
    adata.obsm["constant"] = np.ones((400, 10))
    with pytest.raises(ValueError, match=message):
        embconf.tl.embed(adata, **arguments)
    assert not adata.uns
    assert len(adata.obsm) == 3


def test_mvu_names_its_solver(adata, monkeypatch):
    monkeypatch.setitem(sys.modules, "scs", None)
    with pytest.raises(ImportError, match="pip install scs"):
        embconf.tl.embed(adata, "mvu")


def test_a_map_of_a_layers_components_is_scored_against_them(adata):
    adata.layers["other"] = adata.X[::-1].copy()
    embconf.tl.embed(adata, "pca", layer="other", n_pcs=8)
    embconf.tl.confidence(adata, basis="X_pca_best")
    source = adata.uns["confidence"]["params"]["source"]
    assert source == "the first 8 columns of principal components of layers['other']"


@pytest.mark.parametrize("technique", ["tsne", "sammon", "umap"])
def test_each_seed_of_a_grid_gives_another_map(adata, technique):
    adata = adata[::4].copy()
    embconf.tl.embed(adata, technique, grid={"seed": [0, 1]})
    first, second = np.hsplit(adata.obsm[f"X_{technique}_best_sweep_basis"], 2)
    assert np.abs(first - second).mean() > 0.01 * first.std()

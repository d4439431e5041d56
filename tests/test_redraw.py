import anndata as ad
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.manifold import TSNE, trustworthiness
from sklearn.neighbors import NearestNeighbors

import embconf
from benchmarks.gapless import simulate
from embconf.cli import main
from embconf.maps import optimisers

KEY = "X_tsne_redrawn"


@pytest.fixture(scope="module")
def _redrawn(_cells):
    return embconf.tl.redraw(_cells, copy=True)


@pytest.fixture
def redrawn(_redrawn):
    return _redrawn.copy()


def n_errors(points, labels):
    near = NearestNeighbors(n_neighbors=20).fit(points).kneighbors()[1]
    return ((labels[near] == labels[:, None]).mean(axis=1) < 0.5).sum()


@pytest.mark.parametrize("technique", ["tsne", "umap"])
def test_types_that_a_noisy_axis_hides_are_drawn_apart(technique):
    rng, types = np.random.default_rng(0), np.repeat(np.arange(4), 150)
    data = rng.normal(0, np.r_[[1] * 6, [2.5] * 14], (600, 20))
    data[:, :4] += 5 * np.eye(4)[types]
    adata = ad.AnnData(np.float32(data))
    embconf.tl.redraw(adata, technique)
    usual = n_errors(TSNE(random_state=0, max_iter=500).fit_transform(data), types)
    assert n_errors(adata.obsm[f"X_{technique}_redrawn"], types) < usual / 2


def test_distances_between_types_are_kept():
    rng = np.random.default_rng(0)
    centres = np.pad(rng.uniform(0, 100, (12, 2)), [(0, 0), (0, 10)])
    adata = ad.AnnData(np.float32(np.repeat(centres, 40, axis=0) + rng.normal(size=(480, 12))))
    embconf.tl.redraw(adata)
    assert spearmanr(pdist(adata.X), pdist(adata.obsm[KEY])).statistic > 0.9


@pytest.mark.parametrize("shape", ["gaussian", "heavy_tailed", "uniform"])
def test_data_without_gaps_gets_no_island(shape):
    adata = ad.AnnData(simulate(shape, 3))
    embconf.tl.redraw(adata)
    embconf.tl.confidence(adata)
    assert len(embconf.tl.islands(adata)) == 1


@pytest.mark.parametrize("noise", [0.1, 1.2])
def test_a_filled_sheet_is_not_drawn_as_a_ring(noise):
    rng = np.random.default_rng(0)
    sheet = rng.uniform(-5, 5, (800, 2))
    adata = ad.AnnData(
        np.float32(np.pad(sheet, [(0, 0), (0, 28)]) + rng.normal(0, noise, (800, 30)))
    )
    embconf.tl.redraw(adata)
    true, drawn = (np.linalg.norm(p - p.mean(axis=0), axis=1) for p in (sheet, adata.obsm[KEY]))
    inner = [np.mean(radii < np.median(radii) / 2) for radii in (true, drawn)]
    assert inner[1] > inner[0] / 2


def test_the_measures_are_those_of_both_maps_and_the_old_one_stays(redrawn, adata):
    np.testing.assert_array_equal(redrawn.obsm["X_tsne"], adata.obsm["X_tsne"])
    assert list(redrawn.obs) == list(adata.obs)
    for side, key in {"before": "X_tsne", "after": KEY}.items():
        expected = trustworthiness(adata.obsm["X_pca"], redrawn.obsm[key], n_neighbors=20)
        found = redrawn.uns[KEY]["measures"].at["trustworthiness", side]
        assert found == pytest.approx(expected, abs=1e-3)


def test_it_is_turned_like_the_old_map_and_follows_from_its_seed_alone(redrawn, adata):
    turn, order = np.array([[0, 1], [1, 0]]), np.random.default_rng(0).permutation(400)
    other = adata[order].copy()
    other.obsm["X_tsne"] = other.obsm["X_tsne"] @ turn
    other.obs = other.obs[[]]
    embconf.tl.redraw(other, n_jobs=1)
    np.testing.assert_allclose(other.obsm[KEY], redrawn.obsm[KEY][order] @ turn, atol=1e-3)
    embconf.tl.redraw(other, rng=1)
    assert other.uns[KEY]["params"]["basis"] == "X_tsne"
    assert not np.allclose(other.obsm[KEY], redrawn.obsm[KEY][order] @ turn, atol=1e-3)


@pytest.mark.parametrize("cells_for_grid", [400, 401])
def test_both_ways_to_work_out_the_repulsion_draw_the_types(adata, monkeypatch, cells_for_grid):
    monkeypatch.setattr(optimisers, "_CELLS_FOR_GRID", cells_for_grid)
    embconf.tl.redraw(adata)
    assert n_errors(adata.obsm[KEY][220:], adata.obs["cell_type"].cat.codes.to_numpy()[220:]) == 0


@pytest.mark.parametrize("options", [{"n_pcs": 10}, {"metric": "cosine"}, {"use_rep": "X"}])
def test_other_tools_find_its_source(adata, options):
    embconf.tl.redraw(adata, **options)
    embconf.tl.confidence(adata, basis=KEY)
    assert options.items() <= adata.uns["confidence"]["params"].items()
    assert adata.uns["confidence"]["verdict"] == "sound"


def test_it_is_one_more_map_to_scanpy_and_to_compare(redrawn):
    sc.pl.embedding(redrawn, KEY, color="cell_type", show=False)
    assert set(embconf.tl.compare(redrawn).index) == {"X_tsne", KEY}


def test_every_cell_is_drawn_unless_masked(adata):
    adata.obsm["X_tsne"][:50] = np.nan
    embconf.tl.redraw(adata)
    assert np.isfinite(adata.obsm[KEY]).all()
    embconf.tl.redraw(adata, mask_obs=np.arange(400) >= 379)
    assert np.isnan(adata.obsm[KEY]).any(axis=1).tolist() == [True] * 379 + [False] * 21


def test_copies_of_cells_and_a_constant_column_are_drawn():
    data = np.random.default_rng(0).normal(size=(200, 6)).astype(np.float32)
    data[:120], data[:, 0] = data[0], 3
    adata = ad.AnnData(data)
    for technique in ("tsne", "umap"):
        embconf.tl.redraw(adata, technique)
        assert np.isfinite(adata.obsm[f"X_{technique}_redrawn"]).all()


def test_errors(adata):
    with pytest.raises(ValueError, match="'tsne', 'umap'"):
        embconf.tl.redraw(adata, "pca")
    with pytest.raises(ValueError, match="not embconf's"):
        embconf.tl.redraw(adata, key_added="X_tsne")
    with pytest.raises(ValueError, match="20 cells"):
        embconf.tl.redraw(adata[:20].copy())
    with pytest.raises(ValueError, match=r"tl\.redraw"):
        embconf.pl.redraw(adata)
    sc.pp.neighbors(adata, metric="manhattan")
    adata.obsm["X_umap"] = adata.obsm.pop("X_tsne")
    del adata.obsm["X_pca"]
    adata.X = None
    with pytest.raises(ValueError, match="redrawn from a matrix"):
        embconf.tl.redraw(adata)
    assert set(adata.obsm) == {"X_umap"}


def test_the_figure_rings_the_cells_that_were_misplaced(adata):
    adata.obsm["X_tsne"][:3] = adata.obsm["X_tsne"][-3:] + 0.1
    embconf.tl.redraw(adata)
    before, after = embconf.pl.redraw(adata, "cell_type", show=False)
    for ax, key in ((before, "X_tsne"), (after, KEY)):
        ringed = ax.collections[-1].get_offsets()
        np.testing.assert_allclose(ringed[:3], adata.obsm[key][:3], rtol=1e-5)
        assert len(ringed) < 40


def test_the_command_adds_the_same_map_to_a_file(adata, redrawn, tmp_path, capsys):
    adata.write_h5ad(source := tmp_path / "in.h5ad")
    output, csv = tmp_path / "out.h5ad", tmp_path / "map.csv"
    assert main(["redraw", str(source), "-o", str(output), "--csv", str(csv)]) == 0
    assert "trustworthiness" in capsys.readouterr().out
    written = ad.read_h5ad(output)
    np.testing.assert_array_equal(written.obsm[KEY], redrawn.obsm[KEY])
    np.testing.assert_allclose(pd.read_csv(csv, index_col=0), written.obsm[KEY], rtol=1e-6)
    assert len(embconf.pl.redraw(written, show=False)) == 2
    assert main(["redraw", str(source), "-o", str(output)]) == 1

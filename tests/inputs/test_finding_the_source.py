import tracemalloc

import anndata as ad
import dask.array as da
import numpy as np
import pytest
import scanpy as sc
from oracles import assert_npr_of, assert_same, scores
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

import embconf


def tsne(values, **params):
    return TSNE(random_state=0, max_iter=300, **params).fit_transform(values)


def record(adata, key, **params):
    graph = {} if key == "tsne" else {"n_neighbors": 15, "method": "umap"}
    adata.uns[key] = {"params": {"metric": "euclidean"} | graph | params}


@pytest.fixture(scope="module")
def blood():
    """Real PCs, with nothing recorded."""
    adata = sc.datasets.pbmc68k_reduced()[:400]
    return ad.AnnData(np.array(adata.X), obsm={"X_pca": np.array(adata.obsm["X_pca"])})


@pytest.fixture
def integrated(adata):
    """The map is of `X_harmony`. `X_pca` is the same but for a batch effect."""
    clean = adata.obsm["X_harmony"] = adata.obsm["X_pca"]
    shifts = np.random.default_rng(0).normal(size=(4, clean.shape[1]))
    adata.obsm["X_pca"] = clean + shifts[np.arange(adata.n_obs) % 4]
    return adata


def test_a_default_pipeline_keeps_the_default(blood, params_of, logged):
    adata = blood.copy()
    adata.obsm["X_tsne"] = tsne(adata.obsm["X_pca"])
    assert params_of(adata)["source"] == "obsm['X_pca']"
    assert "scanpy's default" in logged()
    assert "hardly" not in logged()


@pytest.mark.filterwarnings("ignore:The argument use_rep:FutureWarning")
def test_scanpys_own_record_is_read(integrated, params_of, logged):
    small = integrated[:60].copy()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TSNE, "fit_transform", lambda self, values: small.obsm["X_tsne"])
        sc.tl.tsne(small, use_rep="X_harmony", metric="cosine")
    params = params_of(small)
    assert (params["use_rep"], params["metric"]) == ("X_harmony", "cosine")
    assert "recorded with the map" in logged()


def test_every_model_reads_a_recorded_integrated_space(integrated, model):
    record(integrated, "tsne", use_rep="X_harmony")
    found = scores(integrated, model=model)
    assert integrated.uns["confidence"]["params"]["model_reads"] == "obsm['X_harmony']"
    assert_npr_of(integrated, integrated.obsm["X_harmony"], integrated.obsm["X_tsne"])
    assert_same(found, scores(integrated, model=model, use_rep="X_harmony"))


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_every_model_follows_a_recorded_metric(adata, model, params_of, metric):
    record(adata, "tsne", metric=np.array([metric.encode()]))
    assert params_of(adata, model=model)["model_reads"] == f"obsm['X_pca'], by {metric} distance"
    assert_npr_of(adata, adata.obsm["X_pca"], adata.obsm["X_tsne"], metric=metric)


@pytest.mark.parametrize(
    ("params", "message"),
    [({"use_rep": "X_scVI"}, "X_scVI.*no longer there"), ({"metric": "hamming"}, "hamming")],
)
def test_a_record_that_cannot_be_followed_is_an_error(adata, params_of, params, message):
    record(adata, "tsne", **params)
    with pytest.raises(ValueError, match=message):
        embconf.tl.confidence(adata)
    assert params_of(adata, use_rep="X_pca")["source"] == "obsm['X_pca']"


@pytest.mark.parametrize("graphs", [{}, {"neighbors": "X_pca"}, {"harmony": "X_harmony"}])
def test_an_integrated_space_is_found_whatever_the_graphs_say(
    integrated, model, params_of, logged, graphs
):
    integrated.obsm["X_umap"] = integrated.obsm.pop("X_tsne")
    for key, use_rep in graphs.items():
        record(integrated, key, use_rep=use_rep)
    params = params_of(integrated, model=model)
    assert params["source"] == params["model_reads"] == "obsm['X_harmony']"
    assert "with obsm['X_harmony']" in logged()


def test_a_graph_computed_after_the_umap_does_not_mislead(adata, params_of):
    adata.obsm["X_umap"] = adata.obsm.pop("X_tsne")
    record(adata, "neighbors", n_pcs=5)
    assert params_of(adata)["source"] == "obsm['X_pca']"


@pytest.mark.parametrize(
    ("key", "width"),
    [("X_umap", 2), ("X_umap_10d", 10), ("X_diffmap", 15), ("spatial", 6), ("latent", 4)],
)
def test_another_map_is_never_the_source(adata, params_of, key, width):
    adata.obsm[key] = np.tanh(np.tile(adata.obsm["X_tsne"], 8)[:, :width] / 50)
    record(adata, "neighbors", use_rep=key)
    adata.obsm["drawn"] = adata.obsm["X_tsne"]
    assert params_of(adata, basis="drawn")["source"] == "obsm['X_pca']"


def test_earlier_results_and_odd_entries_are_not_candidates(scored, params_of):
    scored.obsm["protein"] = np.full((scored.n_obs, 8), np.nan)
    scored.obsm["genes"] = np.full((scored.n_obs, 8), "text")
    scored.obsm["images"] = np.zeros((scored.n_obs, 6, 6))
    scored.obsm["confidence_features"] = np.tile(scored.obsm["X_tsne"], 4)
    scored.uns["other"] = {"params": {"groups": ((1, 2), (3,)), "method": None}}
    assert params_of(scored)["source"] == "obsm['X_pca']"


def test_a_map_of_ten_pcs_is_compared_with_those(blood, params_of, logged):
    adata = blood.copy()
    adata.obsm["X_tsne"] = tsne(adata.obsm["X_pca"][:, :10])
    assert params_of(adata)["n_pcs"] == 10
    assert "the first 10 columns of obsm['X_pca'] (the map preserves it best" in logged()
    assert_npr_of(adata, adata.obsm["X_pca"][:, :10], adata.obsm["X_tsne"])


def test_an_unrecorded_cosine_map_is_recognised(adata, params_of):
    adata.obsm["X_pca"] *= np.random.default_rng(0).uniform(0.3, 3, (adata.n_obs, 1))
    assert params_of(adata)["metric"] == "cosine"


@pytest.mark.parametrize("basis", ["drawn", "pca"])
def test_a_map_of_two_pcs_is_compared_with_all(blood, params_of, basis):
    adata = blood.copy()
    adata.obsm["drawn"] = adata.obsm["X_pca"][:, :2]
    assert params_of(adata, basis=basis)["source"] == "obsm['X_pca']"
    assert_npr_of(adata, adata.obsm["X_pca"], adata.obsm["drawn"])


def test_raw_counts_give_way_to_stored_pcs(counts, model, params_of, logged):
    assert params_of(counts, model=model)["model_reads"] == "obsm['X_pca']"
    assert "the model reads obsm['X_pca']" in logged()


@pytest.mark.parametrize("normalised", [True, False])
def test_raw_counts_are_normalised_only_if_the_map_was(counts, params_of, logged, normalised):
    counts = counts[::2].copy()
    counts.X *= np.random.default_rng(0).integers(1, 6, (counts.n_obs, 1))
    embedded = counts.copy()
    if normalised:
        sc.pp.normalize_total(embedded)
        sc.pp.log1p(embedded)
    pcs = PCA(50, svd_solver="full").fit_transform(embedded.X)
    counts.obsm = {"X_tsne": tsne(pcs)}
    params = params_of(counts, model="baron_human")
    assert params["model_reads"] == ("log-normalised X" if normalised else "X")
    assert params["source"] in logged()
    assert "X_pca" not in counts.obsm


def test_computed_pcs_are_those_of_the_variable_genes(adata):
    del adata.obsm["X_pca"]
    adata.var["highly_variable"] = np.arange(adata.n_vars) < 90
    embconf.tl.confidence(adata, n_pcs=20)
    pcs = PCA(20, svd_solver="full").fit_transform(adata.X[:, :90])
    assert_npr_of(adata, pcs, adata.obsm["X_tsne"])


def test_a_forest_reads_x_while_npr_stays_with_the_source(adata, params_of):
    params = params_of(adata, model="baron_human")
    assert (params["source"], params["model_reads"]) == ("obsm['X_pca']", "X")
    assert_npr_of(adata, adata.obsm["X_pca"], adata.obsm["X_tsne"])


def test_a_layer_decides_for_everything(adata, model, params_of):
    adata.layers["other"] = np.random.default_rng(0).normal(size=adata.shape)
    assert params_of(adata, model=model, layer="other")["model_reads"] == "layers['other']"
    assert_npr_of(adata, adata.layers["other"], adata.obsm["X_tsne"])


def test_a_map_of_data_that_is_not_there_draws_a_warning(adata, logged):
    adata.X, adata.obsm["X_pca"] = None, np.random.default_rng(0).normal(size=(adata.n_obs, 30))
    embconf.tl.confidence(adata)
    assert "hardly preserves obsm['X_pca']" in logged()


@pytest.mark.parametrize(("basis", "key"), [("X_tsne", "tsne"), ("X_umap", "neighbors")])
def test_naming_the_matrix_keeps_the_recorded_metric(adata, params_of, basis, key):
    adata.obsm[basis] = adata.obsm.pop("X_tsne")
    record(adata, key, metric="cosine")
    assert params_of(adata, use_rep="X_pca")["metric"] == "cosine"
    assert params_of(adata, use_rep="X_pca", metric="euclidean")["metric"] == "euclidean"
    assert params_of(adata, metric="correlation")["metric"] == "correlation"
    assert_npr_of(adata, adata.obsm["X_pca"], adata.obsm[basis], metric="correlation")


def test_an_unrecorded_correlation_map_is_recognised(adata, params_of):
    rng, pcs = np.random.default_rng(0), adata.obsm["X_pca"][:, :8]
    adata.obsm["X_pca"] = (pcs + rng.normal(0, 1, (400, 1))) * rng.uniform(0.5, 2, (400, 1))
    adata.obsm["X_tsne"] = tsne(adata.obsm["X_pca"], metric="correlation")
    assert params_of(adata)["metric"] == "correlation"


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("where", ["X", "X_pca", "X_all"])
def test_columns_that_hold_the_map_are_never_data(adata, params_of, where, first):
    pcs, points = adata.obsm["X_pca"], np.random.default_rng(0).permutation(adata.obsm["X_tsne"])
    pasted = np.round(3 * points, 3)
    both = np.hstack([pasted, pcs] if first and where != "X_pca" else [pcs, pasted])
    obsm = {"X_tsne": points} | ({} if where == "X" else {"X_pca": pcs, where: both})
    cells = ad.AnnData(both if where == "X" else None, obs=adata.obs, obsm=obsm)
    assert not params_of(cells)["explained"]
    assert "without 2 columns" in params_of(cells, use_rep=where)["source"]
    assert_npr_of(cells, pcs, points)


def test_a_tsne_of_x_is_recognised_beside_stored_pcs(blood, params_of):
    adata = blood.copy()
    adata.obsm["X_tsne"] = TSNE(random_state=0).fit_transform(adata.X)
    record(adata, "tsne")
    assert params_of(adata)["source"] == "X"


@pytest.mark.parametrize(("basis", "key"), [("X_tsne", "tsne"), ("X_umap", "neighbors")])
def test_x_is_not_touched_when_the_record_names_another_space(adata, params_of, basis, key):
    adata.obsm = {"X_scVI": adata.obsm["X_pca"], basis: adata.obsm["X_tsne"]}
    adata.X = da.from_array(adata.X).map_blocks(pytest.fail, meta=np.empty((0, 0), np.float32))
    record(adata, key, use_rep="X_scVI")
    assert params_of(adata)["source"] == "obsm['X_scVI']"


def test_snapatac2s_vast_matrices_are_passed_over(adata, params_of):
    tiles = sparse.random_array((400, 6_000_000), density=1e-5, format="csr", rng=0)
    positions = sparse.csr_array((tiles.data, tiles.indices, tiles.indptr), (400, 3_000_000_000))
    obsm = {"X_spectral": adata.obsm["X_pca"], "X_umap": adata.obsm["X_tsne"]}
    cells = ad.AnnData(tiles, obsm={"fragment_paired": positions, **obsm})
    params_of(adata)  # Compiles.
    tracemalloc.start()
    source, peak = params_of(cells)["source"], tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert source == "obsm['X_spectral']"
    assert peak < 2**26
    with pytest.raises(ValueError, match="limited to 200,000 columns"):
        embconf.tl.confidence(cells, use_rep="X", n_pcs=10)


def test_one_record_does_not_serve_two_maps(integrated, params_of):
    integrated.obsm["tsne"] = tsne(integrated.obsm["X_pca"])
    for use_rep in ("X_pca", "X_harmony"):
        record(integrated, "tsne", use_rep=use_rep)
        assert params_of(integrated, basis="tsne")["use_rep"] == "X_pca"
        assert params_of(integrated, basis="X_tsne")["use_rep"] == "X_harmony"

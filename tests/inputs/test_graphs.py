"""Maps that were drawn from a graph."""

import json

import anndata as ad
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from command import mudata_or_skip, run
from oracles import assert_same, neighbours, scores
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

import embconf
from embconf.models.general.planting import plant

GRAPH = "the graph obsp['connectivities']"


@pytest.fixture(scope="module")
def _mapped(_cells):
    """A UMAP of `X_scVI`, beside PCs that have a batch effect."""
    adata = _cells.copy()
    clean = adata.obsm["X_scVI"] = adata.obsm["X_pca"]
    adata.obsm["X_pca"] = clean + np.random.default_rng(0).normal(size=(4, 30))[np.arange(400) % 4]
    del adata.obsm["X_tsne"]
    sc.pp.neighbors(adata, n_neighbors=21, use_rep="X_scVI")
    sc.tl.umap(adata)
    return adata


@pytest.fixture
def mapped(_mapped):
    return _mapped.copy()


@pytest.fixture
def graph_only(mapped):
    del mapped.obsm["X_scVI"]
    return mapped


def test_a_graph_that_a_matrix_explains_gives_way_to_it(mapped, params_of):
    assert params_of(mapped[::2].copy())["source"] == "obsm['X_scVI']"
    assert params_of(mapped)["source"] == "obsm['X_scVI']"
    assert params_of(mapped, neighbors_key="neighbors")["source"] == GRAPH


@pytest.mark.parametrize(
    "params",
    [
        {"use_rep": "X_gone"},
        {"use_rep": "X_diffmap"},
        {"metric": "manhattan"},
        {"use_rep": "X_pca"},
        {"bbknn": {"trim": 60}},
        {"use_rep": {"rna": -1, "prot": -1}, "n_pcs": {"rna": -1, "prot": -1}},
    ],
)
def test_a_graph_whose_record_cannot_be_followed_is_the_source(mapped, params_of, params):
    mapped.uns["neighbors"]["params"] |= params
    mapped.obsm["X_diffmap"] = mapped.obsm.pop("X_scVI" if "use_rep" in params else "X_pca")
    assert params_of(mapped)["source"] == GRAPH
    assert (mapped.obs["confidence_reason"] == "misplaced").mean() < 0.02


@pytest.mark.parametrize(
    ("key", "stored"), [("wsnn", "connectivities"), ("distances", "distances")]
)
def test_a_graph_without_a_record_is_found(graph_only, params_of, key, stored):
    graph_only.obsp, graph_only.uns = {key: graph_only.obsp[stored]}, {}
    assert params_of(graph_only)["graph"] == key


@pytest.mark.parametrize("key", ["connectivities", "of_map", "spatial_connectivities"])
def test_a_graph_that_did_not_make_the_map_is_not_its_source(mapped, params_of, key):
    later = {"connectivities": mapped.obsm["X_pca"]}.get(key, mapped.obsm["X_umap"])
    mapped.obsp = {key: kneighbors_graph(later, 15)}
    mapped.uns["neighbors"]["params"]["use_rep"] = "X_gone"
    assert params_of(mapped)["source"] == "obsm['X_scVI']"


def test_npr_is_that_of_the_graphs_own_neighbours(mapped):
    found = scores(mapped, "cell_type", neighbors_key="connectivities")
    expected = scores(mapped, "cell_type", use_rep="X_scVI")
    assert np.isclose(found["confidence_npr"], expected["confidence_npr"]).mean() > 0.98
    assert found["confidence"].corr(expected["confidence"], "spearman") > 0.7


def test_a_short_graph_is_filled_up_along_its_links(mapped):
    mapped.obsp = {"short": kneighbors_graph(mapped.obsm["X_scVI"], 5, mode="distance")}
    mapped.obsp["short_distances"] = mapped.obsp.pop("short")
    found = scores(mapped, "cell_type", neighbors_key="short_distances")
    stored = mapped.obsp["confidence_data_neighbors"].toarray() > 0
    assert (stored.sum(axis=1) == 20).all() and not stored.diagonal().any()
    assert np.take_along_axis(stored, neighbours(mapped.obsm["X_scVI"], 5), 1).all()
    assert found["confidence_observed_data"][220:].mean() > 0.99


@pytest.mark.parametrize("clump", [False, True])
def test_planted_cells_are_found_against_a_graph(graph_only, clump):
    labels, rng = graph_only.obs["cell_type"].cat.codes.to_numpy(), np.random.default_rng(0)
    graph_only.obsm["X_umap"], moved = plant(
        graph_only.obsm["X_umap"], labels, rng, clump=clump, distant=True, share=0.025
    )
    found = scores(graph_only)
    assert (found["confidence"].rank(pct=True)[moved] <= 0.05).mean() >= 0.9
    assert (found["confidence_reason"][moved] == "misplaced").mean() >= 0.9


def test_order_threads_and_storage_do_not_matter(graph_only, tmp_path):
    order, expected = np.random.default_rng(0).permutation(400), scores(graph_only.copy())
    shuffled = graph_only[order].copy()
    shuffled.obsp["connectivities"] = sparse.csc_matrix(
        shuffled.obsp["connectivities"], dtype=float
    )
    np.testing.assert_allclose(
        scores(shuffled, n_jobs=1)["confidence"], expected["confidence"].iloc[order], atol=1e-4
    )
    graph_only.write_h5ad(tmp_path / "in.h5ad")
    assert run(f"score {tmp_path}/in.h5ad -o {tmp_path}/out.h5ad") == 0
    assert_same(ad.read_h5ad(tmp_path / "out.h5ad").obs, expected)


def test_every_tool_works_against_a_graph(graph_only, logged):
    embconf.tl.confidence(graph_only, "cell_type")
    assert len(embconf.tl.cluster_links(graph_only, "cell_type")) == 10
    assert embconf.pl.profile(graph_only, show=False).get_ylabel() == "Distance along the graph"
    embconf.pp.filter_cells(graph_only, drop_fraction=0.1)
    assert "How far to trust this UMAP" in embconf.pl.explore(graph_only).html
    assert "has changed" not in logged()
    graph_only.obsp["connectivities"] = kneighbors_graph(graph_only.obsm["X_pca"], 15)
    embconf.pl.heatmap(graph_only, show=False)
    assert "has changed" in logged()


def test_maps_of_a_graph_and_of_a_matrix_need_the_source_named(graph_only):
    graph_only.obsm["X_uncorrected"] = graph_only.obsm["X_pca"][:, :2]
    with pytest.raises(ValueError, match=r"different data.*neighbors_key"):
        embconf.tl.compare(graph_only)
    assert embconf.tl.compare(graph_only, neighbors_key="neighbors").index[0] == "X_umap"


@pytest.mark.parametrize(("size", "is_scored"), [(1, False), (3, False), (4, True)])
def test_cells_that_the_graph_leaves_nearly_alone_are_not_scored(graph_only, size, is_scored):
    links = graph_only.obsp["connectivities"].toarray()
    links[:size], links[:, :size], links[:size, :size] = 0, 0, 1
    graph_only.obsp["connectivities"] = sparse.csr_matrix(links)
    found = scores(graph_only)["confidence"]
    assert found.notna().tolist() == [is_scored] * size + [True] * (400 - size)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"model": "baron_human"}, ValueError, "six distances"),
        ({"neighbors_key": "conectivities"}, KeyError, "connectivities"),
        ({"neighbors_key": "neighbors", "use_rep": "X_pca"}, ValueError, "no other option"),
        ({"neighbors_key": "negative"}, ValueError, "negative"),
        ({"neighbors_key": "neighbors", "mask_obs": np.arange(400) % 12 == 0}, ValueError, "only"),
        ({"metric": "manhattan"}, ValueError, "neighbors_key"),
    ],
)
def test_what_a_graph_cannot_do_is_said(graph_only, options, error, message):
    graph_only.obsp["negative"] = -graph_only.obsp["distances"]
    with pytest.raises(error, match=message):
        embconf.tl.confidence(graph_only, **options)


@pytest.mark.parametrize("missing", ["the space and its graph", "any relation"])
def test_a_map_that_nothing_explains_says_so_everywhere(graph_only, tmp_path, capsys, missing):
    graph_only.obsp.clear()
    if missing == "any relation":
        graph_only.obsm["X_umap"], graph_only.uns = graph_only.obsm["X_umap"][::-1] * 0, {}
        graph_only.obsm["X_umap"] += np.random.default_rng(0).normal(size=(400, 2))
    graph_only.write_h5ad(tmp_path / "in.h5ad")
    assert run(f"score {tmp_path}/in.h5ad --json {tmp_path}/run.json") == 0
    assert json.loads((tmp_path / "run.json").read_text())["params"]["explained"] is False
    assert "Nothing stored explains" in capsys.readouterr().out
    embconf.tl.confidence(graph_only)
    assert (
        "Nothing stored explains" in embconf.pl.heatmap(graph_only, show=False).texts[0].get_text()
    )


@pytest.fixture
def mdata(graph_only, adata):
    """A joint map and graph, and RNA with its own map. Ten cells have proteins only."""
    proteins = ad.AnnData(adata.X[::-1, :8].copy(), obs=adata.obs[[]][::-1])
    proteins.var_names = [f"protein{i}" for i in range(8)]
    mdata = mudata_or_skip().MuData({"prot": proteins, "rna": adata[10:].copy()})
    joint = graph_only[mdata.obs_names].copy()
    mdata.obsm["X_umap"], mdata.uns["neighbors"] = joint.obsm["X_umap"], joint.uns["neighbors"]
    mdata.uns["neighbors"]["params"]["use_rep"] = {"rna": -1, "prot": -1}
    mdata.obsp.update(joint.obsp)
    return mdata


def test_a_mudatas_joint_map_is_judged_against_its_graph(mdata, graph_only):
    embconf.tl.confidence(mdata, "rna:cell_type")
    expected = scores(graph_only)["confidence"][mdata.obs_names]
    np.testing.assert_allclose(mdata.obs["confidence"], expected, atol=1e-4)
    assert mdata.obs["confidence_observed"].isna().sum() == 10
    for figure in ("heatmap", "errors", "reasons", "boxplot", "profile", "cluster_links"):
        getattr(embconf.pl, figure)(mdata, show=False)
    assert "How far to trust this UMAP" in embconf.pl.explore(mdata).html
    assert embconf.pp.filter_cells(mdata, drop_fraction=0.1, inplace=False).sum() == 360
    assert "confidence" not in mdata["rna"].obs


@pytest.mark.parametrize("options", [{}, {"use_rep": "rna:X_pca"}, {"use_rep": "X"}])
def test_a_modalitys_map_is_judged_against_its_own_data(mdata, logged, options):
    embconf.tl.confidence(mdata, "rna:cell_type", basis="rna:X_tsne", **options)
    own = {name: value.removeprefix("rna:") for name, value in options.items()}
    expected = scores(mdata["rna"].copy(), "cell_type", **own)
    assert_same(mdata.obs.loc[expected.index], expected)
    assert mdata.obs["confidence"].isna().sum() == 10
    embconf.pl.heatmap(mdata, show=False)
    assert "has changed" not in logged()


@pytest.mark.parametrize(
    "name",
    [
        "batch_balanced_graph",
        "integrated_space_not_kept",
        "joint_graph_from_muon",
        "joint_graph_unrecorded",
    ],
)
def test_real_maps_of_graphs(data_folder, params_of, name):
    adata = ad.read_h5ad(data_folder / "cases" / f"{name}.h5ad")
    assert params_of(adata)["graph"] in {"connectivities", "wsnn"}
    assert (adata.obs["confidence_reason"] == "misplaced").mean() < 0.02


def test_a_real_umap_by_correlation_distance(data_folder, params_of):
    folder = data_folder / "wild" / "cellranger" / "analysis"
    pcs, umap = (
        pd.read_csv(next(folder.glob(f"{n}/*/*.csv")), index_col=0) for n in ("pca", "umap")
    )
    adata = ad.AnnData(obs=pcs[[]], obsm={"X_pca": pcs.to_numpy(), "X_umap": umap.to_numpy()})
    assert params_of(adata)["source"] == "obsm['X_pca'], by correlation distance"

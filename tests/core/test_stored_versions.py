"""Files that each format version wrote. They are never regenerated: a new version adds its own."""

from pathlib import Path

import anndata as ad
import numpy as np
import pytest

import embconf
from embconf.cli.summary import describe, summarise
from embconf.io.results import read_results
from embconf.report.findings import Findings

STORED = Path(__file__).parents[1] / "stored"
FIGURES = ("heatmap", "errors", "reasons", "profile", "boxplot", "filtering", "cluster_links")


@pytest.fixture
def stored():
    return ad.read_h5ad(STORED / "results_v1.h5ad")


@pytest.mark.parametrize("kind", ["forest", "general"])
def test_a_version_1_model_gives_the_scores_that_it_gave(stored, kind):
    model = embconf.models.load(STORED / f"{kind}_v1.embconf")
    assert model.card["n_cells"] == 400
    np.testing.assert_allclose(
        model.predict(stored.obsm[f"{kind}_features"]), stored.obs[kind], atol=1e-6
    )
    # The features must keep their meaning too, not only their names.
    embconf.tl.confidence(stored, model=model, key_added="again")
    assert np.corrcoef(stored.obs["again"], stored.obs[kind])[0, 1] > 0.98


@pytest.mark.parametrize("key", ["forest", "general"])
def test_version_1_results_can_be_evaluated_drawn_and_filtered(stored, tmp_path, key):
    table = embconf.tl.evaluate(stored, key=key)
    assert table.n_errors[key] == stored.obs[f"{key}_erroneous"].sum() > 0
    assert len(embconf.tl.cluster_links(stored, "type", key=key)) == 6
    for figure in FIGURES:
        getattr(embconf.pl, figure)(stored, key=key, show=False)
    assert not read_results(stored, key).data_changed
    embconf.pl.explore(stored, key=key, save=tmp_path / "page.html")
    embconf.pp.filter_cells(stored, drop_fraction=0.1, key=key)
    assert stored.n_obs == 135
    embconf.pp.filter_cells(stored, min_confidence=1, key=key)
    assert embconf.pp.filter_cells(stored, min_confidence=1, key=key, inplace=False).all()


def test_version_1_results_know_new_labels_and_data(stored):
    stored.X *= 2
    assert read_results(stored, "general").data_changed
    stored.obs["type"] = stored.obs["type"].to_numpy()[::-1]
    with pytest.raises(ValueError, match="has changed"):
        embconf.tl.evaluate(stored, key="general")


def test_version_1_results_without_labels_get_the_cap(stored):
    del stored.uns["general"]["params"]["label_key"]
    kept = embconf.pp.filter_cells(stored, min_confidence=1, key="general", inplace=False)
    assert 75 <= kept.sum() < 90


@pytest.mark.parametrize("joined", [False, True])
def test_version_1_results_are_replaced_whole(stored, joined):
    stored = ad.concat([stored[:70], stored[70:]]) if joined else stored
    embconf.tl.confidence(stored, key_added="general")
    assert "general_observed" not in stored.obs
    assert "forest_observed" in stored.obs


@pytest.mark.parametrize("joined", [False, True])
def test_a_version_1_sweep_and_comparison_are_drawn_and_replaced(joined):
    adata = ad.read_h5ad(STORED / "choices_v1.h5ad")
    titles = [ax.get_title() for ax in embconf.pl.gallery(adata, show=False)]
    assert titles[2:] == ["3. X_tsne", "The sweep"]
    found = embconf.tl.map_quality(adata, sweep="X_isomap_best", measures="trustworthiness")
    curve = adata.uns["X_isomap_best"]["curve"]
    np.testing.assert_allclose(found["trustworthiness"], curve["trustworthiness"])
    adata = ad.concat([adata[:70], adata[70:]]) if joined else adata
    embconf.tl.embed(adata, "isomap", grid={})
    embconf.tl.compare(adata)
    ours = {"compare_doubtful", "compare_confidence_X_tsne", "compare_confidence_X_isomap_best"}
    assert set(adata.obs) == {"type", *ours}


def test_version_1_results_say_how_to_get_a_placement(stored):
    assert read_results(stored, "general").verdict is None
    with pytest.raises(ValueError, match="again"):
        embconf.pl.heatmap(stored, score="placement", key="general")


def test_a_migrated_model_is_saved_whole(stored, tmp_path):
    embconf.models.load(STORED / "general_v1.embconf").save(tmp_path / "again.embconf")
    scores = embconf.models.load(tmp_path / "again.embconf").predict(
        stored.obsm["general_features"]
    )
    np.testing.assert_allclose(scores, stored.obs["general"], atol=1e-6)


def test_a_version_2_model_gives_the_scores_that_it_gave():
    adata = ad.read_h5ad(STORED / "results_v2.h5ad")
    model, before = embconf.models.load(STORED / "general_v2.embconf"), adata.obs["confidence"]
    np.testing.assert_allclose(model.predict(adata.obsm["confidence_features"]), before, atol=1e-6)
    embconf.tl.confidence(adata, model=model, use_rep="X")
    assert np.corrcoef(adata.obs["confidence"], before)[0, 1] > 0.98


def test_version_2_results_open_whole(tmp_path):
    adata = ad.read_h5ad(STORED / "results_v2.h5ad")
    results = read_results(adata)
    assert results.verdict == "sound"
    assert not results.data_changed
    assert (
        embconf.tl.evaluate(adata).n_errors.iloc[0] == adata.obs["confidence_erroneous"].sum() > 0
    )
    for figure in FIGURES:
        getattr(embconf.pl, figure)(adata, show=False)
    embconf.pl.heatmap(adata, score="placement", show=False)
    embconf.pl.explore(adata, save=tmp_path / "page.html")
    assert len(embconf.pl.gallery(adata, show=False)) == 4
    embconf.pp.filter_cells(adata, drop_fraction=0.1)
    assert adata.n_obs == 135


def test_the_summary_of_version_1_results_says_how_to_get_a_verdict(stored):
    assert "none stored; score again" in describe(
        summarise(Findings(read_results(stored, "general")))
    )


def test_version_2_shapes_redrawn_maps_and_queries_open_whole():
    adata = ad.read_h5ad(STORED / "shapes_v2.h5ad")
    assert embconf.pl.islands(adata, 2, show=False).get_title() == "island 2: distinct"
    assert len(embconf.pl.distortion(adata, show=False)) == 2
    assert len(embconf.pl.redraw(adata, show=False)) == 2
    assert "2 more maps" in embconf.tl.summary(adata).attrs["verdict"]
    assert embconf.tl.summary(adata, key="query").at["novel", "n_cells"] == 30
    embconf.tl.confidence(adata)
    assert not {"confidence_island", "confidence_link_group"} & set(adata.obs)


def test_version_1_results_take_islands_and_give_them_up_again(stored):
    assert "score it again" in embconf.tl.summary(stored, key="general").attrs["verdict"]
    embconf.pl.islands(stored, key="general", show=False)
    embconf.tl.confidence(stored, key_added="general")
    assert "general_island" not in stored.obs

import anndata as ad
import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

import embconf
from embconf.models.forest import fit as fit_forest
from embconf.models.forest.predictor import Forest


def study(seed, n_cells=240):
    """Four types in 12 dimensions, mapped by the first two, where they overlap."""
    rng = np.random.default_rng(seed)
    types = rng.integers(4, size=n_cells)
    values = rng.normal(0, 1.6, (4, 12))[types] + rng.normal(size=(n_cells, 12))
    adata = ad.AnnData(values.astype(np.float32), obsm={"X_tsne": values[:, :2]})
    adata.obs["type"] = types
    return adata


@pytest.fixture
def small_forests(monkeypatch):
    monkeypatch.setitem(fit_forest.DEFAULT, "n_estimators", 15)


def test_a_stored_forest_predicts_what_scikit_learn_did(tmp_path):
    rng = np.random.default_rng(0)
    features = rng.random((400, 120), dtype=np.float32)
    regressor = RandomForestRegressor(10, random_state=0).fit(
        features, features[:, :3].mean(axis=1)
    )
    model = embconf.models.Model("test", "forest", 0.5, {}, Forest.from_sklearn(regressor), ())
    model.save(tmp_path / "model")
    # Values on both sides of a threshold, to the last bit.
    tree = regressor.estimators_[0].tree_
    probes = rng.random((300, 120), dtype=np.float32)
    on_it = np.float32(tree.threshold[0])
    probes[:3, tree.feature[0]] = np.nextafter(on_it, -1), on_it, np.nextafter(on_it, 1)
    found = embconf.models.load(tmp_path / "model").predict(probes)
    np.testing.assert_allclose(found, regressor.predict(probes), atol=1e-6)


@pytest.mark.parametrize("kind", ["forest", "general"])
def test_a_trained_model_saves_loads_and_finds_errors_in_other_data(kind, small_forests, tmp_path):
    training = [study(seed) for seed in range(3)]
    model = embconf.tl.train(training, "type", kind=kind, name="ours")
    assert "whole data sets" in model.card["validation"]
    assert model.accuracy["auroc"] > 0.6
    assert not any(len(adata.uns) for adata in training)
    model.save(tmp_path / "ours.embconf")
    direct, loaded = study(10), study(10)
    embconf.tl.confidence(direct, "type", model=model)
    embconf.tl.confidence(loaded, "type", model=tmp_path / "ours.embconf")
    np.testing.assert_array_equal(direct.obs["confidence"], loaded.obs["confidence"])
    assert embconf.tl.evaluate(loaded).auroc["confidence"] > 0.6


def test_training_cells_are_recognised_in_any_order_or_subset(small_forests):
    adata = study(0)
    model = embconf.tl.train(adata, "type", kind="forest")
    subset = adata[np.random.default_rng(0).permutation(240)[:100]].copy()
    for seen in (adata, subset, ad.concat([adata, study(1)], index_unique="-")):
        embconf.tl.confidence(seen, "type", model=model)
        with pytest.raises(ValueError, match="trained on these cells"):
            embconf.tl.evaluate(seen)
    assert not embconf.tl.confidence(study(1), model=model, copy=True).uns["confidence"][
        "in_sample"
    ]


def test_barcodes_identify_cells_whose_values_were_processed_otherwise(small_forests):
    adata = study(0)
    letters = np.random.default_rng(0).choice([*"ACGT"], (240, 16))
    adata.obs_names = ["".join(barcode) for barcode in letters]
    model = embconf.tl.train(adata, "type")
    adata.X *= 3
    embconf.tl.confidence(adata, model=model)
    assert adata.uns["confidence"]["in_sample"]


def test_two_maps_of_the_same_cells_are_not_validated_against_each_other(small_forests):
    other = study(0)
    other.obsm["X_tsne"] = other.X[:, 2:4].copy()
    assert "one data set" in embconf.tl.train([study(0), other], "type").card["validation"]


def test_grid_search_rejects_trees_too_shallow_for_the_target(monkeypatch):
    grid = {"n_estimators": (1, 10), "max_features": (1.0,), "max_depth": (1, 8)}
    monkeypatch.setattr(fit_forest, "GRID", grid)
    features = np.random.default_rng(0).random((600, 4), dtype=np.float32)
    best = fit_forest.search_grid(features, features.mean(axis=1), 0)
    assert (best["max_depth"], best["n_estimators"]) == (8, 10)
    model = embconf.tl.train(study(0), "type", grid_search=True)
    assert model.card["parameters"]["max_depth"] in grid["max_depth"]
    assert model.accuracy["n_cells"] == 120  # The other half chose the setting.


def test_labels_without_errors_are_refused():
    adata = study(0)
    adata.obs["type"] = "one"
    with pytest.raises(ValueError, match="nothing to learn"):
        embconf.tl.train(adata, "type")


@pytest.mark.parametrize("name", ["amb18", "baron_human", "general", "mnist"])
def test_shipped_models_carry_a_card(name):
    model = embconf.models.load(name)
    assert {"trained_on", "differs_from_paper", "validation"} <= set(model.card)
    assert 0.5 < model.accuracy["auroc"] < 1
    assert 0 < model.threshold < 1
    assert model.fingerprints


def test_the_default_kind_is_general():
    assert embconf.tl.train(study(0), "type").kind == "general"

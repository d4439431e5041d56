from importlib import import_module
from unittest.mock import Mock

import numpy as np
import pytest
from scipy import sparse

import embconf
from embconf.arrays.matrix import as_matrix
from embconf.cells import fields
from embconf.core import Reference


def cells(n_columns):
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(300, 4)) + 4 * rng.normal(size=(3, 4))[rng.integers(3, size=300)]
    rates = np.exp(latent @ rng.normal(0, 0.1, (4, n_columns)) - 1)
    return np.float32(rng.poisson(rates)), latent[:, :2]


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_columns", [20, 128, 129, 2500])
def test_new_cells_go_through_the_transforms_that_were_fitted(n_columns, store):
    values = cells(n_columns)[0]
    reference = Reference.of(as_matrix(store(values)))
    found = reference.view.axes.transform(
        reference.narrowed(as_matrix(store(values[reference.order[:7]])))
    )
    np.testing.assert_allclose(found, reference.view.axes.coordinates[:7], atol=1e-3)


def test_duplicates_keep_their_own_scores_in_any_order():
    values, points = cells(20)
    values[:40], order = values[0], np.random.default_rng(0).permutation(300)
    expected = embconf.score(values, points).confidence[order]
    np.testing.assert_array_equal(embconf.score(values[order], points[order]).confidence, expected)


@pytest.mark.parametrize("n_columns", [20, 500])
def test_the_data_is_clustered_once(monkeypatch, n_columns):
    module = import_module("embconf.structure.partitions")
    monkeypatch.setattr(module.Graph, "of", Mock(wraps=module.Graph.of))
    embconf.score(*cells(n_columns))
    assert module.Graph.of.call_count == 1


def test_a_new_field_is_added_in_one_place(adata, monkeypatch):
    def height(scored):
        return scored.embedding[scored.order, 1].astype(np.float32)

    monkeypatch.setitem(fields.COLUMNS, "height", None)
    fields.column()(height)
    embconf.tl.confidence(adata)
    np.testing.assert_array_equal(adata.obs["confidence_height"], adata.obsm["X_tsne"][:, 1])
    found = embconf.score(adata.obsm["X_pca"], adata.obsm["X_tsne"])
    np.testing.assert_array_equal(found.height, found.to_frame()["height"])
    assert found.observed is None

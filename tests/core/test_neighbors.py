import importlib

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

import embconf
from embconf.arrays.matrix import Streamed, as_matrix
from embconf.arrays.pca import principal_components
from embconf.neighbors import search, search_for
from embconf.neighbors.refine import refine
from embconf.runtime import resources

search_module = importlib.import_module("embconf.neighbors.search")


def streamed(block, block_rows=300):
    return Streamed(block.shape, lambda rows: block[rows], block_rows)


FORMS = {
    "dense": as_matrix,
    "sparse": lambda values: as_matrix(sparse.csr_array(values)),
    "streamed dense": lambda values: streamed(as_matrix(values)),
    "streamed sparse": lambda values: streamed(as_matrix(sparse.csr_array(values))),
}


def all_pairs(values):
    distances = cdist(values, values)
    np.fill_diagonal(distances, np.inf)
    return distances


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("n_cells", "width"), [(21, 40), (700, 3), (1100, 37)])
def test_search_equals_all_pairs(form, n_cells, width):
    rng = np.random.default_rng(n_cells)
    values = np.float32(rng.normal(size=(n_cells, width)) * (rng.random((n_cells, width)) < 0.6))
    expected = all_pairs(values)
    with resources(2):
        found = search(FORMS[form](values), 20)
        some = search(FORMS[form](values), 20, queries=np.array([17, 3, 9]))
    np.testing.assert_allclose(found.distances, np.sort(expected)[:, :20], atol=1e-5)
    np.testing.assert_allclose(
        found.distances, np.take_along_axis(expected, found.indices, 1), atol=1e-5
    )
    np.testing.assert_allclose(some.distances, found.distances[[17, 3, 9]], atol=1e-5)


@pytest.mark.parametrize("width", [2, 30])
def test_a_duplicate_is_a_neighbour_but_the_cell_itself_is_not(width):
    values = np.random.default_rng(0).normal(size=(150, width)).astype(np.float32)
    values[:60] = values[0]
    found = search(values, 20)
    assert not (found.indices == np.arange(150)[:, None]).any()
    assert (found.indices[:60] < 60).all()
    assert all(len(set(row)) == 20 for row in found.indices)


def test_a_large_offset_costs_no_accuracy():
    values = (np.random.default_rng(0).normal(size=(600, 20)) + 5000).astype(np.float32)
    expected = np.argsort(all_pairs(values))[:, :20]
    assert (search(values, 20).indices == expected).mean() > 0.999


def test_threads_do_not_change_the_result():
    values = np.random.default_rng(0).integers(3, size=(2000, 12)).astype(np.float32)
    with resources(1):
        serial = search(values, 20)
    with resources(4):
        np.testing.assert_array_equal(search(values, 20).indices, serial.indices)


def _shape(name, n_cells=6000):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(n_cells, 20))
    rare = (np.arange(n_cells) < 200)[:, None]
    values = {
        "noise": noise,
        "heavy tails": rng.standard_cauchy(noise.shape),
        "a curve": np.sin(rng.uniform(0, 6, (n_cells, 1)) * np.arange(20)) + noise / 1000,
        "a tight rare type": np.where(rare, 3 + noise / 50, noise),
        "far outliers": np.where(rare & (noise[:, :1] > 1), noise * 1e6, noise),
        "copies": noise[rng.integers(150, size=n_cells)],
        "all alike": np.ones_like(noise),
    }
    return values[name].astype(np.float32)


@pytest.mark.parametrize(
    "name",
    ["noise", "heavy tails", "a curve", "a tight rare type", "far outliers", "copies", "all alike"],
)
def test_approximate_search_finds_nearly_all_neighbours(monkeypatch, name):
    monkeypatch.setattr(search_module, "MAX_EXACT_CELLS", 100)
    values = _shape(name)
    new, old = values[::3], np.delete(values, np.s_[::3], axis=0)
    among, beside = search(values, 20), search_for(new, old, 20)
    assert (among.indices != np.arange(len(values))[:, None]).all()
    for found, cells, others, last in [(among, values, values, 20), (beside, new, old, 19)]:
        assert (np.diff(np.sort(found.indices)) > 0).all()
        radii = np.sort(cdist(cells[:600], others))[:, last, None]
        lengths = np.linalg.norm(others[found.indices[:600]] - cells[:600, None], axis=2)
        is_true = lengths <= radii * (1 + 1e-5)
        assert is_true.mean() > 0.97 and is_true[:60].mean() > 0.95


@pytest.mark.parametrize("k", [100, 500])
@pytest.mark.parametrize("name", ["heavy tails", "a tight rare type"])
def test_approximate_search_fills_neighbourhoods_larger_than_a_region(monkeypatch, name, k):
    monkeypatch.setattr(search_module, "MAX_EXACT_CELLS", 100)
    found = search(values := _shape(name), k)
    assert (np.diff(np.sort(found.indices)) > 0).all()
    radii = np.sort(cdist(values[:300], values))[:, k, None]
    assert np.mean(found.distances[:300] <= radii * (1 + 1e-5)) > 0.97


def test_approximate_search_does_not_depend_on_threads(monkeypatch):
    monkeypatch.setattr(search_module, "MAX_EXACT_CELLS", 100)
    values = np.rint(_shape("noise"))
    with resources(1):
        serial = search(values, 20)
    with resources(4):
        np.testing.assert_array_equal(search(values, 20).indices, serial.indices)


@pytest.mark.parametrize(("n_cells", "least"), [(40_000, 1), (40_001, 0.97)])
def test_the_search_is_exact_up_to_its_limit_and_nearly_so_beyond(n_cells, least):
    values = _shape("noise", n_cells)
    with resources():
        found = search(values, 20).indices[:300]
    expected = np.argsort(cdist(values[:300], values))[:, 1:21]
    assert (found[:, :, None] == expected[:, None]).any(axis=2).mean() >= least


def test_large_data_scores_alike_in_any_form_and_on_both_sides_of_the_limit():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 1.5, (6, 8))[rng.integers(6, size=40_001)] + rng.normal(size=(40_001, 8))
    drawn, order = values[:, :2], rng.permutation(40_001)
    large = embconf.score(values, drawn).confidence
    other = embconf.score(sparse.csr_array(values[order]), drawn[order]).confidence
    np.testing.assert_allclose(other, large[order], atol=1e-4)
    exact = embconf.score(values[:-1], drawn[:-1]).confidence
    assert np.corrcoef(exact, large[:-1])[0, 1] > 0.97


def test_refining_picks_the_nearest_of_the_neighbours_and_theirs():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(300, 8)).astype(np.float32)
    known = search(points * np.float32(rng.uniform(0.2, 2, 8)), 20).indices
    found, distances = refine(points, known, 10), all_pairs(points)
    for cell in range(300):
        candidates = np.union1d(known[cell], known[known[cell, :12], :12])
        expected = np.sort(distances[cell, candidates])[:10]
        np.testing.assert_allclose(found.distances[cell], expected, rtol=1e-5)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("width", [80, 1500])
def test_principal_components_equal_scikit_learns(form, width):
    rng = np.random.default_rng(0)
    rates = np.exp(rng.normal(size=(400, 12)) @ rng.normal(0, 0.3, (12, width)) - 1)
    values = np.log1p(rng.poisson(rates)).astype(np.float32)
    expected = PCA(10, svd_solver="full").fit_transform(values.astype(np.float64))
    np.testing.assert_allclose(principal_components(FORMS[form](values), 10), expected, atol=1e-3)


def test_too_many_wide_sparse_cells_are_refused():
    values = sparse.csr_array((search_module.MAX_WIDE_CELLS + 1, 5000), dtype=np.float32)
    with pytest.raises(ValueError, match="limited to 300,000 cells"):
        search(values, 20)

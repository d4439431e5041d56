"""Maps that are not ordinary: shuffled, with specks, or of one population."""

import json
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.manifold import TSNE

import embconf
from embconf import cli
from embconf.core.chance import map_ranks
from embconf.io import log
from embconf.io.results import read_results
from embconf.neighbors import search
from embconf.pl._page.content import page_content
from embconf.report.findings import Findings

VERSION_1 = Path(__file__).parents[1] / "stored" / "general_v1.embconf"


def drawn(centres, sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    values = centres[labels] + np.random.default_rng(1).normal(size=(len(labels), centres.shape[1]))
    return values, TSNE(random_state=0, max_iter=400).fit_transform(values), labels


@pytest.fixture(scope="module")
def tissue():
    """Types of 800 to 6 cells. The last is as far from the others as they are from each other."""
    return drawn(np.random.default_rng(0).normal(0, 2.5, (5, 15)), [800, 200, 150, 20, 6])


@pytest.fixture(scope="module")
def population():
    return drawn(np.zeros((1, 20)), [500])


def shuffled(points, share, seed=0):
    rng, moved = np.random.default_rng(seed), points.copy()
    cells = rng.permutation(len(points))[: round(share * len(points))]
    moved[cells] = points[rng.permutation(cells)]
    return moved


def test_ranks_are_near_those_among_all_cells(tissue):
    values, points, _ = tissue
    points, nearest = shuffled(points, 0.3).astype(float), search(np.float32(values), 5).indices
    ranks = cdist(points, points).argsort().argsort() / len(points)
    expected = np.median(np.take_along_axis(ranks, nearest, axis=1), axis=1)
    assert np.abs(map_ranks(points, nearest) - expected).mean() < 0.04


@pytest.mark.parametrize("model", ["general", "baron_human"])
@pytest.mark.parametrize("data", ["tissue", "population"])
def test_the_score_falls_as_a_map_is_shuffled(request, data, model):
    values, points, _ = request.getfixturevalue(data)
    runs = [embconf.score(values, shuffled(points, s), model=model) for s in (0, 0.1, 0.3, 0.5, 1)]
    assert (np.diff([run.confidence.mean() for run in runs]) < 0).all()
    assert [run.verdict for run in runs[::2]] == ["sound", "flawed", "unrelated"]
    assert np.median(runs[-1].confidence) < 0.05
    assert set(runs[-1].reason) == {"misplaced"}


def test_a_version_1_model_trusts_no_random_map(tissue):
    result = embconf.score(tissue[0], shuffled(tissue[1], 1), model=VERSION_1)
    assert result.confidence.max() < 0.2


def with_speck(points, size, *, clump, far):
    """Move cells of the first type just past the map's right edge, or far beyond it."""
    cells = KDTree(points[:800]).query(points[0], size)[1] if clump else np.arange(size)
    radius = np.median(KDTree(points).query(points, [21])[0])
    shape = points[cells] if clump else points[cells] * np.sqrt(size / 800)
    moved = points.copy()
    moved[cells] = shape - shape.mean(axis=0)
    moved[cells, 0] += points[:, 0].max() - moved[cells, 0].min() + radius * (50 if far else 3)
    return moved, np.isin(np.arange(len(points)), cells)


@pytest.mark.parametrize("far", [False, True])
@pytest.mark.parametrize("clump", [False, True])
@pytest.mark.parametrize("size", [2, 3, 5, 20, 22, 25, 26, 200, 300])
def test_a_false_speck_is_misplaced_and_a_rare_type_is_not(tissue, size, clump, far):
    values, points, labels = tissue
    points, moved = with_speck(points, size, clump=clump, far=far)
    result = embconf.score(values, points)
    misplaced = np.asarray(result.reason == "misplaced")
    assert misplaced[moved].mean() >= 0.85
    assert misplaced[~moved].mean() < 0.02 + size / 1500
    assert set(result.reason[labels >= 3]) == {"ok"}


def test_an_island_of_over_300_cells_is_left_to_the_island_test(tissue):
    points, moved = with_speck(tissue[1], 301, clump=True, far=True)
    result = embconf.score(tissue[0], points)
    assert not result.features[:, result.feature_names.index("speck")][moved].any()


@pytest.mark.parametrize("model", ["general", "amb18"])
def test_a_rare_type_is_safe_however_far_it_is_drawn(tissue, model):
    values, points, labels = tissue
    points = points + 1000 * (labels[:, None] == [3, 4])
    assert embconf.score(values, points, model=model).placement[labels >= 3].min() > 0.9


def test_strays_do_not_discredit_the_island_that_they_left(tissue):
    values, points, _ = tissue
    points = points.copy()
    points[800:840] = points[:40] + 0.01
    result = embconf.score(values, points)
    assert np.mean(result.reason[800:840] == "misplaced") > 0.9
    assert np.mean(result.reason[840:1000] == "misplaced") < 0.1


def test_one_population_and_a_trajectory_are_mostly_ok(population):
    rng = np.random.default_rng(0)
    time = rng.uniform(0, 3, (800, 1))
    path = 6 * np.sin(time + rng.uniform(0, 6, 15)) + rng.normal(size=(800, 15))
    for values, points in (population[:2], (path, TSNE(random_state=0).fit_transform(path))):
        assert np.mean(embconf.score(values, points).reason == "ok") >= 0.85


@pytest.mark.parametrize("model", [*embconf.models.available(), VERSION_1])
@pytest.mark.parametrize("share", [0, 0.2])
def test_reasons_follow_the_score_and_labels_only_add_doubt(adata, model, share):
    adata.obsm["X_tsne"] = shuffled(adata.obsm["X_tsne"], share)
    adata.obs["random"] = pd.Categorical(np.random.default_rng(0).integers(60, size=400))
    plain = embconf.tl.confidence(adata, model=model, use_rep="X_pca", copy=True)
    score, placement, reason = (plain.obs[f"confidence{s}"] for s in ("", "_placement", "_reason"))
    threshold = plain.uns["confidence"]["params"]["threshold"]
    assert threshold >= 0.5
    assert (score <= placement).all()
    assert ((reason == "ok") == (score >= threshold)).all()
    assert ((reason == "misplaced") == (placement < 0.5)).all()
    for labels in ("cell_type", "random"):
        embconf.tl.confidence(adata, labels, model=model, use_rep="X_pca")
        told = adata.obs["confidence_reason"]
        assert adata.obs["confidence_placement"].equals(placement)
        assert ((told == "misplaced") == (reason == "misplaced")).all()
        assert not ((told == "ok") & (reason != "ok")).any()


def test_the_stored_features_give_the_stored_score(scored):
    again = embconf.models.load("general").predict(scored.obsm["confidence_features"])
    np.testing.assert_array_equal(again, scored.obs["confidence"])


@pytest.mark.parametrize(("share", "words"), [(0.2, "A flawed map"), (1, "is unrelated")])
def test_the_verdict_is_shown_wherever_the_scores_are(adata, share, words):
    adata.obsm["X_tsne"] = shuffled(adata.obsm["X_tsne"], share)
    embconf.tl.confidence(adata, "cell_type", use_rep="X_pca")
    for name in (
        "heatmap",
        "errors",
        "reasons",
        "profile",
        "boxplot",
        "filtering",
        "cluster_links",
    ):
        figure = np.ravel(getattr(embconf.pl, name)(adata, show=False))[0].get_figure(root=True)
        texts = [text.get_text() for text in figure.findobj(lambda each: hasattr(each, "get_text"))]
        assert words in " ".join(" ".join(texts).split()), name
    page = page_content(Findings(read_results(adata)), [], 1000, np.random.default_rng(0))
    assert ("is unrelated" if share == 1 else "is flawed") in page["verdict"][0]


def test_an_unrelated_map_is_explained_with_row_order_first(adata, monkeypatch, tmp_path, capsys):
    adata.obsm["X_tsne"] = shuffled(adata.obsm["X_tsne"], 1)
    adata.write_h5ad(tmp_path / "in.h5ad")
    cli.main(["score", str(tmp_path / "in.h5ad"), "--json", str(tmp_path / "out.json")])
    assert json.loads((tmp_path / "out.json").read_text())["verdict"] == "unrelated"
    assert "Likely causes: the map's rows" in capsys.readouterr().out
    warnings = []
    monkeypatch.setattr(log, "warning", warnings.append)
    embconf.tl.confidence(adata, use_rep="X_pca")
    assert adata.uns["confidence"]["verdict"] == "unrelated"
    assert "Likely causes: the map's rows" in warnings[-1]


def test_no_random_map_wins_a_comparison(tissue):
    values, points, _ = tissue
    maps = {f"X_random{seed}": shuffled(points, 1, seed) for seed in range(3)}
    adata = ad.AnnData(obsm={"data": values, **maps})
    table = embconf.tl.compare(adata, use_rep="data")
    assert table["tied"].all()
    assert set(table["rank"]) == {1}
    assert "none wins" in table.attrs["verdict"]
    adata.obsm["X_tsne"] = points
    table = embconf.tl.compare(adata, use_rep="data")
    assert list(table["verdict"]) == ["sound", *["unrelated"] * 3]
    assert list(table["rank"]) == [1, 2, 2, 2]
    assert "unrelated" in embconf.pl.gallery(adata, show=False)[1].get_xlabel()

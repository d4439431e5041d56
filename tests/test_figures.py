import io
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import embconf
from embconf import pl
from embconf.pl._map import draw_scores

FIGURES = ["errors", "profile", "boxplot", "heatmap", "filtering", "reasons", "cluster_links"]
MAPS = ["errors", "heatmap", "reasons", "cluster_links"]
AWKWARD = ["$\\frac$ a/b", "<script>'x'", "_hidden", "Célula", "клетка β"]


def draw(name, adata, *args, **kwargs):
    """Draw a figure and lay it out; return its last axes."""
    axes = np.ravel(getattr(pl, name)(adata, *args, show=False, **kwargs))[-1]
    plt.gcf().draw_without_rendering()
    return axes


def words():
    return "\n".join(text.get_text() for text in plt.gcf().findobj(Text))


@pytest.mark.parametrize("name", FIGURES)
def test_draws_on_the_given_axes_and_changes_nothing(scored, name):
    ax, obs, keys = plt.subplots()[1], scored.obs.copy(), set(scored.uns)
    assert getattr(pl, name)(scored, ax=ax) is ax
    assert ax.has_data()
    assert len(plt.get_fignums()) == 1
    pd.testing.assert_frame_equal(scored.obs, obs)
    assert set(scored.uns) == keys


@pytest.mark.parametrize("name", FIGURES)
def test_a_recomputed_map_is_refused(scored, name):
    scored.obsm["X_tsne"] = scored.obsm["X_tsne"][::-1].copy()
    with pytest.raises(ValueError, match="has changed"):
        draw(name, scored)
    assert not plt.get_fignums()


@pytest.fixture(scope="module")
def ragged(_cells):
    """A subset of a 3-D map with unplaced, masked and unlabelled cells."""
    adata = _cells.copy()
    adata.obsm["X_tsne"] = np.c_[adata.obsm["X_tsne"], adata.obsm["X_pca"][:, 0]]
    adata.obsm["X_tsne"][::20] = np.nan
    adata.obs.loc[adata.obs_names[::7], "cell_type"] = np.nan
    embconf.tl.confidence(adata, "cell_type", mask_obs=np.arange(400) % 9 > 0)
    return adata[::2]


@pytest.mark.parametrize("name", FIGURES)
def test_ragged_input(ragged, name):
    assert draw(name, ragged).has_data()
    assert ("t-SNE 1 of 3" in words()) == (name in MAPS)


def test_without_labels(adata):
    embconf.tl.confidence(adata)
    for name in FIGURES:
        if name in {"errors", "filtering"}:
            with pytest.raises(ValueError, match="needs labels"):
                draw(name, adata)
        else:
            assert draw(name, adata).has_data()


def test_no_erroneous_cell(adata):
    adata.obs["one"] = "all"
    embconf.tl.confidence(adata, "one")
    assert draw("errors", adata).get_title().startswith("0 of 400")
    for name in ("boxplot", "filtering"):
        assert draw(name, adata).get_title() == "No cell is erroneous"


@pytest.mark.parametrize("name", ["boxplot", "filtering", "heatmap"])
@pytest.mark.parametrize("in_sample", [True, False])
def test_in_sample_scores_are_marked(scored, name, in_sample):
    scored.uns["confidence"]["in_sample"] = in_sample
    draw(name, scored)
    assert ("In-sample" in words()) == in_sample


@pytest.mark.parametrize("name", ["errors", "boxplot", "reasons"])
def test_labels_are_text(scored, name):
    scored.obs["cell_type"] = scored.obs["cell_type"].cat.rename_categories(AWKWARD)
    draw(name, scored, *([] if name == "errors" else ["cell_type"]))
    assert all(label in words() for label in AWKWARD)


@pytest.mark.parametrize("name", ["errors", "boxplot", "reasons"])
def test_200_labels_fit_and_do_not_overlap(scored, name):
    scored.obs["cell_type"] = [f"population {i // 2}" for i in range(400)]
    embconf.tl.confidence(scored, "cell_type")
    ax = draw(name, scored, *([] if name == "errors" else ["cell_type"]))
    texts = ax.get_legend().get_texts()[1:] if name == "errors" else ax.get_yticklabels()
    boxes = [text.get_window_extent() for text in texts]
    assert len(boxes) == 200
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(plt.gcf().bbox.count_contains(box.corners()) == 4 for box in boxes)


@pytest.mark.parametrize("name", MAPS)
def test_every_cell_is_drawn_at_its_place(scored, name):
    ax = np.ravel(getattr(pl, name)(scored, show=False))[0]
    drawn = np.unique(np.vstack([dots.get_offsets().data for dots in ax.collections]), axis=0)
    np.testing.assert_allclose(drawn, np.unique(scored.obsm["X_tsne"], axis=0))


def test_errors_rings_the_erroneous_cells(scored):
    wrong = scored.obs["confidence_erroneous"].to_numpy(bool)
    ax = draw("errors", scored)
    rings = np.sort(ax.collections[1].get_offsets(), axis=0)
    np.testing.assert_allclose(rings, np.sort(scored.obsm["X_tsne"][wrong], axis=0))
    assert ax.get_title().startswith(f"{wrong.sum()} of 400")


def test_heatmap_has_the_worst_on_top(scored):
    drawn = draw("heatmap", scored, score="npr").collections[0]
    np.testing.assert_allclose(drawn.get_array(), np.sort(scored.obs["confidence_npr"])[::-1])


def test_a_large_map_is_thinned_but_keeps_its_worst_cell():
    rng = np.random.default_rng(0)
    points, scores = rng.normal(size=(200_000, 2)), rng.random(200_000)
    drawn, pdf = draw_scores(plt.subplots()[1], points, scores), io.BytesIO()
    assert len(drawn.get_offsets()) < 100_000
    np.testing.assert_array_equal(drawn.get_offsets()[-1], points[scores.argmin()])
    plt.savefig(pdf, format="pdf")
    assert pdf.tell() < 500_000


def test_profile_shows_distances_in_the_data(scored):
    in_data, on_map = (
        np.linalg.norm(scored.obsm[key] - scored.obsm[key][7], axis=1)
        for key in ("X_pca", "X_tsne")
    )
    data_line, map_line = draw("profile", scored, "cell7").lines
    np.testing.assert_allclose(data_line.get_ydata(), np.sort(in_data)[1:21], rtol=1e-4)
    expected = np.sort(in_data[np.argsort(on_map)[1:21]])
    np.testing.assert_allclose(map_line.get_ydata(), expected, rtol=1e-4)


def test_profile_refuses_cells_that_it_cannot_draw(ragged):
    for cell, message in [("nobody", "obs_names"), (999, "no row"), (0, "scored cell")]:
        with pytest.raises((LookupError, ValueError), match=message):
            draw("profile", ragged, cell)


def test_boxplot_boxes_are_quartiles(scored):
    scored.obs["other"] = np.linspace(0, 1, 400)
    boxes = draw("boxplot", scored, others=["other"]).patches
    obs = scored.obs.groupby("confidence_erroneous")[["confidence", "other", "confidence_npr"]]
    np.testing.assert_allclose([b.get_x() for b in boxes], obs.quantile(0.25).values.ravel(), 1e-5)


def test_scores_of_another_map_are_not_compared(scored):
    scored.obsm["X_umap"] = scored.obsm["X_pca"][:, :2]
    embconf.tl.confidence(scored, "cell_type", basis="umap", key_added="umap")
    with pytest.raises(ValueError, match="different maps"):
        draw("boxplot", scored, others=["umap"])


def test_filtering_curve_is_the_rate_among_the_rest(scored, score_with):
    at_random = np.random.default_rng(0).random(400, dtype=np.float32)
    score_with(scored, "cell_type", fields={"confidence": at_random})
    flags = scored.obs.sort_values("confidence")["confidence_erroneous"]
    line = draw("filtering", scored).lines[0]
    np.testing.assert_allclose(line.get_xdata(), np.arange(201) / 4)
    np.testing.assert_allclose(line.get_ydata(), [100 * flags[n:].mean() for n in range(201)])


def test_reasons_counts_each_reason(scored, score_with):
    why = np.where(np.arange(400) < 30, "misplaced", "ok")
    score_with(scored, "cell_type", fields={"reason": pd.Categorical(why)})
    bars = draw("reasons", scored)
    assert "misplaced (30)" in words()
    assert bars.get_yticklabels()[0].get_text() == "alpha (120)"
    assert bars.patches[0].get_width() == 25


def test_cluster_links_draws_a_line_between_the_halves(adata):
    moved = (adata.obs["cell_type"] == "delta").to_numpy() & (np.arange(400) % 2 == 0)
    adata.obsm["X_tsne"][moved, 0] += 500
    adata.obs["cell_type"] = adata.obs["cell_type"].cat.rename_categories({"delta": "$\\x$"})
    embconf.tl.confidence(adata)
    (line,) = draw("cluster_links", adata, "cell_type").lines
    assert np.ptp(line.get_xdata()) == pytest.approx(500, abs=20)
    assert "$\\x$ (island 4)" in words()
    assert "false split" in words()

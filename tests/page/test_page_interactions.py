"""Each thing that a reader can do, in Chromium, against the AnnData."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

import embconf


@pytest.fixture(scope="module")
def neighbors(_torn):
    """The 20 nearest in the data, and on the map."""
    return [
        NearestNeighbors(n_neighbors=20).fit(_torn.obsm[key]).kneighbors(return_distance=False)
        for key in ("X_pca", "X_tsne")
    ]


def label_names(adata):
    return adata.obs["cell_type"].astype(object).fillna("(missing)").to_numpy()


def shares(texts, within=1e-3):
    return pytest.approx([float(text.strip("<>%")) / 100 for text in texts], abs=within)


def loneliest(pixels):
    return int(np.sort(cdist(pixels, pixels))[:, 1].argmax())


def test_summary(reader, torn):
    counts = torn.obs["confidence_reason"].value_counts()
    assert set(reader.texts("#reasons span:first-child")) == {f"{n} {r}" for r, n in counts.items()}
    params = torn.uns["confidence"]["params"]
    assert "the principal components" in reader.text("#compared")
    assert "[" not in reader.text("#compared")
    summary = embconf.tl.summary(torn).attrs
    assert (reader.text("#verdict"), reader.text("#methods")) == tuple(summary.values())
    assert params["model"] in reader.text("#methods")
    assert embconf.__version__ in reader.text("#methods")


def test_table_has_each_label_and_sorts(reader, torn):
    by_label, table = torn.obs.groupby(label_names(torn)), reader.table()
    assert table["Cells"].astype(int).to_dict() == by_label.size().to_dict()
    means = by_label["confidence"].mean()
    assert table["Score"].astype(float).to_dict() == pytest.approx(means.to_dict(), abs=0.0051)
    assert list(table.index) == list(means.sort_values().index)
    counts = pd.crosstab(label_names(torn), torn.obs["confidence_reason"])
    for reason in ("misplaced", "mixed", "borderline"):
        assert table[reason.title()].astype(int).to_dict() == counts[reason].to_dict()
    for ascending in (False, True):
        reader.click("#labels th >> text=Cells")
        assert list(reader.table().index) == list(
            by_label.size().sort_values(ascending=ascending).index
        )


@pytest.mark.parametrize(("name", "column"), [("NPR", "confidence_npr"), ("score", "confidence")])
def test_scores_are_drawn_with_the_worst_on_top(reader, torn, name, column):
    reader.colour(name)
    cells = reader.layer("kept")
    assert sorted(cells) == list(range(400))
    assert torn.obs[column].iloc[cells].is_monotonic_decreasing
    assert reader.text("#legend b") == name
    cells, painted = uncovered(reader)
    expected = 255 * mpl.colormaps["viridis"](0.9 * torn.obs[column].iloc[cells])[:, :3]
    assert np.median(np.abs(painted - expected).max(axis=1)) < 5


def uncovered(reader):
    """Return the cells that no other lies over, and the colours that they have on the screen."""
    order = np.array(reader.layer("kept"))
    pixels = reader.pixels()[order]
    free = ~np.triu(cdist(pixels, pixels) < 6.5, 1).any(axis=1)
    # The groups' names would lie over some.
    pen = "document.getElementById('map').getContext('2d')"
    redraw = "m.update({ map: { ...m.state.map } })"
    reader.ask("state", f"({pen}.fillText = {pen}.strokeText = () => {{}}, {redraw})")
    painted = reader.painted(pixels[free])
    reader.ask("state", f"(delete {pen}.fillText, delete {pen}.strokeText, {redraw})")
    return order[free], painted


def test_another_number_leaves_missing_values_grey(reader, torn):
    reader.colour("depth")
    (cells, painted), depth = uncovered(reader), torn.obs["depth"]
    grey = np.abs(painted - [184, 190, 200]).max(axis=1) < 3
    assert grey.any() and depth.iloc[cells[grey]].isna().all()
    assert reader.text("#legend") == f"depth{depth.min():.0f}{depth.max():.0f}"


@pytest.mark.parametrize("name", ["reason", "cell_type", "batch"])
def test_categories_are_painted_as_the_legend_says(reader, torn, name):
    reader.frame.select_option("#coloring", name)
    reader.settle()
    column = torn.obs["confidence_reason" if name == "reason" else name]
    values = column.astype(object).fillna("(missing)").to_numpy()
    dots = reader.frame.eval_on_selector_all(
        "#legend .dot", r"dots => dots.map((dot) => dot.style.background.match(/\d+/g).map(Number))"
    )
    legend = dict(zip(reader.texts("#legend button"), dots, strict=True))
    assert set(legend) == set(values)
    cells, painted = uncovered(reader)
    expected = [legend[value] for value in values[cells]]
    assert len(np.unique(expected, axis=0)) > 1
    assert np.mean(np.abs(painted - expected).max(axis=1) <= 2) > 0.9
    on_top = torn.obs["confidence_reason"].iloc[reader.layer("kept")[-5:]]
    assert set(on_top) == {"misplaced"}


def test_the_map_keeps_its_shape(reader, torn):
    pixels, tsne = reader.pixels() * [1, -1], torn.obsm["X_tsne"]
    scale = np.ptp(pixels[:, 0]) / np.ptp(tsne[:, 0])
    np.testing.assert_allclose(pixels - pixels[0], scale * (tsne - tsne[0]), atol=0.1)


def test_hover_lights_the_data_neighbours(reader, torn, neighbors):
    pixels = reader.pixels()
    cell = loneliest(pixels)
    reader.mouse.move(*pixels[cell])
    reader.frame.wait_for_selector(f"#cell h3 >> text='cell{cell}'")
    obs = torn.obs.iloc[cell]
    assert reader.texts("#cell .figure b") == [
        f"{obs.confidence:.2f}",
        f"{obs.confidence_npr:.2f}",
    ]
    assert reader.text("#cell-reason b") == obs.confidence_reason
    lit, theirs = reader.lit(pixels), neighbors[0][cell]
    assert lit[theirs].mean() > 0.5  # Their white rims cover each other.
    assert not lit[cdist(pixels, pixels[theirs]).min(axis=1) > 6].any()

    for term in ("score. From 0 to 1", "NPR. The share", "the ring marks", "pink lines", "curve"):
        assert term in reader.text("#cell")


def test_search_shows_labels_on_both_sides_and_the_profile(reader, torn, neighbors):
    reader.frame.fill("#search", "no such name")
    assert "No such cell" in reader.text("#matches")
    reader.frame.fill("#search", "CELL12")
    assert reader.texts("#matches button")[0] == "cell12"
    reader.frame.press("#search", "Enter")
    assert reader.text("#cell h3") == "cell12"

    theirs = [label_names(torn)[side[12]] for side in neighbors]
    expected = {name: [str((t == name).sum()) for t in theirs] for name in np.union1d(*theirs)}
    assert reader.sides("#cell") == [expected]

    pcs = torn.obsm["X_pca"]
    distances = np.sort([cdist(pcs[[12]], pcs[side[12]])[0] for side in neighbors])
    low, high = distances.min(), distances.max()
    assert [float(t) for t in reader.texts("#profile text")[:2]] == pytest.approx([high, low], 5e-3)
    curves = [reader.frame.get_attribute(f"#profile .{side}", "points") for side in ("data", "map")]
    heights = -np.array([[float(p.split(",")[1]) for p in curve.split()] for curve in curves])
    along = (heights - heights.min()) / np.ptp(heights)
    np.testing.assert_allclose(along, (distances - low) / (high - low), atol=0.003)


def test_marks_follow_pan_and_zoom_and_dots_grow(reader, neighbors):
    reader.find("cell12")
    before, radius = reader.pixels(), reader.ask("map", "m.dotRadius()")
    reader.drag([before[12], before[12] + [25, 30]])
    np.testing.assert_allclose(reader.pixels(), before + np.array([25, 30]), atol=1.5)
    reader.mouse.wheel(0, -200)
    reader.frame.wait_for_function("async () => (await import('state')).state.view.zoom > 1")
    reader.settle()
    after = reader.pixels()
    assert np.ptp(after[:, 0]) > 1.05 * np.ptp(before[:, 0])
    np.testing.assert_allclose(after[12], before[12] + [25, 30], atol=1.5)
    assert reader.lit(after)[neighbors[0][12]].mean() > 0.5
    assert reader.ask("map", "m.dotRadius()") > radius
    reader.click("#whole-map")
    np.testing.assert_allclose(reader.pixels(), before, atol=0.5)
    for button, factor in [("#zoom-in", 2), ("#zoom-out", 1)]:
        reader.click(button)
        assert np.ptp(reader.pixels()[:, 0]) == pytest.approx(factor * np.ptp(before[:, 0]))


def test_selecting_a_label_shows_where_its_neighbours_fall(reader, torn, neighbors):
    reader.click("#labels >> text=alpha")
    assert reader.texts("#labels [aria-current=true] .named") == ["alpha"]
    labels = label_names(torn)
    inside = labels == "alpha"
    assert sorted(reader.layer("kept")) == np.flatnonzero(inside).tolist()
    outside = np.setdiff1d(neighbors[0][inside], np.flatnonzero(inside))
    assert sorted(reader.layer("reached")) == outside.tolist()
    where, by_label = reader.sides("#selection")
    assert [inside[side[inside]].mean() for side in neighbors] == shares(where["inside"])
    assert [(labels[side[inside]] == "beta").mean() for side in neighbors] == shares(
        by_label["beta"]
    )
    reader.click("#selection >> text=Clear")
    assert reader.layer("background") == []


def test_lasso_and_export(reader, torn):
    reader.click("#lasso")
    pixels = reader.pixels()
    island = pixels[:, 0] > pixels[:, 0].max() - np.ptp(pixels[:, 0]) / 3
    (left, top), (right, bottom) = pixels[island].min(axis=0) - 12, pixels[island].max(axis=0) + 12
    reader.drag([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    saved, obs = reader.export(), torn.obs[island]
    assert saved["row"].tolist() == np.flatnonzero(island).tolist()
    assert saved["cell"].tolist() == obs.index.tolist()
    assert saved["score"].astype(np.float32).tolist() == obs["confidence"].tolist()
    assert saved["npr"].astype(np.float32).tolist() == obs["confidence_npr"].tolist()
    assert saved["reason"].tolist() == obs["confidence_reason"].tolist()
    assert saved["label"].fillna("(missing)").tolist() == label_names(torn)[island].tolist()
    assert saved["batch"].tolist() == obs["batch"].tolist()
    np.testing.assert_allclose(saved["depth"], obs["depth"], rtol=1e-6)
    embconf.tl.islands(torn)
    assert saved["island"].tolist() == torn.obs["confidence_island"][island].tolist()
    assert sorted(reader.layer("kept")) == saved["row"].tolist()


def test_a_reason_can_be_selected(reader, torn):
    reader.click("#reasons >> text=mixed")
    assert reader.export()["cell"].tolist() == list(
        torn.obs.query("confidence_reason == 'mixed'").index
    )
    assert reader.saved_as == "mixed_cells.csv"


def test_a_suspect_link_shows_both_groups_the_smaller_first_and_the_evidence(
    reader, torn, neighbors
):
    links = embconf.tl.cluster_links(torn, "cell_type").query("verdict != 'faithful'")
    assert reader.texts("#links .name") == (links["group_a"] + " and " + links["group_b"]).tolist()
    reader.click("#links >> text=false split")
    groups = torn.obs["confidence_link_group"]
    small, large = groups.value_counts()[links.iloc[0][["group_b", "group_a"]]].items()
    assert (
        sorted(reader.layer("kept")) == np.flatnonzero(groups.isin([small[0], large[0]])).tolist()
    )
    n_delta = (torn.obs["cell_type"] == "delta").sum()
    title = f"Neighbours of {small[0]}, {small[1]} cells of the {n_delta} in delta"
    assert reader.texts("#selection h4")[:2] == ["The evidence", title]
    table = reader.sides("#selection")[0]
    across = [
        (groups.to_numpy()[side[groups == small[0]]] == large[0]).mean() for side in neighbors
    ]
    assert across == shares(table[large[0]])
    assert across[0] > 0.3 > across[1]
    assert shares([f"{sum(float(v[0].strip('<>%')) for v in table.values())}"], 0.01) == [1]
    assert reader.frame.locator("#selection .evidence rect").count() == 120
    assert "no gap was found" in reader.text("#selection")


def test_an_island_shows_its_test_and_evidence(reader, torn):
    table = embconf.tl.islands(torn)
    cell = loneliest(pixels := reader.pixels())
    name = torn.obs["confidence_island"].iloc[cell]
    reader.mouse.click(*pixels[cell])
    assert reader.text("#cell-island .verdict") == table.at[name, "verdict"]
    reader.colour("island")
    reader.mouse.click(*pixels[cell])
    assert f"Gap to {table.at[name, 'nearest']}: {table.at[name, 'gap']:.2f}" in reader.text(
        "#selection .test"
    )
    assert (
        sorted(reader.layer("kept"))
        == np.flatnonzero(torn.obs["confidence_island"] == name).tolist()
    )
    heights = reader.frame.eval_on_selector_all(
        "#selection .evidence rect", "bars => bars.map((bar) => bar.height.baseVal.value)"
    )
    stored = torn.uns["confidence"]["islands"]["evidence"][table.index.get_loc(name)]
    np.testing.assert_array_equal(np.array(heights) > 0, stored.ravel() > 0)
    assert name in reader.text("#islands [aria-current=true]")


@pytest.mark.parametrize(
    ("fraction", "cap"), [(0.1, True), (0.335, True), (0.5, True), (0.5, False)]
)
def test_the_slider_makes_the_cut_of_filter_cells(reader, torn, fraction, cap):
    reader.frame.set_checked("#cap", cap)
    reader.slide(fraction)
    options = {"drop_fraction": fraction, "max_loss": 0.5 if cap else 1}
    removed = ~embconf.pp.filter_cells(torn, **options, inplace=False)
    assert int(reader.text("#loss b")) == removed.sum() > 0
    assert sorted(reader.layer("faded")) == np.flatnonzero(removed).tolist()
    lost = pd.Series(removed).groupby(label_names(torn)).mean()
    assert lost.tolist() == shares(reader.table()["Lost"][lost.index])
    assert f"alpha {reader.table()['Lost']['alpha']}" in reader.text("#hardest-hit")

    reader.click("#select-removed")
    assert reader.export()["row"].tolist() == np.flatnonzero(removed).tolist()
    kept = torn.obs_names[~removed].tolist()
    exec(reader.text("#python"), {"embconf": embconf, "adata": torn})
    assert torn.obs_names.tolist() == kept


def test_the_line_of_python_can_be_copied(reader):
    reader.click("#copy-python")
    reader.frame.fill("#search", "")
    reader.frame.press("#search", "ControlOrMeta+v")
    assert reader.frame.input_value("#search") == reader.text("#python")
    reader.frame.fill("#search", "")

"""The page's controls agree with each other, in Chromium."""

import numpy as np
import pytest

import embconf


def empty_place(reader):
    box = reader.frame.locator("#view").bounding_box()
    return np.array([box["x"] + 10, box["y"] + 10])


@pytest.mark.parametrize("label", [None, "delta"])
def test_next_walks_through_the_doubtful_cells_of_the_selection_and_stops(reader, torn, label):
    obs = torn.obs[~torn.obs["confidence_reason"].isin(["ok", "rare"])]
    if label is not None:
        reader.click(f"#labels >> text={label}")
        obs = obs[obs["cell_type"] == label]
    worst = obs.sort_values(["confidence", "confidence_npr"]).index
    reader.find(torn.obs.query("confidence_reason == 'ok'").index[0])
    for _ in range(3):
        reader.click("#next-worst")
    assert (reader.text("#cell h3"), reader.text("#position")) == (worst[2], f"3 of {len(worst)}")
    reader.click("#previous")
    assert reader.text("#cell h3") == worst[1]
    reader.find(worst[-1])
    assert reader.frame.is_disabled("#next-worst")


@pytest.mark.parametrize("coloring", ["selection", "batch"])
def test_the_cut_shows_within_a_selection(reader, torn, coloring):
    reader.click("#labels >> text=alpha")
    reader.colour(coloring)
    reader.slide(0.3)
    removed = ~embconf.pp.filter_cells(torn, drop_fraction=0.3, inplace=False)
    expected = np.flatnonzero(removed & (torn.obs["cell_type"] == "alpha"))
    assert sorted(reader.layer("faded")) == expected.tolist()


def test_a_selected_cut_follows_the_slider_and_the_cap(reader, torn):
    reader.slide(0.1)
    reader.click("#select-removed")
    reader.slide(0.5)
    reader.frame.uncheck("#cap")
    kept = embconf.pp.filter_cells(torn, drop_fraction=0.5, max_loss=1, inplace=False)
    assert reader.export()["row"].tolist() == np.flatnonzero(~kept).tolist()
    assert reader.text("#selection h3") == "The lowest 50%"


def test_the_box_takes_a_share_and_nothing_moves(reader):
    def boxes():
        return [reader.frame.locator(name).bounding_box() for name in ("#view", "#python")]

    before = boxes()
    reader.frame.fill("#share", "10")
    assert reader.text("#loss b") == "40"
    assert reader.frame.input_value("#slider") == "20"
    assert "drop_fraction=0.1)" in reader.text("#python")
    reader.frame.fill("#share", "99")
    reader.frame.locator("#share").blur()
    assert reader.frame.input_value("#share") == "50"
    assert boxes() == before


def test_after_back_the_controls_and_the_text_show_one_cut(torn, open_html):
    reader = open_html(embconf.pl.explore(torn).html)
    reader.slide(0.2)
    reader.frame.uncheck("#cap")
    reader.frame.page.goto("data:text/html,elsewhere")
    reader.frame.page.go_back()
    reader.frame.wait_for_selector("body[data-ready]")
    reader.settle()
    fraction = int(reader.frame.input_value("#slider")) / 200
    assert f"drop_fraction={fraction:g}" in reader.text("#python")
    assert int(reader.text("#loss b")) == 400 * fraction
    assert reader.frame.is_checked("#cap") == ("max_loss" not in reader.text("#python"))


def test_a_kept_cell_stays_marked(reader):
    reader.find("cell12")
    reader.click("#zoom-in")
    reader.click("#zoom-out")
    pixels = reader.pixels()
    reader.mouse.move(*pixels[300])
    assert reader.text("#cell h3") == "cell12"
    np.testing.assert_allclose(reader.painted(pixels[[12]]), 255, atol=1)


@pytest.mark.parametrize("how", ["Escape", "click"])
def test_escape_and_empty_space_clear(reader, how):
    reader.click("#labels >> text=alpha")
    reader.find("cell12")
    if how == "click":
        reader.mouse.click(*empty_place(reader))
    else:
        reader.frame.page.keyboard.press(how)
    assert reader.frame.is_hidden("#selection") and not reader.texts("#cell h3")


def test_an_empty_lasso_keeps_the_selection(reader):
    reader.click("#labels >> text=alpha")
    reader.click("#lasso")
    reader.drag(empty_place(reader) + np.array([[0, 0], [20, 0], [20, 20], [0, 20]]))
    assert reader.text("#selection h3") == "alpha"


def test_the_view_moves_to_a_link(reader):
    for _ in range(5):
        reader.click("#zoom-in")
    reader.click("#links button")
    box, pixels = (
        reader.frame.locator("#view").bounding_box(),
        reader.pixels()[reader.layer("kept")],
    )
    within = pixels - [box["x"], box["y"]]
    assert (within >= 0).all() and (within <= [box["width"], box["height"]]).all()


def test_a_small_selection_lies_over_its_lines_and_name(reader):
    reader.click("#reasons >> text=rare")
    painted = reader.painted(reader.pixels()[reader.layer("kept")])
    np.testing.assert_allclose(painted, np.tile([230, 159, 0], (len(painted), 1)), atol=2)


def test_search_takes_arrows_and_labels_counts_the_rest_and_closes(reader):
    reader.frame.fill("#search", "cell1")
    assert "and 103 more" in reader.text("#matches")
    third = reader.texts("#matches button")[2]
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        reader.frame.press("#search", key)
    assert (reader.text("#cell h3"), reader.text("#matches")) == (third, "")
    reader.frame.fill("#search", "cell")
    reader.click("h1")
    assert reader.text("#matches") == ""
    reader.find("ACINAR")
    assert reader.text("#selection h3") == "acinar"


def test_the_larger_group_wins_the_place_for_its_name(reader):
    places = [
        {"name": name, "at": [0, 0], "small": True} for name in ("stellate", "schwann", "third")
    ]
    names = reader.ask(
        "names",
        """m.placeNames(document.getElementById("map").getContext("2d"), a[0],
          { left: () => 100, top: () => 12, width: 200, height: 60 }).map(({ name }) => name)""",
        places,
    )
    assert names == ["stellate"]


def test_a_redrawn_map_keeps_the_selection_and_there_are_more_colourings(torn, open_html):
    embconf.tl.redraw(torn, use_rep="X_pca")
    embconf.tl.stability(torn, n_maps=2, technique="pca")
    reader = open_html(embconf.pl.explore(torn).html)
    assert {"island", "stretch", "stability"} <= set(reader.texts("#coloring option"))
    reader.click("#lasso")
    centre = reader.pixels()[0]
    reader.drag(centre + 30 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]))
    selected = sorted(reader.layer("kept"))
    reader.frame.select_option("#which-map", "redrawn t-SNE")
    assert 0 < len(selected) < 400 and sorted(reader.layer("kept")) == selected
    pixels, redrawn = reader.pixels() * [1, -1], torn.obsm["X_tsne_redrawn"]
    scale = np.ptp(pixels[:, 0]) / np.ptp(redrawn[:, 0])
    np.testing.assert_allclose(pixels - pixels[0], scale * (redrawn - redrawn[0]), atol=0.1)
    assert "those of the t-SNE" in reader.text("#about")

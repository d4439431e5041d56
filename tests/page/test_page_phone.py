"""The page on a small screen that is touched, in Chromium."""

import numpy as np
import pytest

import embconf

NAMES = ["Megakaryocytes", "CD4+ central memory T cells", "Plasmacytoid dendritic cells"]


@pytest.fixture(scope="module")
def html(_torn):
    adata = _torn.copy()
    adata.obs["many"] = [f"{NAMES[row % 3]} {row % 21}" for row in range(400)]
    adata.obs["cell_type"] = adata.obs["cell_type"].cat.rename_categories(
        dict(zip(["alpha", "beta", "acinar"], NAMES, strict=True))
    )
    return embconf.pl.explore(adata, color="many").html


@pytest.fixture
def phone(html, open_html):
    reader = open_html(html, 360, 740, touch=True)
    reader.frame.locator("#view").scroll_into_view_if_needed()
    return reader


def touch(reader, *moments):
    """Put fingers down at the first places, move them through the others, and lift them."""
    session = reader.frame.page.context.new_cdp_session(reader.frame.page)
    for number, places in enumerate([*moments, []]):
        kind = "touchEnd" if len(places) == 0 else "touchMove" if number else "touchStart"
        fingers = [{"id": i, "x": float(x), "y": float(y)} for i, (x, y) in enumerate(places)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        reader.settle()


def test_pinching_zooms(phone):
    before = phone.pixels()
    middle, apart = (before.min(axis=0) + before.max(axis=0)) / 2, np.array([[-1, 0], [1, 0]])
    touch(phone, *(middle + reach * apart for reach in (30, 45, 60)))
    assert np.ptp(phone.pixels()[:, 0]) == pytest.approx(2 * np.ptp(before[:, 0]), rel=0.05)


@pytest.mark.parametrize("what", ["cell", "link", "lasso"])
def test_what_is_touched_is_explained_on_the_screen_below_the_map(phone, what):
    if what == "cell":
        touch(phone, phone.pixels()[[12]])
    elif what == "link":
        phone.frame.tap("#links button")
    else:
        phone.frame.tap("#lasso")
        phone.frame.locator("#view").scroll_into_view_if_needed()
        corners = phone.pixels()[12] + 20 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        # The finger rests at the end. After a flick, Chromium would swallow the next tap.
        touch(phone, *corners[:, None], *[corners[-1:] + step for step in np.linspace(0, 1, 12)])
    heading = "#cell h3" if what == "cell" else "#selection h3"
    phone.frame.wait_for_selector(heading)
    assert phone.is_on_screen(heading) and phone.is_on_screen("#view")
    view, sheet = (phone.frame.locator(name).bounding_box() for name in ("#view", "#details"))
    assert view["y"] + view["height"] <= sheet["y"]
    phone.frame.tap("#close")
    assert phone.frame.locator(heading).is_hidden()


@pytest.mark.parametrize("width", [360, 1920])
def test_no_name_is_cut_and_the_legend_hides_none(html, open_html, width):
    reader = open_html(html, width, 1000)
    reader.colour("many")
    assert len(reader.texts("#legend button")) == 21
    assert set(NAMES) <= set(reader.table().index)
    overflowing = reader.frame.eval_on_selector_all(
        "html, #legend, .named",
        "all => all.filter((e) => e.scrollWidth > e.clientWidth + 1"
        " || (e.id === 'legend' && e.scrollHeight > e.clientHeight + 1)).length",
    )
    assert overflowing == 0

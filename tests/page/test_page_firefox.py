"""The main interactions in Firefox, which Playwright cannot drive as systems ship it."""

import json
import shutil

import numpy as np
import pytest

import embconf

webdriver = pytest.importorskip("selenium.webdriver")
FIREFOX, DRIVER = (
    shutil.which("firefox-esr") or shutil.which("firefox"),
    shutil.which("geckodriver"),
)
pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="needs firefox and geckodriver")


@pytest.fixture
def firefox(torn, tmp_path):
    embconf.pl.explore(torn, save=tmp_path / "page.html")
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    for argument in ("-headless", "--width=1400", "--height=1200"):
        options.add_argument(argument)
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as driver:
        driver.implicitly_wait(20)
        driver.get((tmp_path / "page.html").as_uri())
        driver.find_element("css selector", "body[data-ready]")
        yield driver


def test_a_reader_points_selects_searches_and_cuts(firefox, torn):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def ask(expression):
        """A module script, since the driver's own scripts do not see the import map."""
        firefox.execute_script(
            "document.head.append(Object.assign(document.createElement('script'), "
            "{ type: 'module', text: arguments[0] }))",
            'import { data } from "data"; import { pixelOf } from "view";'
            "document.body.append(Object.assign(document.createElement('output'), "
            f"{{ value: JSON.stringify({expression}) }}))",
        )
        return json.loads(
            firefox.execute_script(
                "arguments[0].remove(); return arguments[0].value", find("body > output")
            )
        )

    def place_of(row):
        size = find("#view").size
        return np.array(ask(f"pixelOf(data.rows.indexOf({row}))")) - [
            size["width"] / 2,
            size["height"] / 2,
        ]

    def mouse_at(place):
        return webdriver.ActionChains(firefox).move_to_element_with_offset(
            find("#overlay"), *map(round, place)
        )

    assert find("#verdict").text == embconf.tl.summary(torn).attrs["verdict"]
    mouse_at(place_of(399)).click().perform()
    assert find("#cell-label").text == "acinar"
    n_painted = firefox.execute_script(
        "const map = document.getElementById('map');"
        "return map.getContext('2d').getImageData(0, 0, map.width, map.height).data"
        ".filter((value) => value < 200).length"
    )
    assert n_painted > 5000

    before = place_of(399)
    mouse_at([0, 0]).click_and_hold().move_by_offset(20, 10).release().perform()
    np.testing.assert_allclose(place_of(399) - before, [20, 10], atol=1)

    find("#lasso").click()
    lasso = mouse_at(place_of(399) - 15).click_and_hold()
    for step in [(30, 0), (0, 30), (-30, 0)]:
        lasso.move_by_offset(*step)
    lasso.release().perform()
    assert find("#selection h3").text == "Lassoed region"

    find("#links button").click()
    assert find("#selection .evidence").is_displayed()
    find("#search").send_keys("cell12", webdriver.Keys.ENTER)
    assert find("#cell h3").text == "cell12"
    find("#share").clear()
    find("#share").send_keys("10")
    assert find("#loss b").text == "40"
    firefox.refresh()
    find("body[data-ready]")
    assert (find("#slider").get_attribute("value"), find("#loss b").text) == ("0", "0")

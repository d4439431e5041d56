import io
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import embconf

REASONS = ["ok", "misplaced", "mixed", "borderline", "rare"]


@pytest.fixture(scope="session")
def _torn(_cells, score_with):
    """Scored cells with one type torn in two, and scores and reasons that no model decides."""
    adata, rng = _cells.copy(), np.random.default_rng(0)
    tsne = adata.obsm["X_tsne"]
    tsne[np.flatnonzero(adata.obs["cell_type"] == "delta")[::2], 0] += 2 * np.ptp(tsne[:, 0])
    adata.obs.loc[adata.obs_names[::50], "cell_type"] = np.nan
    adata.obs["depth"] = np.where(np.arange(400) % 3, rng.uniform(500, 900, 400), np.nan)
    adata.obs["batch"] = rng.choice(["one", "two"], 400)
    adata.obs["patient"] = "a private name"
    scores = (rng.integers(0, 101, 400) / 100).astype(np.float32)
    reasons = pd.Categorical(rng.choice(REASONS, 400, p=[0.8, 0.05, 0.07, 0.05, 0.03]), REASONS)
    fields = {"confidence": scores, "reason": reasons}
    return score_with(adata, "cell_type", fields=fields, use_rep="X_pca")


@pytest.fixture
def torn(_torn):
    return _torn.copy()


@pytest.fixture(scope="module")
def browser():
    missing = pytest.fail if os.environ.get("EMBCONF_REQUIRE_BROWSER") else pytest.skip
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright is not installed")
    if (chromium := shutil.which("chromium")) is None:
        missing("there is no chromium on PATH")
    with sync_playwright() as playwright:
        # Playwright's own flags turn off Chromium's background networking.
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield browser
        browser.close()


class Reader:
    """A person in front of a page. Cells are rows of the AnnData."""

    def __init__(self, frame):
        self.frame, self.mouse = frame, frame.page.mouse
        frame.wait_for_selector("body[data-ready]", timeout=120_000)
        self.settle()

    def settle(self):
        self.frame.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def ask(self, module, expression, *arguments):
        """Evaluate an expression in which `m` is one of the page's modules, and `a` is a list."""
        return self.frame.evaluate(
            f"""async (a) => {{
              const [m, {{ data }}] = await Promise.all([import("{module}"), import("data")]);
              return {expression};
            }}""",
            list(arguments),
        )

    def click(self, selector):
        self.frame.click(selector)
        self.settle()

    def slide(self, fraction):
        self.frame.fill("#slider", str(round(fraction * 200)))
        self.settle()

    def colour(self, name):
        self.frame.select_option("#coloring", name)
        self.settle()

    def find(self, name):
        self.frame.fill("#search", name)
        self.frame.press("#search", "Enter")
        self.settle()

    def text(self, selector):
        return self.frame.text_content(selector)

    def texts(self, selector):
        return self.frame.locator(selector).all_text_contents()

    def table(self):
        titles = self.texts("#labels th")
        rows = np.reshape(self.texts("#labels td"), (-1, len(titles)))
        return pd.DataFrame(rows, columns=titles).set_index("Group")

    def sides(self, panel):
        """Return a panel's tables of neighbours, as name: [in the data, on the map]."""
        tables = self.frame.locator(f"{panel} .sides").all()
        rows = [np.reshape(t.locator("> *").all_text_contents(), (-1, 3))[1:] for t in tables]
        return [{name: sides for name, *sides in table.tolist()} for table in rows]

    def layer(self, name):
        """Return the cells of one of the map's layers, bottom first."""
        return self.ask("layers", "m.layers()[a[0]].cells.map((cell) => data.rows[cell])", name)

    def pixels(self):
        """Return each cell's place in the window."""
        rows, pixels = self.ask(
            "view", "[Array.from(data.rows), Array.from(data.rows, (_, cell) => m.pixelOf(cell))]"
        )
        box = self.frame.locator("#view").bounding_box()
        return np.array(pixels)[np.argsort(rows)] + np.array([box["x"], box["y"]])

    def painted(self, pixels):
        """Return the red, green and blue that the screen shows at these places."""
        self.settle()
        image = 255 * imread(io.BytesIO(self.frame.page.screenshot()))
        return image[pixels[:, 1].astype(int), pixels[:, 0].astype(int), :3]

    def is_on_screen(self, selector):
        box, window = (
            self.frame.locator(selector).first.bounding_box(),
            self.frame.page.viewport_size,
        )
        return box["y"] >= 0 and box["y"] + box["height"] <= window["height"]

    def lit(self, pixels):
        """Tell which of these places in the window are marked as a neighbour."""
        self.settle()
        lit = self.frame.evaluate(
            """(pixels) => {
              const canvas = document.getElementById("overlay");
              const { left, top } = canvas.getBoundingClientRect();
              const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
              return pixels.map(([x, y]) => {
                const at = 4 * (Math.floor(y - top) * image.width + Math.floor(x - left));
                return image.data.slice(at, at + 4).join() === "232,23,125,255";
              });
            }""",
            pixels.tolist(),
        )
        return np.array(lit)

    def drag(self, path):
        self.mouse.move(*path[0])
        self.mouse.down()
        for point in path[1:]:
            self.mouse.move(*point, steps=2)
        self.mouse.up()
        self.settle()

    def export(self):
        with self.frame.page.expect_download() as download:
            self.frame.click("#export")
        self.saved_as = download.value.suggested_filename
        return pd.read_csv(download.value.path())


@pytest.fixture(scope="module")
def open_html(browser, tmp_path_factory):
    """Open pages, and fail if any of them logged an error, raised a dialog or made a request."""
    faults = []

    def open_html(html, width=1400, height=1100, touch=False):
        context = browser.new_context(viewport={"width": width, "height": height}, has_touch=touch)
        path = tmp_path_factory.mktemp("page") / "page.html"
        path.write_text(html, encoding="utf-8")
        page, own = context.new_page(), (path.as_uri(), "data:", "blob:")
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(path.as_uri())
        readers = [Reader(frame) for frame in page.main_frame.child_frames or [page.main_frame]]
        return readers if len(readers) > 1 else readers[0]

    yield open_html
    assert faults == []


@pytest.fixture(scope="module")
def _reader(_torn, open_html):
    reader = open_html(embconf.pl.explore(_torn, color=["depth", "batch"]).html)
    reader.ask("state", "void (window.first = { ...m.state })")
    return reader


@pytest.fixture
def reader(_reader):
    yield _reader
    _reader.mouse.move(0, 0)
    _reader.ask("state", "(document.activeElement.blur(), m.update(first), scrollTo(0, 0))")
    _reader.settle()

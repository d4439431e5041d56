"""The interactive page: its size and speed in Chromium, and its screenshot for the docs.

python -m benchmarks.page speed
python -m benchmarks.page screenshot
"""

from __future__ import annotations

import argparse
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

import embconf
from benchmarks.datasets import LABEL, prepared
from benchmarks.general import held_out_model
from benchmarks.grown import grown

IMAGES = Path(__file__).parents[1] / "docs" / "images"

# A task queued from an animation frame runs once that frame has been painted.
_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_WATCH_HOVERS = f"""() => {{
  window.delays = [];
  addEventListener("pointermove", async ({{ timeStamp }}) => {{
    await {_PAINTED};
    delays.push(performance.now() - timeStamp);
  }});
}}"""
_PIXEL_OF_CELL = """async (cell) => {
  const { pixelOf } = await import("view");
  const { left, top } = document.getElementById("map").getBoundingClientRect();
  const [x, y] = pixelOf(cell);
  return [left + x, top + y];
}"""
_MOVE_SLIDER = f"""async (value) => {{
  const start = performance.now();
  Object.assign(document.getElementById("slider"), {{ value }}).oninput();
  await {_PAINTED};
  return performance.now() - start;
}}"""


@contextmanager
def opened(path: Path, scale: float = 1) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900}, device_scale_factor=scale)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]", timeout=120_000)
        yield page
        browser.close()


def scored_atlas(n_cells: int) -> ad.AnnData:
    return embconf.tl.confidence(grown(n_cells), LABEL, copy=True)


def measure(adata: ad.AnnData, path: Path) -> dict[str, float]:
    embconf.pl.explore(adata[:1000], save=path)  # Compiles the kernels.
    start = time.perf_counter()
    embconf.pl.explore(adata, save=path)
    row = {"write_s": time.perf_counter() - start, "file_MB": path.stat().st_size / 1e6}
    with opened(path) as page:
        row["open_s"] = page.evaluate(f"{_PAINTED}.then(() => performance.now())") / 1000
        page.evaluate(_WATCH_HOVERS)
        n_drawn = page.evaluate("import('data').then(({ data }) => data.names.length)")
        for cell in np.random.default_rng(0).integers(n_drawn, size=40):
            page.mouse.move(*page.evaluate(_PIXEL_OF_CELL, int(cell)))
            page.wait_for_timeout(300)
        delays = page.evaluate("delays")
        row["hover_median_ms"], row["hover_worst_ms"] = np.median(delays), max(delays)
        row["slider_ms"] = np.median([page.evaluate(_MOVE_SLIDER, step) for step in (30, 60, 90)])
    return row


def farthest(adata: ad.AnnData) -> str:
    """Name the cell that the map puts farthest from its data neighbours."""
    tsne = adata.obsm["X_tsne"]
    neighbors = adata.obsp["confidence_data_neighbors"].indices.reshape(adata.n_obs, -1)
    away = np.median(np.linalg.norm(tsne[neighbors] - tsne[:, None], axis=2), axis=1)
    return adata.obs_names[away.argmax()]


def screenshot(name: str, path: Path, image: Path) -> None:
    adata = prepared(name)
    adata.obsm["X_pca"] = adata.obsm.pop("source")
    embconf.tl.confidence(adata, LABEL, use_rep="X_pca", model=held_out_model(name))
    embconf.pl.explore(adata, save=path)
    with opened(path, scale=1.5) as page:
        page.select_option("#coloring", LABEL)
        page.fill("#search", farthest(adata))
        page.press("#search", "Enter")
        page.fill("#search", "")
        page.locator("#search").blur()
        page.wait_for_timeout(2000)
        page.screenshot(path=image)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["speed", "screenshot"])
    parser.add_argument("--cells", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--data-set", default="baron_mouse")
    parser.add_argument("--image", type=Path, default=IMAGES / "explore.png")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "page.html"
        if args.job == "screenshot":
            screenshot(args.data_set, path, args.image)
        else:
            rows = {n_cells: measure(scored_atlas(n_cells), path) for n_cells in args.cells}
            print(pd.DataFrame(rows).T.rename_axis("cells").round(2).to_string())


if __name__ == "__main__":
    main()

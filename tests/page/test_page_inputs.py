"""Pages of other kinds of data, in Chromium."""

import anndata as ad
import numpy as np
import pandas as pd

import embconf
from embconf.cli.cell_table import write_table
from embconf.io.results import read_results

MARKUP = "</script><img src=x onerror=alert(1)><!-- $title &amp; \"é'細胞"


def test_markup_stays_text(torn, open_html):
    torn.obs_names = [f"={MARKUP}{i}" for i in range(torn.n_obs)]
    torn.obs["cell_type"] = torn.obs["cell_type"].cat.rename_categories(lambda n: f"{MARKUP}{n}")
    torn.obs[MARKUP] = MARKUP
    reader = open_html(embconf.pl.explore(torn, color=MARKUP, title=MARKUP).html)
    assert reader.text("h1") == reader.frame.title() == MARKUP
    assert f"{MARKUP}alpha" in reader.table().index
    reader.frame.select_option("#coloring", MARKUP)
    assert reader.texts("#legend button") == [MARKUP]
    reader.frame.fill("#search", torn.obs_names[7])
    reader.click("#matches button")
    assert reader.text("#cell h3") == torn.obs_names[7]
    assert reader.text("#cell-label") == f"{MARKUP}alpha"
    reader.click("#links button")
    assert MARKUP in reader.text("#selection h3")
    saved = reader.export()
    assert saved["cell"].tolist() == [f"'{name}" for name in torn.obs_names[saved["row"]]]
    assert reader.frame.locator("img").count() == 0
    reader.frame.page.set_viewport_size({"width": 380, "height": 700})
    assert reader.frame.evaluate("document.documentElement.scrollWidth") == 380


def test_the_export_guards_names_as_the_command_does(adata, open_html, tmp_path):
    adata.obs_names = ["0-0", "MARCH1", "NA", "007", "'q", "=A1", "é", *adata.obs_names[7:]]
    adata.obs["cell_type"] = adata.obs["cell_type"].cat.rename_categories({"beta": "1-2"})
    embconf.tl.confidence(adata, "cell_type")
    write_table(read_results(adata), tmp_path / "cells.csv")
    reader = open_html(embconf.pl.explore(adata).html)
    with reader.frame.page.expect_download() as download:
        reader.frame.evaluate(
            "async () => (await import('export')).exportCells(Array(400).keys(), 'all')"
        )
    paths = download.value.path(), tmp_path / "cells.csv"
    page, command = (pd.read_csv(path, keep_default_na=False) for path in paths)
    assert page["cell"].tolist() == command["cell"].tolist()
    assert page["cell"][:7].tolist() == ["'0-0", "'MARCH1", "NA", "'007", "''q", "'=A1", "é"]
    assert page["label"].tolist() == command["cell_type"].tolist()
    assert "'1-2" in set(page["label"])
    assert all(path.read_text("utf-8").startswith("\ufeffcell,") for path in paths)


def test_without_labels_on_a_subset_of_a_3d_map_with_gaps(adata, open_html):
    adata.obsm["X_tsne"] = np.column_stack([adata.obsm["X_tsne"], adata.obsm["X_pca"][:, 3]])
    adata.obsm["X_tsne"][:10] = np.nan
    embconf.tl.confidence(adata, key_added="trust", use_rep="X_pca")
    adata = adata[::2].copy()
    reader = open_html(embconf.pl.explore(adata, key="trust").html)
    assert reader.texts("#coloring option") == ["score", "NPR", "reason", "island", "stretch"]
    assert reader.text("#guarded") == "group of alike cells"
    for note in ("5 of 200 cells were not scored", "3 dimensions", "A subset"):
        assert note in reader.text("header")
    reader.frame.fill("#search", "cell100")
    reader.frame.press("#search", "Enter")
    curve = reader.frame.get_attribute("#profile .data", "points")
    assert len(curve.split()) == adata.obsp["trust_data_neighbors"][[50]].nnz < 20
    reader.slide(0.5)
    embconf.tl.islands(adata, key="trust")
    kept = embconf.pp.filter_cells(adata, drop_fraction=0.5, key="trust", inplace=False)
    lost = pd.Series(~kept).groupby(adata.obs["trust_island"].array, observed=True).mean()
    shown = reader.table()["Lost"].str.rstrip("%").astype(float) / 100
    np.testing.assert_allclose(shown[lost.index], lost, atol=1e-3)
    exec(reader.text("#python"), {"embconf": embconf, "adata": adata})
    assert int(reader.text("#loss b")) == 200 - adata.n_obs


def test_a_sample_says_so_and_still_counts_every_cell(torn, open_html):
    reader = open_html(embconf.pl.explore(torn, max_cells=150).html)
    reasons, drawn = torn.obs["confidence_reason"], reader.layer("kept")
    doubtful = np.flatnonzero(reasons.isin(["misplaced", "mixed", "borderline"]))
    assert len(drawn) == 150 and set(doubtful) <= set(drawn)
    assert "draws 150 of 400 cells" in reader.text("#notes")
    assert f"{len(doubtful)} of the {len(doubtful)} doubtful" in reader.text("#notes")
    assert reader.table()["Cells"].astype(int).sum() == 400

    reader.click("#next-worst")
    # A cell's panel counts its neighbours whether or not they are drawn.
    cell = torn.obs_names.get_loc(reader.text("#cell h3"))
    theirs = torn.obsp["confidence_data_neighbors"][[cell]].indices
    labels = pd.Series(torn.obs["cell_type"].iloc[theirs]).astype(object).fillna("(missing)")
    shown = {name: int(n) for name, (n, _) in reader.sides("#cell")[0].items() if n != "0"}
    assert shown == labels.value_counts().to_dict() and not set(theirs) <= set(drawn)

    # So does a label's: a neighbour of the same label is inside, drawn or not.
    reader.click("#labels >> text=acinar")
    where, by_label = reader.sides("#selection")
    assert where["inside"] == by_label["acinar"]

    reader.slide(0.3)
    kept = embconf.pp.filter_cells(torn, drop_fraction=0.3, inplace=False)
    assert int(reader.text("#loss b")) == (~kept).sum()


def test_two_pages_in_one_notebook_keep_apart(torn, open_html):
    pages = [embconf.pl.explore(cells, title=MARKUP) for cells in (torn, torn[:300])]
    first, second = open_html("<meta charset=utf-8>" + "".join(p._repr_html_() for p in pages))
    first.slide(0.5)
    assert first.text("h1") == second.text("h1") == MARKUP
    assert "of 400 cells" in first.text("#loss") and first.layer("faded")
    assert "removes 0 of 300 cells" in second.text("#loss")
    first.click("#select-removed")
    assert len(first.export()) == int(first.text("#loss b"))


def test_a_cells_sentence_fits_its_numbers(adata, open_html, score_with):
    adata.obs.loc["cell399", "cell_type"] = "beta"
    embconf.tl.confidence(adata, "cell_type")
    reader = open_html(embconf.pl.explore(adata).html)
    reader.find("cell399")
    assert "labelled beta, but its neighbours are acinar" in reader.text("#cell-reason")
    fields = {"confidence": np.zeros(400, np.float32), "reason": pd.Categorical(["ok"] * 400)}
    reader = open_html(embconf.pl.explore(score_with(adata, fields=fields)).html)
    reader.find("cell5")
    assert "its score is low" in reader.text("#cell-reason")


def test_a_backed_file_is_offered_a_call_that_works(torn, open_html, tmp_path):
    torn.write_h5ad(tmp_path / "cells.h5ad")
    names = {"embconf": embconf, "adata": ad.read_h5ad(tmp_path / "cells.h5ad", backed="r")}
    reader = open_html(embconf.pl.explore(names["adata"]).html)
    reader.slide(0.1)
    exec(reader.text("#python"), names)
    assert names["adata"].n_obs == 360


def test_a_query_lies_over_its_grey_reference(adata, open_html):
    known = (adata.obs["cell_type"] != "acinar") & (np.arange(400) % 8 > 0)
    reference, query = adata[known].copy(), adata[~known].copy()
    embconf.tl.query(query, reference, "cell_type")
    reader = open_html(embconf.pl.explore(query).html)
    assert "nothing like 40 of" in reader.text("#verdict")
    assert reader.table()["Cells"]["novel"] == "40"
    reader.colour("novelty")
    assert sorted(reader.layer("kept")[-40:]) == list(range(query.n_obs - 40, query.n_obs))
    pixels, tsne = reader.pixels(), query.obsm["X_tsne"]
    scale = np.ptp(pixels[:, 0]) / np.ptp(tsne[:, 0]) * np.array([1, -1])
    under = reader.painted(pixels[0] + scale * (reference.obsm["X_tsne"] - tsne[0]))
    assert np.mean(np.abs(under - 232).max(axis=1) < 2) > 0.3
    reader.find("cell399")
    assert reader.text("#cell-reason b") == "novel"

import json
import re
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Annotation, Text
from sklearn.manifold import TSNE

import embconf
from benchmarks.gapless import simulate
from embconf.cli import main


def verdict_of(adata, *arguments, **options):
    return embconf.tl.summary(adata, *arguments, **options).attrs["verdict"]


def test_a_sound_map(adata):
    adata.uns["tsne"] = {"params": {"perplexity": 17}}
    table = embconf.tl.summary(adata, "cell_type")
    text = table.attrs["verdict"]
    assert text.startswith("The t-SNE is sound")
    assert "a gap around 4 of the map's 4 islands" in text and "No gap" not in text
    assert re.search(r"Trust least the places of (alpha|beta)", text) and "ductal (" not in text
    assert "Sizes may" in text and "Distances may" in text and "use the map as it is" in text
    by_type = adata.obs.groupby("cell_type", observed=True)
    assert table["n_cells"].to_dict() == by_type.size().to_dict()
    assert table["confidence"].to_dict() == pytest.approx(by_type["confidence"].mean().to_dict())
    assert set(table.index[:2]) == {"alpha", "beta"}
    assert (
        table["island"].to_dict()
        == by_type["confidence_island"].agg(lambda v: v.mode()[0]).to_dict()
    )
    for fact in ("perplexity 17", "20 nearest", "'general'", "Ozgode Yigin", "van der Maaten"):
        assert fact in table.attrs["methods"]
    assert {"islands", "distortion"} <= set(adata.uns["confidence"])


def test_a_shattered_map(tmp_path):
    data = simulate("uniform", 4)
    points = TSNE(perplexity=2, random_state=0).fit_transform(data)
    text = verdict_of(adata := ad.AnnData(data, obsm={"X_tsne": points}))
    assert text.startswith("The t-SNE is shattered") and text.endswith("embconf's redraw.")
    adata.write_h5ad(tmp_path / "in.h5ad")
    main(["score", str(tmp_path / "in.h5ad"), "--json", str(tmp_path / "out.json")])
    assert json.loads((tmp_path / "out.json").read_text())["verdict"] == "flawed"


def test_a_torn_map_is_not_called_sound(adata):
    tsne = adata.obsm["X_tsne"]
    tsne[:220][tsne[:220, 0] > np.median(tsne[:220, 0])] += 200
    assert re.match(r"The t-SNE is (torn|flawed).*No gap in the data", verdict_of(adata))


def test_numbered_clusters_are_called_so(adata):
    adata.obs["leiden"] = adata.obs["cell_type"].cat.codes.astype(str)
    assert re.search(r"places of cluster [12] \(", verdict_of(adata, "leiden"))


def test_a_shuffled_map(adata):
    adata.obsm["X_tsne"] = np.random.default_rng(0).permutation(adata.obsm["X_tsne"])
    text = verdict_of(adata, "cell_type")
    assert text.startswith("The t-SNE is unrelated to the data") and "another order" in text
    assert "island" not in text and "Sizes" not in text


@pytest.mark.parametrize("groupby", ["cell_type", None])
def test_an_unintegrated_map(adata, groupby):
    adata.obs["run"] = np.where(np.arange(400) % 2, "first", "second")
    assert "batch" not in verdict_of(adata.copy(), groupby, batch_key="run")
    adata.obsm["X_pca"][::2, -1] += 12
    adata.obsm["X_tsne"] = TSNE(random_state=0, max_iter=500).fit_transform(adata.obsm["X_pca"])
    table = embconf.tl.summary(adata, groupby, batch_key="run")
    assert "One batch's share" in table.attrs["verdict"] and "integrate" in table.attrs["verdict"]
    assert table["batch"].notna().mean() > 0.7


def test_a_continuum_without_labels():
    data = simulate("gaussian", 1)[:500]
    adata = ad.AnnData(
        data, obsm={"X_tsne": TSNE(random_state=0, max_iter=500).fit_transform(data)}
    )
    table = embconf.tl.summary(adata)
    assert re.match(r"The t-SNE is sound.*one island.*continuum", table.attrs["verdict"])
    assert table["n_cells"].to_dict() == {"island 1": 500}
    adata.obsm["X_tsne"][:6] = adata.obsm["X_tsne"][:6] / 20 + 100
    embconf.tl.confidence(adata)
    assert verdict_of(adata).startswith("The t-SNE is sound")


def test_without_labels_the_rows_are_the_islands_and_stability_is_included(adata):
    assert sorted(embconf.tl.summary(adata)["n_cells"]) == [40, 60, 80, 220]
    embconf.tl.stability(adata, n_maps=2)
    table = embconf.tl.summary(adata)
    assert "Every island comes back" in table.attrs["verdict"] and "stability" in table
    assert "2 more times" in table.attrs["methods"]


def test_after_a_filter_only_an_earlier_test_of_the_islands_holds(scored):
    untested = scored.copy()
    before = embconf.tl.islands(scored)
    for each in (scored, untested):
        embconf.pp.filter_cells(each, drop_fraction=0.2)
    assert "a gap around 4" in verdict_of(scored)
    pd.testing.assert_frame_equal(scored.uns["confidence"]["islands"]["table"], before)
    assert "islands were not tested" in verdict_of(untested)


def test_a_cut_by_any_means_is_known_and_another_subset_is_not_one(scored):
    scores, rng = scored.obs["confidence"], np.random.default_rng(0)
    by_hand, again = scored[scores > scores.quantile(0.1)].copy(), scored.copy()
    embconf.pp.filter_cells(again, drop_fraction=0.1)
    for _ in range(2):
        embconf.tl.confidence(again)
    for cut in (by_hand, again):
        with pytest.raises(ValueError, match="filtered by confidence"):
            embconf.tl.islands(cut)
        assert "low scores were removed" in embconf.tl.summary(cut).attrs["methods"]
    for cells in (rng.random(400) < 0.6, scored.obs["cell_type"].isin(["delta", "acinar"])):
        assert (embconf.tl.islands(scored[cells].copy())["verdict"] == "distinct").all()


@pytest.mark.parametrize("filtered", [False, True])
def test_on_fewer_cells_all_parts_mean_the_same_islands(adata, filtered):
    embconf.tl.summary(adata)
    embconf.tl.stability(adata, n_maps=2)
    if filtered:
        embconf.pp.filter_cells(adata, drop_fraction=0.4)
    else:
        adata = adata[180:].copy()
    table = embconf.tl.summary(adata)
    assert (table.index == table["island"]).all() and table["size_ratio"].notna().all()
    assert table["n_cells"].to_dict() == adata.obs["confidence_island"].value_counts().to_dict()
    assert ("stability" in table) == filtered


def test_labels_that_no_scored_cell_has_are_left_aside(adata):
    adata.obs["cell_type"] = adata.obs["cell_type"].where(np.arange(400) < 50)
    embconf.tl.confidence(adata, "cell_type", mask_obs=np.arange(400) >= 50)
    assert embconf.tl.summary(adata)["n_cells"].sum() == 350
    embconf.pl.explore(adata)


def test_it_shows_its_verdict_as_text_in_a_terminal_and_a_notebook(adata):
    adata.obs["cell_type"] = adata.obs["cell_type"].cat.rename_categories("<b>{}".format)
    table = embconf.tl.summary(adata, "cell_type")
    assert repr(table).startswith("The t-SNE is sound") and "n_cells" in repr(table)
    assert "The t-SNE is sound" in table._repr_html_() and "<b>" not in table._repr_html_()


def test_a_mistake_writes_nothing(adata):
    with pytest.raises(KeyError, match="'donor'"):
        embconf.tl.summary(adata, batch_key="donor")
    assert list(adata.obs) == ["cell_type"]


@pytest.mark.parametrize("n_labels", [4, 25, 26, 200])
def test_on_the_printed_page_no_text_overlaps_or_is_cut(adata, n_labels):
    order = np.argsort(np.argsort(adata.obsm["X_tsne"][:, 0]))
    adata.obs["kind"] = [
        f"$x$ CD4+ central memory T cell, kind {n}" for n in order * n_labels // 400
    ]
    embconf.tl.summary(adata, "kind")
    figure = embconf.pl.summary(adata, show=False)
    figure.draw_without_rendering()
    texts = [t for t in figure.findobj(Text) if t.get_visible() and t.get_text().strip()]
    boxes = [Text.get_window_extent(t).padded(-1) for t in texts if not isinstance(t, Annotation)]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert sum(box.count_overlaps(boxes) for box in boxes) == len(boxes)
    n_rows = sum(text.get_text().startswith("$x$") and text.get_position()[0] < 1 for text in texts)
    assert n_rows == min(n_labels, 25)
    assert any("more groups" in text.get_text() for text in texts) == (n_rows < n_labels)


def test_the_printed_page_has_the_groups_of_the_summary_before_it(adata):
    def names_ductal():
        texts = embconf.pl.summary(adata, show=False).findobj(Text)
        return any("ductal" in text.get_text() for text in texts)

    embconf.tl.confidence(adata)
    embconf.tl.summary(adata, "cell_type")
    assert names_ductal()
    del adata.obs["cell_type"]
    assert not names_ductal()


def test_the_commands_give_the_same_verdict_and_a_pdf_with_real_text(
    adata, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    adata.write_h5ad("in.h5ad")
    expected = embconf.tl.summary(adata, "cell_type").attrs
    assert main(["score", "in.h5ad", "-l", "cell_type", "--json", "run.json"]) == 0
    assert expected["verdict"] in " ".join(capsys.readouterr().out.split())
    written = json.loads(Path("run.json").read_text("utf-8"))
    assert (written["summary"], written["methods"]) == tuple(expected.values())
    assert main(["report", "in.h5ad", "-l", "cell_type", "-o", "report.pdf"]) == 0
    pdf = Path("report.pdf").read_bytes()
    assert b"/Count 1" in pdf and b"/ToUnicode" in pdf and b"/Type3" not in pdf


@pytest.mark.parametrize("color", ["cell_type", "depth"])
def test_the_gallery_takes_a_column(adata, color):
    adata.obs["depth"] = np.arange(400.0)
    adata.obsm["X_two"] = adata.obsm["X_pca"][:, :2]
    for ax in embconf.pl.gallery(adata, color=color, show=False):
        (drawn,) = ax.collections
        if color == "depth":
            assert (sorted(drawn.get_array()), drawn.get_clim()) == (list(range(400)), (0, 399))
        else:
            assert sorted(np.unique(drawn.get_facecolors(), axis=0, return_counts=True)[1]) == [
                40,
                60,
                80,
                100,
                120,
            ]

import gc

import anndata as ad
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

import embconf
from benchmarks.projections import PROJECTIONS
from embconf.cli import main
from embconf.io import query as query_io
from embconf.structure.view import View

CENTRES = dict(zip("abcde", np.random.default_rng(0).normal(0, 2.5, (5, 20)), strict=True))


def cells(sizes, seed):
    types = np.repeat(list(sizes), list(sizes.values()))
    noise = np.random.default_rng(seed).normal(size=(len(types), 20))
    obs = pd.DataFrame({"type": pd.Categorical(types)}).rename(index=f"{seed}-{{}}".format)
    values = np.float32(noise + [CENTRES[name] for name in types])
    return ad.AnnData(obs=obs, obsm={"X_pca": values})


@pytest.fixture(scope="module")
def _maps():
    """For each technique, a reference without the type `e`, and a function that projects."""
    found = {}
    for technique, fit in PROJECTIONS.items():
        reference = cells(dict.fromkeys("abcd", 120), 0)
        reference.obsm["X_tsne"], project = fit(reference.obsm["X_pca"])
        found[technique] = reference, project
    return found


@pytest.fixture
def reference(_maps):
    return _maps["openTSNE"][0].copy()


@pytest.fixture
def projected(_maps):
    def make(sizes, shift=0, technique="openTSNE"):
        query = cells(sizes, 1)
        query.obsm["X_pca"] += np.float32(shift)
        query.obsm["X_tsne"] = _maps[technique][1](query.obsm["X_pca"])
        return query

    return make


MIXED = {"a": 60, "b": 40, "c": 40, "d": 30, "e": 30}


@pytest.mark.parametrize("technique", PROJECTIONS)
@pytest.mark.parametrize("n_new", [1, 10, 300])
def test_a_new_type_is_novel_and_the_others_get_their_label(_maps, projected, technique, n_new):
    query = projected(MIXED | {"e": n_new}, technique=technique)
    embconf.tl.query(query, _maps[technique][0], "type")
    new, known = (query.obs[(query.obs["type"] == "e") == side] for side in (True, False))
    assert (new["confidence_reason"] == "novel").all()
    assert new["confidence"].max() <= 0.2 and new["confidence_resembles"].isna().all()
    assert (known["confidence_reason"] == "ok").mean() > 0.9
    assert (known["confidence_resembles"].astype(str) == known["type"].astype(str)).mean() > 0.97
    assert query.uns["confidence"]["reference"]["offset"] == "none"


@pytest.mark.parametrize("n_cells", [1, 8, 9, 200])
@pytest.mark.parametrize("name", "ae")
def test_a_query_of_one_type_is_novel_only_if_the_type_is(reference, projected, name, n_cells):
    query = projected({name: n_cells})
    embconf.tl.query(query, reference)
    assert (query.obs["confidence_reason"] == "novel").mean() == pytest.approx(
        float(name == "e"), abs=0.03
    )


@pytest.mark.parametrize(("n_new", "verdict"), [(150, "sound"), (190, "flawed")])
def test_a_projection_of_mostly_novel_cells_is_not_sound(reference, projected, n_new, verdict):
    query = projected(MIXED | {"e": n_new})
    embconf.tl.query(query, reference)
    assert query.uns["confidence"]["verdict"] == verdict
    text = embconf.tl.summary(query).attrs["verdict"]
    assert ("the reference is unlike most of its cells" in text) == (verdict == "flawed")


def test_a_batch_shift_is_said_once_and_hides_no_new_type(reference, projected, capsys):
    query = projected(MIXED, shift=np.random.default_rng(1).normal(0, 2, 20))
    embconf.tl.query(query, reference)
    assert query.uns["confidence"]["reference"]["offset"] == "shifted"
    novel = (query.obs["confidence_reason"] == "novel").groupby(query.obs["type"] == "e").mean()
    assert novel.tolist() == pytest.approx([0, 1], abs=0.03)
    assert "shifted" in embconf.pl.heatmap(query, show=False).texts[0].get_text()


def test_no_cell_is_ok_where_the_whole_query_is_unlike_the_reference(reference, projected):
    query = projected(dict.fromkeys("abcd", 50))
    own = np.random.default_rng(1).normal(0, 1.8, (4, 20))
    query.obsm["X_pca"] += np.float32(own[query.obs["type"].cat.codes])
    embconf.tl.query(query, reference)
    assert query.uns["confidence"]["reference"]["offset"] == "unlike"
    assert (query.obs["confidence_reason"] == "ok").sum() == 0
    assert (query.obs["confidence_reason"] == "novel").mean() < 0.5
    text = embconf.tl.summary(query).attrs["verdict"]
    assert "is sound" not in text and "Next, integrate" in text


def test_cells_put_among_another_type_are_misplaced(reference, projected):
    query = projected(MIXED)
    query.obsm["X_tsne"][:5] = query.obsm["X_tsne"][70:75]
    embconf.tl.query(query, reference)
    assert query.obs["confidence_reason"].iloc[:5].tolist() == ["misplaced"] * 5
    near = [
        NearestNeighbors(n_neighbors=20).fit(reference.obsm[key]).kneighbors(query.obsm[key])[1]
        for key in ("X_pca", "X_tsne")
    ]
    npr = [len(np.intersect1d(*pair)) / 20 for pair in zip(*near, strict=True)]
    np.testing.assert_allclose(query.obs["confidence_npr"], npr, atol=1e-6)


def test_a_random_projection_has_no_ok_cell(reference, projected):
    query = projected(MIXED)
    query.obsm["X_tsne"] = np.random.default_rng(0).permutation(query.obsm["X_tsne"])
    embconf.tl.query(query, reference)
    assert query.uns["confidence"]["verdict"] == "unrelated"
    assert (query.obs["confidence_reason"] == "ok").sum() == 0


def test_one_object_gives_what_two_do_and_the_reference_keeps_its_scores(reference, projected):
    query = projected(MIXED)
    both = ad.concat([reference, query], label="part")
    both.obs["known"] = both.obs["part"] == "0"
    both = both[np.random.default_rng(0).permutation(both.n_obs)].copy()
    embconf.tl.confidence(both, "type", mask_obs="known")
    before = both.obs[both.obs["known"]].copy()
    embconf.tl.query(both, "known", "type")
    embconf.tl.query(query, reference, "type")
    assert set(reference.obs) == {"type"} and not reference.uns
    pd.testing.assert_frame_equal(
        both.obs.loc[before.index, before.columns], before, check_categorical=False
    )
    for name in ("confidence", "confidence_novelty"):
        pd.testing.assert_series_equal(both.obs[name][query.obs_names], query.obs[name])
    embconf.pp.filter_cells(both, min_confidence=1, max_loss=1)
    assert both.obs["known"].sum() == 480 > both.n_obs - 10


def test_the_reference_is_fitted_once_until_it_changes_or_goes(reference, projected, monkeypatch):
    fits, fit, query = [], View.of, projected(MIXED)
    monkeypatch.setattr(View, "of", lambda *a, **k: fits.append(1) or fit(*a, **k))
    reference = reference.copy()
    embconf.tl.query(query, reference)
    embconf.tl.query(query[:50].copy(), reference, "type")
    assert len(fits) == 1
    reference.obsm["X_pca"][0] += 1
    embconf.tl.query(query, reference)
    assert len(fits) == 2
    del reference
    gc.collect()
    assert not query_io._FITTED


def test_genes_are_joined_by_name(reference, projected):
    query = projected(MIXED)
    expected = embconf.tl.query(query, reference, copy=True).obs["confidence"]
    reference, query = (
        ad.AnnData(each.obsm["X_pca"], obs=each.obs, obsm={"X_tsne": each.obsm["X_tsne"]})
        for each in (reference, query)
    )
    found = embconf.tl.query(query[:, ::-1].copy(), reference, copy=True).obs["confidence"]
    pd.testing.assert_series_equal(found, expected)
    with pytest.raises(ValueError, match="lacks 2 of the reference's genes"):
        embconf.tl.query(query[:, 2:].copy(), reference)
    query.X = np.rint(np.abs(query.X))
    with pytest.raises(ValueError, match="counts in only one"):
        embconf.tl.query(query, reference)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda obsm: obsm.update(X_pca=PCA().fit_transform(obsm["X_pca"])), "of its own"),
        (lambda obsm: obsm.update(X_pca=obsm["X_pca"][:, :12]), "12 columns"),
        (lambda obsm: obsm.pop("X_pca"), "the query lacks"),
        (lambda obsm: obsm.pop("X_tsne"), "no such map"),
    ],
)
def test_without_a_shared_space_it_says_how_to_project(reference, projected, change, message):
    query = projected(MIXED)
    change(query.obsm)
    with pytest.raises(ValueError, match=rf"{message}.*sc\.tl\.ingest"):
        embconf.tl.query(query, reference)
    assert set(query.obs) == {"type"}


def test_figures_draw_the_reference_in_grey_and_other_tools_say_why_not(reference, projected):
    query = projected(MIXED)
    embconf.tl.query(query, reference, "type")
    for draw in (embconf.pl.heatmap, embconf.pl.reasons):
        under = min(draw(query, show=False).collections, key=lambda drawn: drawn.zorder)
        assert len(under.get_offsets()) == 480
    embconf.pl.heatmap(query, score="novelty", show=False)
    for tool in (embconf.tl.islands, embconf.tl.evaluate, embconf.pl.profile, embconf.pl.errors):
        with pytest.raises(ValueError, match="of a query"):
            tool(query)
    embconf.pp.filter_cells(query, min_confidence=0.5, max_loss=1)
    assert "e" not in set(query.obs["type"])


def test_the_command(reference, projected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    query = projected(MIXED)
    reference.write_h5ad("atlas.h5ad")
    query.write_h5ad("new.h5ad")
    command = ["score", "new.h5ad", "--reference", "atlas.h5ad", "-l", "type", "-f"]
    assert main([*command, "-o", "out.h5ad", "--csv", "out.csv"]) == 0
    embconf.tl.query(query, reference, "type")
    written = ad.read_h5ad("out.h5ad").obs  # A file may change the type of the categories.
    pd.testing.assert_frame_equal(written.astype(object), query.obs.astype(object), check_like=True)
    assert pd.read_csv("out.csv")["confidence_novelty"].gt(0.5).sum() >= 30
    assert main(["report", "out.h5ad", "-o", "page.html"]) == 0
    assert main(["report", "out.h5ad", "-o", "again.html", "--n-pcs", "5"]) == 1
    assert main([*command, "-o", "atlas.h5ad"]) == 1
    assert main(["score", "out.h5ad", "-o", "own.h5ad"]) == 0
    assert "confidence_novelty" not in ad.read_h5ad("own.h5ad").obs

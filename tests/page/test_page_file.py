"""What the file holds. No browser is needed."""

import base64
import gzip
import json
import re

import anndata as ad
import numpy as np
import pandas as pd
import pytest

import embconf
from embconf.pl._page.sample import sample_weights


def block(page, name):
    packed = re.search(rf'id="{name}" type="application/gzip">([^<]*)', page.html)[1]
    return gzip.decompress(base64.b64decode(packed))


def test_save_writes_the_page_that_is_otherwise_returned(scored, tmp_path):
    before = scored.copy()
    assert embconf.pl.explore(scored, save=tmp_path / "page.html") is None
    assert (tmp_path / "page.html").read_text("utf-8") == embconf.pl.explore(scored).html
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]
    pd.testing.assert_frame_equal(scored.obs, before.obs)
    assert list(scored.uns) == list(before.uns)


def test_the_page_holds_nothing_that_it_does_not_show(torn):
    page = embconf.pl.explore(torn)
    bare = torn.copy()
    bare.X, bare.var_names = None, [f"other{i}" for i in range(torn.n_vars)]
    del bare.obsm["confidence_features"]
    bare.obs = bare.obs.drop(columns=["patient", "batch", "depth"])
    assert embconf.pl.explore(bare).html == page.html
    assert b"a private name" not in block(page, "content")
    assert b"a private name" in block(embconf.pl.explore(torn, color="patient"), "content")


def test_labels_keep_their_scanpy_colours(torn):
    torn.uns["cell_type_colors"] = np.array(["#000001", "#000002", "red", "#000004", "#000005"])
    page = embconf.pl.explore(torn[torn.obs["cell_type"] != "alpha"])
    labels = json.loads(block(page, "content"))["colorings"][-1]
    assert labels["names"] == ["acinar", "beta", "delta", "ductal"]
    assert labels["colors"] == ["#000001", "#ff0000", "#000004", "#000005"]


def test_a_backed_file_gives_the_same_page(torn, tmp_path):
    torn.write_h5ad(tmp_path / "cells.h5ad")
    backed = ad.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    pages = [embconf.pl.explore(each, color="batch") for each in (backed, torn)]
    assert block(pages[0], "arrays") == block(pages[1], "arrays")


def test_ten_thousand_cells_take_under_4_mb():
    rng = np.random.default_rng(0)
    # Random neighbours and names compress worse than real ones.
    names = ["".join(letters) for letters in rng.choice([*"ACGT"], (10_000, 30))]
    obs = pd.DataFrame({"label": rng.integers(30, size=10_000)}, index=names)
    obsm = {"X_pca": rng.normal(size=(10_000, 10)), "X_tsne": rng.normal(size=(10_000, 2))}
    adata = ad.AnnData(obs=obs, obsm=obsm)
    embconf.tl.confidence(adata, "label", use_rep="X_pca")
    assert len(embconf.pl.explore(adata).html.encode()) < 4e6


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"color": "bacth"}, KeyError, "batch"),
        ({"max_cells": 0}, ValueError, "max_cells"),
        ({"key": "other"}, ValueError, "no scores"),
    ],
)
def test_a_mistake_leaves_the_old_file(torn, tmp_path, options, error, message):
    (path := tmp_path / "page.html").write_text("old")
    with pytest.raises(error, match=message):
        embconf.pl.explore(torn, save=path, **options)
    assert path.read_text() == "old"


def test_a_recomputed_map_is_refused(torn):
    torn.obsm["X_tsne"] = torn.obsm["X_tsne"][::-1]
    with pytest.raises(ValueError, match="has changed"):
        embconf.pl.explore(torn)


@pytest.mark.parametrize("n_doubtful", [0, 300, 20_000])
def test_a_sample_keeps_rare_types_and_the_worst_cells(n_doubtful):
    rng = np.random.default_rng(n_doubtful)
    types = rng.permutation(np.repeat([-1, 0, 1, 2, 3], [1000, 30_000, 18_900, 95, 5]))
    doubtful = rng.permutation(50_000)[:n_doubtful]
    weights = sample_weights(doubtful, types, 2000, rng)
    assert np.count_nonzero(weights) == 2000
    assert (weights[types >= 2] == 1).all() and (weights[doubtful[:1400]] == 1).all()
    assert weights.sum() == pytest.approx(50_000, rel=1e-4)
    assert weights[types == 0].sum() == pytest.approx(30_000, rel=0.1)

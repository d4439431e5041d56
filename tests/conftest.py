import os
from pathlib import Path
from unittest.mock import patch

import anndata as ad
import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

import embconf
from embconf.cells.fields import COLUMNS, Column

mpl.use("Agg")


@pytest.fixture(scope="session", autouse=True)
def _one_native_thread():
    """Test files run side by side, where OpenMP's threads would mostly wait for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def _cells():
    """400 cells of five types, two of which overlap, with genes, PCs and a t-SNE of the PCs."""
    rng = np.random.default_rng(0)
    types = np.repeat(np.arange(5), [120, 100, 80, 60, 40])
    programmes = rng.normal(0, 0.8, (5, 120))
    programmes[1] = programmes[0] + rng.normal(0, 0.15, 120)
    genes = np.log1p(rng.poisson(np.exp(programmes[types]))).astype(np.float32)
    centred = genes - genes.mean(axis=0)
    pcs = centred @ np.linalg.svd(centred, full_matrices=False)[2][:30].T
    names = np.array(["alpha", "beta", "delta", "ductal", "acinar"])
    obs = pd.DataFrame(
        {"cell_type": pd.Categorical(names[types])}, index=[f"cell{i}" for i in range(400)]
    )
    tsne = TSNE(random_state=0, max_iter=500).fit_transform(pcs)
    return ad.AnnData(genes, obs=obs, obsm={"X_pca": pcs, "X_tsne": tsne})


@pytest.fixture
def adata(_cells):
    return _cells.copy()


@pytest.fixture(scope="session")
def _scored(_cells):
    return embconf.tl.confidence(_cells, "cell_type", copy=True)


@pytest.fixture
def scored(_scored):
    return _scored.copy()


@pytest.fixture(scope="session")
def data_folder():
    if "EMBCONF_DATA" not in os.environ:
        pytest.skip("EMBCONF_DATA is not set")
    return Path(os.environ["EMBCONF_DATA"])


@pytest.fixture(scope="session")
def score_with():
    """Score cells, with the values given in place of some fields."""

    def score(adata, *arguments, fields, **options):
        made_up = {name: Column(lambda m, v=v: v[m.order], False) for name, v in fields.items()}
        with patch.dict(COLUMNS, made_up):
            embconf.tl.confidence(adata, *arguments, **options)
        return adata

    return score

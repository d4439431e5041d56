import io

import numpy as np
import pytest
import scanpy as sc

import embconf


@pytest.fixture(params=["general", "baron_human"])
def model(request):
    """One model of each kind."""
    return request.param


@pytest.fixture
def counts(adata):
    """The same cells, with the counts behind their logged values."""
    counts = adata.copy()
    counts.X = np.rint(np.expm1(adata.X))
    return counts


@pytest.fixture
def params_of():
    def score(adata, **options):
        embconf.tl.confidence(adata, **options)
        return adata.uns["confidence"]["params"]

    return score


@pytest.fixture(autouse=True)
def _restore_logging():
    before = sc.settings.verbosity, sc.settings.logfile
    yield
    sc.settings.verbosity, sc.settings.logfile = before


@pytest.fixture
def logged():
    """What scanpy logs at the verbosity `info`."""
    sc.settings.verbosity, sc.settings.logfile = "info", io.StringIO()
    return sc.settings.logfile.getvalue

"""`.h5mu` files as the command's input and output."""

from pathlib import Path

import anndata as ad
import h5py
import numpy as np
import pandas as pd
import pytest
from command import mudata_or_skip, refusal, run
from oracles import assert_same, scores
from scipy import sparse

from embconf.cli import reading
from embconf.cli.writing import write_with
from embconf.io.results import slots

mudata = mudata_or_skip()


@pytest.fixture(autouse=True)
def mdata(tmp_path, monkeypatch, adata):
    """RNA with a map, and proteins of some of the cells, in another order."""
    monkeypatch.chdir(tmp_path)
    adata.layers["sparse"] = sparse.csr_matrix(adata.X)
    proteins = ad.AnnData(adata.X[:99:-1, :8].copy(), obs=adata.obs[[]][:99:-1])
    proteins.var_names = [f"protein{i}" for i in range(8)]
    mdata = mudata.MuData({"rna": adata.copy(), "prot": proteins})
    mdata.obs["depth"] = np.arange(400, dtype=np.float32)
    mdata.obsp["joint"] = sparse.eye(400, format="csr")
    mdata.uns["note"] = "é"
    mdata.write_h5mu("in.h5mu")
    return mdata


def test_the_matrices_stay_on_disk(mdata):
    with reading.opened(Path("in.h5mu")) as found:
        assert list(found.mod) == ["rna", "prot"]
        assert isinstance(found["rna"].X, h5py.Dataset)
        assert isinstance(found["rna"].layers["sparse"], ad.abc.CSRDataset)
        assert isinstance(found.obsp["joint"], ad.abc.CSRDataset)
        np.testing.assert_array_equal(found.obsmap["prot"], mdata.obsmap["prot"])
        pd.testing.assert_series_equal(found.obs["depth"], mdata.obs["depth"])
        assert found.uns["note"] == "é"


def test_scores_are_added_at_the_root(mdata, scored):
    with reading.opened(Path("in.h5mu")) as found:
        for slot, name in slots("confidence"):
            if name in getattr(scored, slot):
                getattr(found, slot)[name] = getattr(scored, slot)[name]
        write_with(found, slots("confidence"), Path("in.h5mu"), Path("out.h5mu"), as_zarr=False)
    written = mudata.read_h5mu("out.h5mu")
    np.testing.assert_array_equal(written.obs["confidence"], scored.obs["confidence"])
    assert written.uns["confidence"]["params"] == scored.uns["confidence"]["params"]
    assert set(written.obsp) == {"joint", *scored.obsp}
    assert list(written["rna"].obs) == ["cell_type"]
    np.testing.assert_array_equal(written["prot"].X, mdata["prot"].X)
    assert Path("out.h5mu").read_bytes().startswith(b"MuData")


def test_a_modalitys_map_is_scored(adata):
    assert run("score in.h5mu -o out.h5mu -l rna:cell_type --csv cells.csv") == 0
    written, expected = mudata.read_h5mu("out.h5mu").obs, scores(adata, "cell_type")
    np.testing.assert_allclose(written["confidence"], expected["confidence"], atol=0.02)
    assert_same(written.astype({"confidence_erroneous": "boolean"}), expected)
    assert pd.read_csv("cells.csv")["rna:cell_type"].tolist() == adata.obs["cell_type"].tolist()


def test_it_is_not_written_as_one_anndata(capsys):
    assert "end its name in .h5mu" in refusal("score in.h5mu -o out.h5ad", capsys)


def test_a_list_of_cells_that_is_out_of_date_is_refused(capsys):
    with h5py.File("in.h5mu", "r+") as file:
        obs = ad.io.read_elem(file["obs"])
        ad.io.write_elem(file, "obs", obs.rename(index={"cell0": "gone"}))
    assert "write it again" in refusal("score in.h5mu -o out.h5mu", capsys)

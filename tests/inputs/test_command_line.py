import csv
import errno
import json
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import zarr
from anndata.io import write_elem
from command import contents, refusal, run, save, stored_scores
from oracles import assert_same, scores
from scipy import sparse

import embconf
from embconf.cli import writing
from embconf.cli.reading import read_whole
from embconf.io.spreadsheet import as_text


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch, adata):
    monkeypatch.chdir(tmp_path)
    adata.write_h5ad("in.h5ad")


@pytest.mark.parametrize("source", ["in.h5ad", "in.zarr"])
@pytest.mark.parametrize("target", ["out.h5ad", "out.zarr"])
def test_score_adds_what_the_call_adds_and_keeps_the_rest(adata, source, target):
    adata.raw = adata
    adata.layers["sparse"] = sparse.csr_matrix(adata.X)
    adata.obs["batch"] = pd.array(np.arange(adata.n_obs) % 2, "Int64")
    adata.uns["notes"] = {"text": "é", "number": 3, "names": np.array(["a", "b"], dtype=object)}
    save(adata, source)
    assert run(f"score {source} -o {target} -l cell_type --n-neighbors 15") == 0
    found = read_whole(Path(target))
    assert_same(found.obs, scores(adata, "cell_type", n_neighbors=15))
    assert list(found.obs) == list(adata.obs)
    assert found.obs["batch"].dtype == "Int64"
    for values in (found.X, found.raw.X, found.layers["sparse"].toarray()):
        np.testing.assert_array_equal(values, adata.X)
    np.testing.assert_equal(found.uns["notes"], adata.uns["notes"])
    assert found.uns["confidence"]["params"] == adata.uns["confidence"]["params"]
    assert (set(found.obsm), set(found.obsp)) == (set(adata.obsm), set(adata.obsp))


def test_score_keeps_what_anndata_cannot_read():
    with h5py.File("in.h5ad", "r+") as file:
        file["vendor/numbers"] = [1, 2, 3]
        file["obs"].attrs["origin"] = "R"
        file["uns"].create_group("future").attrs.update(
            {"encoding-type": "tensor", "encoding-version": "9"}
        )
    assert run("score in.h5ad -o out.h5ad") == 0
    with h5py.File("out.h5ad") as file:
        assert list(file["vendor/numbers"]) == [1, 2, 3]
        assert file["obs"].attrs["origin"] == "R"
        assert file["uns/future"].attrs["encoding-type"] == "tensor"
        assert "confidence" in file["obs"]


def test_score_reads_tables_from_before_anndata_0_7(adata):
    rows = np.rec.fromarrays([adata.obs_names.to_numpy().astype("S")], names="index")
    genes = np.rec.fromarrays([adata.var_names.to_numpy().astype("S")], names="index")
    with h5py.File("old.h5ad", "w") as file:
        file.update({"X": adata.X, "obs": rows, "var": genes})
        write_elem(file, "obsm", dict(adata.obsm))
    assert run("score old.h5ad -o out.h5ad") == 0
    assert_same(stored_scores("out.h5ad"), scores(adata))


@pytest.mark.parametrize("target", ["out.h5ad", "out.zarr"])
def test_score_reads_neither_x_nor_layers_when_the_source_is_in_obsm(adata, monkeypatch, target):
    adata.layers["copy"] = adata.X
    source = target.replace("out", "in")
    save(adata, source)
    array_type = zarr.Array if target.endswith("zarr") else h5py.Dataset
    names, get = set(), array_type.__getitem__
    monkeypatch.setattr(
        array_type, "__getitem__", lambda self, *a, **k: names.add(self.name) or get(self, *a, **k)
    )
    monkeypatch.setattr(array_type, "__array__", lambda self, *a, **k: self[...])
    assert run(f"score {source} -o {target}") == 0
    assert "/obsm/X_pca" in names
    assert not {"/X", "/layers/copy"} & names


@pytest.mark.parametrize("name", ["cells.h5ad", "cells.zarr"])
def test_scoring_in_place_needs_force_and_leaves_no_stale_column(scored, name):
    save(scored, name)
    Path(name).chmod(0o700)
    before, mode = contents(), Path(name).stat().st_mode
    assert run(f"score {name} -o {name}") == 1
    assert contents() == before
    assert run(f"score {name} -o {name} --force") == 0
    assert list(read_whole(Path(name)).obs) == ["cell_type", *scores(scored)]
    assert Path(name).stat().st_mode == mode
    assert {path.name for path in Path().iterdir()} == {"in.h5ad", name}


@pytest.mark.parametrize("name", ["out.h5ad", "out.zarr"])
@pytest.mark.parametrize("failing", ["writing", "renaming"])
def test_a_failed_write_leaves_the_old_output_whole(adata, monkeypatch, name, failing):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    save(adata[:30].copy(), name)
    before = contents()
    monkeypatch.setattr(
        *{"writing": (writing, "write"), "renaming": (Path, "replace")}[failing], fail
    )
    assert run(f"score in.h5ad -o {name} --csv cells.csv --force") == 1
    assert contents() == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_running_out_of_space_gives_one_line_and_leaves_the_old_output():
    import resource

    Path("out.h5ad").write_text("old")
    before, limit = contents(), Path("in.h5ad").stat().st_size + 20_000
    embconf.tl.confidence(read_whole(Path("in.h5ad")))  # Fills numba's cache, which would not fit.
    done = subprocess.run(
        [sys.executable, "-m", "embconf", "score", "in.h5ad", "-o", "out.h5ad", "-f", "-q"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert (done.returncode, contents()) == (1, before)
    assert "File too large" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_terminated_job_leaves_the_old_output_and_no_scraps(monkeypatch):
    Path("out.h5ad").write_text("old")
    before = contents()
    monkeypatch.setattr(writing, "write", lambda *_: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"):
        run("score in.h5ad -o out.h5ad --force")
    assert contents() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score absent.h5ad -o out.h5ad", "no file absent.h5ad"),
        ("score notes.txt -o out.h5ad", "neither an .h5ad"),
        ("score cells.RDS -o out.h5ad", "obj <- readRDS('cells.RDS'); write.csv("),
        ("score cells.rda -o out.h5ad", "obj <- get(load('cells.rda')[1]); write.csv("),
        ("score cells.loom -o out.h5ad", "read_loom('cells.loom', validate=False)"),
        ("score papers.zarr -o out.h5ad", "export the PCs and the map as tables"),
        ("score in.h5ad -o out.h5mu", "end its name in .h5ad or .zarr"),
        ("score cut.h5ad -o out.h5ad", "cut.h5ad cannot be read"),
        ("score in.h5ad", "Pass -o"),
        ("score in.h5ad -o out.csv", "--csv"),
        ("score in.h5ad -o absent/out.h5ad", "does not exist"),
        ("score in.h5ad --csv notes.txt", "--force"),
        ("score in.h5ad --csv in.h5ad --force", "would damage"),
        ("score in.h5ad --csv same --json same", "would damage"),
        ("score in.h5ad -o papers.zarr --force", "never replaced"),
        ("score in.h5ad -o out.h5ad -l celltype", "Did you mean ['cell_type']"),
        ("score in.h5ad -o out.h5ad --n-pcs 99", "--n-pcs is 99"),
        ("score in.h5ad -o out.h5ad --key-added cell_type", "--key-added"),
        ("score in.h5ad -o out.h5ad --model notes.txt", "not a usable embconf model"),
        ("report in.h5ad -o notes.txt", "--force"),
        ("train in.h5ad -l cell_type -o in.h5ad --force", "would damage"),
    ],
)
def test_a_mistake_gives_one_line_and_changes_no_file(capsys, line, message):
    for name in ("notes.txt", "cells.RDS", "cells.rda"):
        Path(name).write_text("mine")
    with h5py.File("cells.loom", "w") as file:
        file["matrix"] = np.ones((2, 2))
    Path("cut.h5ad").write_bytes(Path("in.h5ad").read_bytes()[:5000])
    Path("papers.zarr").mkdir()
    assert message in refusal(line, capsys)


def test_an_unknown_option_gives_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        run("score in.h5ad --colour red")
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.mark.parametrize("command", ["score", "report", "train"])
def test_every_command_takes_a_metric_and_a_graph(capsys, command):
    line = f"{command} in.h5ad -o out.h5ad -l cell_type"
    assert "--metric is 'taxi'" in refusal(f"{line} --metric taxi", capsys)
    assert "no 'wnn' in `adata.obsp`" in refusal(f"{line} --neighbors-key wnn", capsys)


def test_help_imports_no_scientific_package():
    command = [sys.executable, "-X", "importtime", "-m", "embconf", "score", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "--label-key" in done.stdout
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "scanpy", "h5py"}


def test_the_table_and_the_summary_hold_the_scores(adata, capsys):
    adata.obs_names = ["=1+1", *adata.obs_names[1:]]
    adata.obs["cell_type"] = adata.obs["cell_type"].cat.rename_categories({"alpha": '@a,"é"'})
    adata.obsm["X_tsne"][1] = np.nan
    save(adata, "in.h5ad")
    assert run("score in.h5ad --csv cells.csv --json run.json -l cell_type --quiet") == 0
    assert capsys.readouterr().out == ""
    expected = scores(adata, "cell_type")
    with Path("cells.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert list(rows[0]) == ["cell", "cell_type", *expected]
    assert (rows[0]["cell"], rows[0]["cell_type"]) == ("'=1+1", '\'@a,"é"')
    assert not any(text.startswith("@") for row in rows for text in row.values())
    np.testing.assert_allclose(pd.read_csv("cells.csv")["confidence"], expected["confidence"], 1e-6)
    summary = json.loads(Path("run.json").read_text("utf-8"))
    assert (summary["n_cells"], summary["n_scored"]) == (400, 399)
    assert summary["n_erroneous"] == expected["confidence_erroneous"].sum()
    assert summary["reasons"] == expected["confidence_reason"].value_counts().to_dict()
    assert summary["mean_npr"] == pytest.approx(expected["confidence_npr"].mean())
    assert summary["params"] == adata.uns["confidence"]["params"]


def test_only_text_that_a_spreadsheet_would_change_is_marked():
    changed = [
        "=A1",
        " +1",
        "-x",
        "@y",
        "\tz",
        "'q",
        "007",
        "1E5",
        "3-1",
        "1.10",
        "MARCH1",
        "2-Sep",
    ]
    assert [as_text(text) for text in changed] == [f"'{text}" for text in changed]
    kept = ["AAACGT-1", "0", "12", "CD4+ T", "8.1-Teff", "May", "10X_1", "Oct4 high"]
    assert [as_text(text) for text in kept] == kept


def test_train_writes_a_model_that_score_uses(adata):
    save(adata[::2].copy(), "one.h5ad")
    save(adata[1::2].copy(), "two.zarr")
    assert (
        run("train one.h5ad two.zarr -l cell_type -o mine.embconf --n-pcs 10 --use-rep X_pca") == 0
    )
    assert embconf.models.load("mine.embconf").name == "mine"
    assert run("score in.h5ad -o out.h5ad --model mine.embconf") == 0
    assert_same(stored_scores("out.h5ad"), scores(adata, model="mine.embconf"))


@pytest.mark.parametrize("name", ["scored.h5ad", "scored.zarr"])
def test_report_shows_stored_scores_as_they_are(scored, score_with, name):
    score_with(scored, "cell_type", fields={"confidence": np.float32(np.linspace(0, 1, 400))})
    save(scored, name)
    assert run(f"report {name} -o page.html -l cell_type") == 0
    assert Path("page.html").read_text("utf-8") == embconf.pl.explore(scored).html


@pytest.mark.parametrize("state", ["unscored", "stale", "without labels"])
def test_report_scores_first_if_needed(adata, state):
    if state != "unscored":
        embconf.tl.confidence(adata, "cell_type" if state == "stale" else None)
    if state == "stale":
        adata.obsm["X_tsne"] = adata.obsm["X_pca"][:, :2]
    save(adata, "in.h5ad")
    before = Path("in.h5ad").read_bytes()
    assert run("report in.h5ad -o page.html -l cell_type") == 0
    embconf.tl.confidence(adata, "cell_type")
    assert Path("page.html").read_text("utf-8") == embconf.pl.explore(adata).html
    assert Path("in.h5ad").read_bytes() == before


def test_the_demo_saves_figures_and_a_page_beside_an_earlier_run(capsys):
    Path("embconf_demo").mkdir()
    assert run("demo") == 0
    assert Path("embconf_demo_2/report.pdf").read_bytes().startswith(b"%PDF")
    assert "Scored 700 of 700 cells on 'X_tsne'" in capsys.readouterr().out
    assert not list(Path("embconf_demo").iterdir())
    figures = list(Path("embconf_demo_2").glob("*.png"))
    assert len(figures) == 6
    assert all(plt.imread(figure).std() > 0.05 for figure in figures)
    assert "How far to trust this t-SNE" in Path("embconf_demo_2/report.html").read_text("utf-8")
    assert run("demo -o embconf_demo_2") == 1

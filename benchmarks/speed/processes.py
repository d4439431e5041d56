"""Fresh processes: imports, compiling, commands and a cap on memory."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anndata as ad
import numpy as np

from benchmarks.datasets import LABEL
from benchmarks.speed.measure import INPUTS, Cost, atlas, atlas_file, noisy_file

_PEAK = (
    "import atexit; atexit.register(lambda: print(*(line.split()[1] for line in "
    "open('/proc/self/status') if 'VmHWM' in line)))\n"
)
_CAP_GIB = 2


def run(code: str, repeats: int = 1, **env: str) -> Cost:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        output = subprocess.check_output(
            [sys.executable, "-Wignore", "-c", _PEAK + code], env=os.environ | env, text=True
        )
        times.append(time.perf_counter() - start)
    return Cost(float(np.median(times)), int(output.split()[-1]) / 2**20, 0)


def first_call() -> None:
    read = f"import anndata, scanpy; adata = anndata.read_h5ad({str(atlas_file(3000, 2000))!r})"
    score = f"{read}; import embconf; embconf.tl.confidence(adata)"
    with tempfile.TemporaryDirectory() as cache:
        run(read, NUMBA_CACHE_DIR=cache)
        first = run(score, NUMBA_CACHE_DIR=cache).seconds
        bare, ours = (run(code, 5, NUMBA_CACHE_DIR=cache).seconds for code in (read, score))
    print(f"3,000 cells: {ours:.2f} s; scanpy and the file alone {bare:.2f} s; {ours / bare:.2f}x")
    print(f"the first run after installing adds {first - ours:.1f} s")


def first_large_call() -> None:
    """Against a second process, which finds the kernels compiled."""
    read = f"import anndata, embconf; adata = anndata.read_h5ad({str(noisy_file(1_000_000))!r})"
    with tempfile.TemporaryDirectory() as cache:
        for title in ("after installing", "later"):
            print(f"{title}: {run(f'{read}; embconf.tl.confidence(adata)', NUMBA_CACHE_DIR=cache)}")


def commands() -> None:
    with tempfile.TemporaryDirectory() as folder:
        lines = {"--help": ["--help"], "demo": ["demo", "-o", folder]}
        scored = f"{folder}/scored.h5ad"
        for title, file in INPUTS.items():
            given = [str(file()), "-q", "-f", "-o"]
            lines |= {
                f"score, {title}": ["score", *given, scored, "-l", LABEL],
                f"report, {title}": ["report", scored, *given[1:], f"{folder}/page.html"],
                f"PDF, {title}": ["report", scored, *given[1:], f"{folder}/page.pdf"],
                f"train, {title}": ["train", *given, f"{folder}/model", "-l", LABEL],
            }
            if title != "noisy":
                lines[f"redraw, {title}"] = ["redraw", *given, f"{folder}/redrawn.h5ad"]
        for title, arguments in lines.items():
            spent = run(f"from embconf.cli import main; exit(main({arguments!r}))")
            print(f"{title}: {spent}", flush=True)


def out_of_core() -> None:
    """Score a dense `X` without stored PCs that is larger than the process may allocate."""
    import h5py

    n_genes, rng = 4000, np.random.default_rng(0)
    loadings = rng.normal(size=(50, n_genes)).astype(np.float32)
    cap = f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({_CAP_GIB} * 2**30,) * 2)\n"
    cluster = (
        "from distributed import Client; import h5py\n"
        "client = Client(host='127.0.0.1', n_workers=2, threads_per_worker=1, "
        "dashboard_address=None)\n"
        "adata = ad.read_h5ad(path, backed='r')\n"
        "adata = ad.AnnData(ad.experimental.read_elem_lazy(h5py.File(path)['X'], "
        "chunks=(2000, -1)), obs=adata.obs, var=adata.var, obsm=dict(adata.obsm))"
    )
    ways = {
        "in memory": "adata = ad.read_h5ad(path)",
        "backed": "adata = ad.read_h5ad(path, backed='r')",
        "two Dask workers": cluster,
    }
    with tempfile.TemporaryDirectory() as folder:
        for n_cells in (10_000, 150_000):
            path, source, scores = Path(folder) / f"{n_cells}.h5ad", atlas(n_cells), {}
            cells = ad.AnnData(shape=(n_cells, n_genes), obsm={"X_tsne": source.obsm["X_tsne"]})
            cells.var["highly_variable"] = np.arange(n_genes) < 1000
            cells.write_h5ad(path)
            with h5py.File(path, "a") as file:
                values = file.create_dataset("X", cells.shape, np.float32)
                values.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
                for start in range(0, n_cells, 5000):
                    block = source.obsm["X_pca"][start : start + 5000] @ loadings
                    values[start : start + 5000] = block + rng.standard_normal(block.shape, "f4")
            size = path.stat().st_size / 2**30
            for way, read in ways.items():
                if way == "in memory" and size > _CAP_GIB:
                    continue
                spent = run(
                    f"{cap}import anndata as ad, embconf, numpy as np\n"
                    f"path = {str(path)!r}\n{read}\n"
                    "embconf.tl.confidence(adata, n_pcs=50)\n"
                    "np.save(path + '.npy', adata.obs['confidence'])"
                )
                scores[way] = np.load(f"{path}.npy")
                gap = np.abs(scores[way] - next(iter(scores.values()))).max()
                print(f"{size:.2f} GiB, cap {_CAP_GIB} GiB, {way}: {spent}; differs by {gap:.1g}")

"""Maps for the benchmarks, cached outside the repository."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

import embconf

CACHE = Path(os.environ.get("EMBCONF_CACHE", Path.home() / ".cache" / "embconf-benchmarks"))


@cache
def code_version(*modules: object) -> str:
    """Hash the package and these modules, as the key of whatever is cached that they compute."""
    package = Path(embconf.__file__).parent
    files = sorted(path for kind in ("py", "embconf") for path in package.rglob(f"*.{kind}"))
    files.remove(package / "models" / "shipped" / "general.embconf")  # It is made from the cache.
    files += [Path(module.__file__) for module in modules]
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in files)):08x}"


def on_disk(key: str, compute: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    path = CACHE / f"{key}.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}.npz")
        np.savez(partial, **compute())
        partial.replace(path)
    with np.load(path) as stored:
        return dict(stored)


def draw_map(data: np.ndarray, technique: str, seed: int = 0, **params: object) -> np.ndarray:
    """Embed with scikit-learn's defaults, or with scanpy's for UMAP."""
    if technique == "tsne":
        from sklearn.manifold import TSNE

        embedder = TSNE(random_state=seed, **params)
    elif technique == "umap":
        from umap import UMAP

        embedder = UMAP(random_state=seed, n_jobs=1, **{"min_dist": 0.5, **params})
    elif technique == "densmap":
        from umap import UMAP

        embedder = UMAP(random_state=seed, n_jobs=1, densmap=True)
    elif technique == "spectral":
        from sklearn.manifold import SpectralEmbedding

        embedder = SpectralEmbedding(n_neighbors=15, random_state=seed)
    else:
        from sklearn.decomposition import PCA

        embedder = PCA(2, random_state=seed)
    return embedder.fit_transform(data).astype(np.float32)

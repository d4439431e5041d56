"""Each set's map by other tools at their defaults, with its time on one thread."""

from __future__ import annotations

import time
from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.maps import on_disk


def _opentsne(data: np.ndarray) -> np.ndarray:
    from openTSNE import TSNE

    return TSNE(random_state=0).fit(data)


def _pacmap(data: np.ndarray) -> np.ndarray:
    from pacmap import PaCMAP

    return PaCMAP(random_state=0).fit_transform(data)


def _trimap(data: np.ndarray) -> np.ndarray:
    from trimap import TRIMAP

    return TRIMAP().fit_transform(data)


PEERS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "openTSNE": _opentsne,
    "PaCMAP": _pacmap,
    "TriMap": _trimap,
}


def timed(draw: Callable[[np.ndarray], np.ndarray], data: np.ndarray) -> dict[str, np.ndarray]:
    """Return the `map`, and the processor `seconds` that it took."""
    with threadpool_limits(1):
        start = time.process_time()
        points = np.asarray(draw(data.copy()), dtype=np.float32)
        return {"map": points, "seconds": np.array(time.process_time() - start)}


def peer_map(peer: str, name: str, data: np.ndarray) -> dict[str, np.ndarray]:
    return on_disk(f"peers/{name}_{peer}", lambda: timed(PEERS[peer], data))

"""The pieces that the sentences share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from embconf.arrays.labels import is_cluster_number
from embconf.io.maps import plain_name, technique_name
from embconf.io.results import Results

#: A sentence names this many of anything.
N_NAMED = 3


def listed(names: Iterable[object], most: int = N_NAMED) -> str:
    """Return `a, b and c`, or `a, b, c and 4 more`."""
    first, *rest = map(str, names)
    words = [first, *rest[: most - 1], *([f"{len(rest) + 1 - most:,} more"] * (len(rest) >= most))]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def share_of_cells(part: int, whole: int) -> str:
    share = "under 0.1%" if 0 < part < whole / 1000 else f"{part / whole:.1%}"
    return f"{part:,} of {whole:,} cells ({share})"


def describe_settings(technique: str, settings: Mapping[str, Any]) -> str:
    values = {n: f"{v:.3g}" if isinstance(v, float) else v for n, v in settings.items()}
    words = ", ".join(f"{name} {value}" for name, value in values.items())
    return technique_name(technique) + (f" ({words})" if words else "")


def map_name(results: Results) -> str:
    name = plain_name(results.params["basis"])
    technique = next((technique_name(n) for n in ("tsne", "umap") if n in name), "map")
    return f"redrawn {technique}" if name.endswith("_redrawn") else technique


def data_name(results: Results) -> str:
    """Say what the map was compared with, to someone who knows no AnnData."""
    source = results.source
    if source.graph is not None:
        return f"the neighbour graph '{source.graph}'"
    first = "the" if source.n_pcs is None else f"the first {source.n_pcs}"
    if source.computed_pca or plain_name(source.use_rep) == "pca":
        name = f"{first} principal components"
    elif source.use_rep == "X":
        name = "the measured values" + (f" of the layer '{source.layer}'" if source.layer else "")
    else:
        name = f"{first} dimensions of '{source.use_rep}'"
    name += ", after log-normalising" if source.log_normalised else ""
    return name if source.metric == "euclidean" else f"{name}, by {source.metric} distance"


def group_name(name: object) -> str:
    return f"cluster {name}" if is_cluster_number(name) else shorten(name)


def shorten(name: object, most: int = 48) -> str:
    """Fit a name on a line. Both ends stay, since long names often differ in the last word."""
    text, half = " ".join(str(name).split()), most // 2
    return text if len(text) <= most else f"{text[:half]}…{text[1 - half :]}"

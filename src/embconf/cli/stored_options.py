"""Whether stored scores serve and, if not, how to score again so that nothing else changes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from embconf.cells.reasons import threshold
from embconf.io.columns import read_mask
from embconf.io.maps import find_basis, read_map
from embconf.io.modalities import all_obsm
from embconf.io.results import read_results
from embconf.io.store import SCORES, Store
from embconf.models import Model, available, load

if TYPE_CHECKING:
    from anndata import AnnData

#: An option replaces those stored that it cannot be combined with.
_REPLACES = {
    "neighbors_key": {"use_rep", "layer", "n_pcs", "metric"},
    "use_rep": {"layer", "neighbors_key"},
    "layer": {"use_rep", "neighbors_key"},
    "n_pcs": {"neighbors_key"},
    "metric": {"neighbors_key"},
}


def options_to_score_with(adata: AnnData, key: str, given: dict[str, Any]) -> dict[str, Any] | None:
    """Return `None` if the file has scores of its map, data and labels, with the options given."""
    record = Store(adata, key, SCORES).record or {}
    params = {name: np.asarray(value).item() for name, value in record.get("params", {}).items()}
    asked = {name: np.asarray(value).item() for name, value in record.get("asked", {}).items()}
    if _serve(adata, key, params | asked, given):
        return None
    if "reference" in record:
        raise ValueError(
            "The stored scores are of a query, and do not fit these options or this file. "
            "Run `embconf score --reference` again."
        )
    stored = {
        name: params[name] for name in ("basis", "label_key", "n_neighbors") if name in params
    }
    if stored.get("basis") not in all_obsm(adata):
        stored.pop("basis", None)
    if params and not asked and not {"computed_pca", "log_normalised"} & set(params):
        # Version 1 does not say what was asked for, so the source that it found stands in.
        asked = {n: params[n] for n in ("use_rep", "layer", "n_pcs", "metric") if n in params}
    if (mask := _stored_mask(adata, key, asked.pop("masked", False))) is not None:
        stored["mask_obs"] = mask
    if params and "model" not in given:
        asked["model"] = _stored_model(params, asked.get("model", params["model"]))
    replaced = set().union(*(_REPLACES.get(name, ()) for name in given))
    return stored | {name: value for name, value in asked.items() if name not in replaced} | given


def _serve(adata: AnnData, key: str, stored: Mapping[str, Any], given: Mapping[str, Any]) -> bool:
    try:
        results = read_results(adata, key)
    except ValueError:
        return False

    def is_same(name: str, value: Any) -> bool:
        if name == "model":
            return _is_model_of(load(value), results.params)
        if name == "mask_obs":
            placed = ~np.isnan(results.coordinates).any(axis=1)
            return np.array_equal(read_mask(adata, value) & placed, results.scored)
        value = find_basis(adata, value) if name == "basis" else value
        return name == "n_jobs" or stored.get(name) == value

    changed = results.data_changed or results.labels_changed
    return not changed and all(is_same(*option) for option in given.items())


def _stored_mask(adata: AnnData, key: str, masked: bool) -> np.ndarray | None:
    """Return the cells that were scored, if any was left out though it is on the map."""
    if f"{key}_basis" not in adata.obsm or f"{key}_npr" not in adata.obs:
        return None
    scored = adata.obs[f"{key}_npr"].notna().to_numpy()
    placed = ~np.isnan(read_map(adata, f"{key}_basis")).any(axis=1)
    return scored if masked or (placed & ~scored).any() else None


def _stored_model(params: Mapping[str, Any], name_or_path: str) -> Model:
    try:
        model = load(name_or_path)
    except FileNotFoundError:
        model = None
    if model is None or not (name_or_path in available() or _is_model_of(model, params)):
        raise ValueError(
            f"The cells must be scored again, and the model {params['model']!r} that scored them "
            "is not at hand. Pass its file, or another model, with `model`."
        )
    return model


def _is_model_of(model: Model, params: Mapping[str, Any]) -> bool:
    return (model.name, threshold(model)) == (params["model"], params["threshold"])

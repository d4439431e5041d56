"""Labels and masks from `obs`."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from embconf.arrays.aligning import in_order_of
from embconf.arrays.labels import as_labels
from embconf.io.modalities import for_all_cells, modality_of

if TYPE_CHECKING:
    from anndata import AnnData


def not_found(key: object, where: str, keys: Iterable[object]) -> KeyError:
    """Return the error for a missing key, with the nearest names."""
    by_lower = {str(name).lower(): name for name in keys}
    close = [by_lower[name] for name in get_close_matches(str(key).lower(), by_lower, cutoff=0.5)]
    hint = f"Did you mean {close}?" if close else f"It has {list(by_lower.values())[:30]}."
    return KeyError(f"There is no {key!r} in {where}. {hint}")


def obs_column(adata: AnnData, key: str) -> pd.Series:
    if not isinstance(key, str):
        raise TypeError(f"Expected the name of a column of `obs`, but got a {type(key).__name__}.")
    if (name := modality_of(adata, key)) is not None:
        own = key.removeprefix(f"{name}:")
        if own in adata.mod[name].obs.columns:
            return pd.Series(for_all_cells(adata, name, adata.mod[name].obs[own].values))
    if key not in adata.obs.columns:
        raise not_found(key, "`adata.obs`", adata.obs.columns)
    if not isinstance(adata.obs, pd.DataFrame):  # Read lazily.
        return adata.obs[[key]].to_memory()[key]
    if isinstance(adata.obs[key], pd.DataFrame):
        raise ValueError(f"`adata.obs` has several columns named {key!r}. Rename all but one.")
    return adata.obs[key]


def read_labels(adata: AnnData, key: str) -> pd.Categorical:
    labels = as_labels(obs_column(adata, key), f"`obs[{key!r}]`")
    if len(labels.categories) == 0:
        raise ValueError(f"`obs[{key!r}]` is missing for every cell. Pass a column with labels.")
    return labels


def read_mask(
    adata: AnnData, mask_obs: str | np.ndarray | None, name: str = "mask_obs"
) -> np.ndarray:
    if mask_obs is None:
        return np.ones(adata.n_obs, dtype=bool)
    mask_obs = in_order_of(adata.obs_names, mask_obs, f"`{name}`")
    mask = obs_column(adata, mask_obs) if isinstance(mask_obs, str) else pd.Series(mask_obs)
    if not pd.api.types.is_bool_dtype(mask) or len(mask) != adata.n_obs or mask.isna().any():
        raise ValueError(
            f"`{name}` must be True or False for each of the {adata.n_obs} cells, "
            f"but has {len(mask)} values of type {mask.dtype}, {mask.isna().sum()} of them missing."
        )
    return mask.to_numpy(dtype=bool)

"""Finding the maps in `obsm`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from embconf.io.columns import not_found
from embconf.io.modalities import all_obsm, modality_of

if TYPE_CHECKING:
    from anndata import AnnData

#: Anything narrower is a map, and never the data behind one.
MIN_DATA_COLUMNS = 5
#: What a result keeps in `obsm`, after its key.
OWN_OBSM = ("features", "basis", "cap", "stamps")
#: Without `basis`, the first of these that is there.
_TECHNIQUES = ("tsne", "umap")
#: Tissue coordinates, scVelo's arrows, and scvi-tools' covariates and variances.
_NEITHER_MAP_NOR_DATA = re.compile(r"spatial|velocity|^_scvi|_qzv$")


def plain_name(key: str) -> str:
    """Reduce `X_tsne`, `TSNE`, `X_t-SNE` and `rna:X_tsne` to `tsne`."""
    return re.sub(r"^x_|-", "", key.rpartition(":")[2].lower())


def technique_name(key: str) -> str:
    """Return the name of a map or a technique as it is written in a text."""
    return {"tsne": "t-SNE", "umap": "UMAP", "pca": "PCA"}.get(
        plain_name(key), key.removeprefix("X_")
    )


def numeric_entries(adata: AnnData) -> dict[str, int]:
    """Return the width of each entry of `obsm` that may be a map or data. Ours are neither."""
    obsm = all_obsm(adata)
    keys = [key.removesuffix("_basis") for key in obsm if key.endswith("_basis")]
    keys += [key.removesuffix("_sweep") for key in keys]
    ours = {f"{key}_{part}" for key in keys for part in OWN_OBSM}
    return {
        key: width(value)
        for key, value in obsm.items()
        if key not in ours and not _NEITHER_MAP_NOR_DATA.search(plain_name(key))
    }


def width(value: Any) -> int:
    """Return the number of columns of an entry, or 0 if it is not a numeric matrix."""
    if len(getattr(value, "shape", ())) != 2:
        return 0
    if getattr(value, "dtype", None) == np.dtype(object):
        value = pd.DataFrame(value)
    value = value.infer_objects() if isinstance(value, pd.DataFrame) else value
    dtypes = dict(value.dtypes).values() if hasattr(value, "columns") else [value.dtype]
    return value.shape[1] * all(getattr(dtype, "kind", "O") in "biuf" for dtype in dtypes)


def map_keys(adata: AnnData) -> list[str]:
    return [key for key, n in numeric_entries(adata).items() if 2 <= n < MIN_DATA_COLUMNS]


def drawn_by(techniques: Iterable[str], keys: list[str]) -> list[str]:
    """Return the keys named after the first technique that has any, plain names before others."""
    searches = (
        [key for key in keys if fits(plain_name(key), technique)]
        for technique in techniques
        for fits in (str.__eq__, str.__contains__)
    )
    return next(filter(None, searches), [])


def find_basis(adata: AnnData, basis: str | None) -> str:
    """Return the `obsm` key of the map. Like scanpy, take `"tsne"` to mean `"X_tsne"`."""
    keys = list(all_obsm(adata))
    if basis is None:
        maps = map_keys(adata)
        joint = [key for key in maps if modality_of(adata, key) is None]
        if not (found := drawn_by(_TECHNIQUES, joint) or drawn_by(_TECHNIQUES, maps)):
            raise ValueError(
                f"There is no t-SNE or UMAP in `adata.obsm`, which has {keys}. "
                "Run `sc.tl.tsne` or `sc.tl.umap` first, or name your map with `basis`."
            )
    elif not isinstance(basis, str):
        raise TypeError(f"`basis` is a {type(basis).__name__}. Pass a key of `adata.obsm`.")
    elif basis in keys:
        return basis
    else:
        alike = [key for key in keys if plain_name(key) == plain_name(basis)]
        found = [key for key in alike if modality_of(adata, key) == modality_of(adata, basis)]
        if not (found := found or ([] if ":" in basis else alike)):
            raise not_found(basis, "`adata.obsm`", keys)
    if len(found) > 1:
        raise ValueError(f"Several maps fit equally: {found}. Choose one with `basis`.")
    return found[0]


def as_numbers(value: Any) -> Any:
    """Return a numeric entry as an array of some kind, with NaN for what is missing."""
    if hasattr(value, "to_memory"):
        value = value.to_memory()
    if hasattr(value, "columns"):
        return value.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.ma.filled(value.astype(np.float64), np.nan) if np.ma.isMaskedArray(value) else value


def read_map(adata: AnnData, key: str) -> np.ndarray:
    value = all_obsm(adata)[key]
    if (n_columns := width(value)) == 0:
        raise ValueError(f"`obsm[{key!r}]` is not a numeric matrix. Name a map with `basis`.")
    value = as_numbers(value)
    if plain_name(key) == "diffmap" and n_columns > 2:  # Its first component is constant.
        value = value[:, 1:3]
    elif plain_name(key) == "pca" and n_columns >= MIN_DATA_COLUMNS:
        value = value[:, :2]
    return np.array(value.toarray() if hasattr(value, "toarray") else value, dtype=np.float64)


def taken_apart(adata: AnnData, key: str, widths: dict[str, int]) -> dict[str, np.ndarray]:
    """Undo `np.hstack`, by which maps share one entry of `obsm` and follow any subsetting."""
    parts = np.hsplit(read_map(adata, key), np.cumsum(list(widths.values()))[:-1])
    return dict(zip(widths, parts, strict=True))


def is_same_map(one: np.ndarray, other: np.ndarray) -> bool:
    return np.array_equal(one.astype(np.float32), other.astype(np.float32), equal_nan=True)

"""A few numbers for each cell, by which a result knows its own columns and what it came from.

They are kept in `obsm`, so they follow subsetting, sorting and `anndata.concat`, as `uns` does not.
The first stamp is of the cell's data, or 0 if it was not judged, and the second of its label.
"""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from embconf.arrays.matrix import as_block, per_row
from embconf.arrays.order import row_hashes
from embconf.io.source import Matrices, Source

if TYPE_CHECKING:
    from anndata import AnnData

_MISSING = -1


def stamp(name: str, values: Any) -> np.ndarray:
    """Stamp an entry's values. Neither a change of type nor of the categories' order alters it."""
    if np.ndim(values) == 2:
        points = np.nan_to_num(np.asarray(values, dtype=np.float32))
        bits = np.where(
            np.isnan(values).any(axis=1), _MISSING, row_hashes(as_block(points)).astype(np.int32)
        )
    elif pd.api.types.is_float_dtype(values):
        numbers = pd.Series(values).to_numpy(np.float32, na_value=np.nan)
        bits = np.where(np.isnan(numbers), _MISSING, numbers.view(np.int32))
    else:
        codes, texts = pd.factorize(values)
        bits = np.array([*(_of_text(str(text)) for text in texts), _MISSING], np.int32)[codes]
    return bits ^ _of_text(name)


def _of_text(text: str) -> np.int32:
    return np.int32(zlib.crc32(text.encode()) >> 1)


def origin_stamps(data: Matrices, source: Source, labels: pd.Categorical | None) -> np.ndarray:
    stamps = np.zeros((data.adata.n_obs, 2), dtype=np.int32)
    stamps[data.rows, 0] = _of_data(data, source)
    stamps[data.rows, 1] = 0 if labels is None else stamp("", labels[data.rows])
    return stamps


def _of_data(data: Matrices, source: Source) -> np.ndarray:
    stored = data.as_stored(source.stored)
    if source.graph is None:
        return row_hashes(stored).astype(np.int32) | 1
    # A subset keeps only some links, so a graph is stamped by a sum that can then only fall.
    return per_row(stored, lambda block: block.sum(axis=1)).astype(np.float32).view(np.int32) | 1


def holds(stamps: np.ndarray, name: str, values: Any) -> bool:
    """Tell whether each cell's value is the one that was stamped under this name."""
    wanted = stamp(name, values)
    # An outer `anndata.concat` gives missing values, and no stamps, to the cells of other objects.
    unmatched = ~((wanted == _MISSING ^ _of_text(name)) & pd.isna(stamps[:, -1]))
    for column in stamps.T[2:]:
        unmatched &= column != wanted
        if not unmatched.any():
            return True
    return False


def renewed(stamps: np.ndarray, old: Mapping[str, Any], new: Mapping[str, Any]) -> np.ndarray:
    """Replace the stamps of some columns with those of others."""
    gone = [stamp(name, values) for name, values in old.items()]
    kept = [own for own in stamps.T if not any(np.array_equal(own, other) for other in gone)]
    return np.column_stack([*kept, *(stamp(name, values) for name, values in new.items())])


def same_labels(stamps: np.ndarray, labels: pd.Categorical) -> bool:
    """Tell whether the labels part the judged cells as they did. They may have been renamed."""
    judged = np.nan_to_num(stamps[:, 0]) != 0
    codes, then = labels.codes[judged], stamps[judged, 1]
    by_code = np.full(len(labels.categories) + 1, np.nan)
    by_code[codes], by_code[-1] = then, _MISSING ^ _of_text("")
    return bool((by_code[codes] == then).all()) and pd.Index(by_code).dropna().is_unique


def same_data(stamps: np.ndarray, data: Matrices, source: Source) -> bool:
    then, now = stamps[data.rows, 0].astype(np.int32), _of_data(data, source)
    if source.graph is None:
        return bool((now == then).all())
    return bool((now.view(np.float32) <= 1.001 * then.view(np.float32) + 1e-30).all())


def read_stamps(adata: AnnData, key: str) -> np.ndarray | None:
    stamps = adata.obsm.get(f"{key}_stamps")
    return None if stamps is None else np.asarray(stamps)

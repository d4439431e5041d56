"""Adding results to a copy of the input, which keeps even what anndata cannot read."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import anndata as ad
import numpy as np
import zarr
from scipy import sparse

from embconf.cli.converting import convert, write, write_new
from embconf.cli.members import encoding, is_numbered, members
from embconf.cli.reading import format_notices_hidden, is_group, open_group
from embconf.cli.tables import Tables
from embconf.io import log
from embconf.io.store import Slot
from embconf.runtime import progress

_STEP = "copying the input"
_COPY_BYTES = 2**24
_OTHER_BYTES_A_CELL = 100


def check_writable(
    adata: ad.AnnData, slots: list[Slot], source: Path | Tables, output: Path
) -> None:
    """Refuse a format that cannot hold the input, or slots that something unread has."""
    suffixes = [".h5ad", ".zarr"]
    if not isinstance(adata, ad.AnnData):
        suffixes = [".zarr" if isinstance(source, Path) and source.is_dir() else ".h5mu"]
    if output.suffix not in suffixes:
        raise ValueError(
            f"{output} cannot hold this input: end its name in {' or '.join(suffixes)}. "
            "For a table, pass --csv."
        )
    if isinstance(source, Tables):
        return
    with open_group(source, "r") as root, format_notices_hidden():
        for slot, name in slots:
            is_stored = is_group(root.get(slot)) and name in members(root[slot]).names
            if is_stored and name not in getattr(adata, slot):
                raise ValueError(
                    f"{source} already has {name!r} in {slot}, which is not embconf's to replace. "
                    "Store the result under another name with `key_added`."
                )


def write_with(
    adata: ad.AnnData, slots: list[Slot], source: Path | Tables, target: Path, *, as_zarr: bool
) -> None:
    """Write `source` to the new path `target`, with `slots` as `adata` has them."""
    with format_notices_hidden(), log.running(1):
        try:
            if isinstance(source, Tables) or _is_too_old(source):  # `adata` is then all of it.
                write_new(adata, target, as_zarr=as_zarr)
            else:
                if as_zarr == source.is_dir():
                    _copy(source, target)
                else:
                    with open_group(source, "r") as root:
                        convert(root, target, as_zarr=as_zarr)
                _replace(target, adata, slots)
        except RuntimeError as error:  # How h5py reports a full disk when it closes a file.
            raise OSError(f"{target.name} cannot be written ({error}). Free some space.") from error
        if as_zarr:
            zarr.consolidate_metadata(target)


def _is_too_old(source: Path) -> bool:
    with open_group(source, "r") as root:
        return not is_group(root["obs"])


def _copy(source: Path, target: Path) -> None:
    """Copy the contents only: `copytree` would make the copy of a read-only store read-only."""
    if source.is_dir():
        target.mkdir()
        for child in progress(list(source.iterdir()), _STEP):
            _copy(child, target / child.name)
        return
    with source.open("rb") as reader, target.open("wb") as writer:
        for _ in progress(range(0, source.stat().st_size, _COPY_BYTES), _STEP):
            writer.write(reader.read(_COPY_BYTES))


def _replace(target: Path, adata: ad.AnnData, slots: list[Slot]) -> None:
    found = {(s, name): getattr(adata, s)[name] for s, name in slots if name in getattr(adata, s)}
    if target.is_file():
        _check_room(target, sum(map(_bytes, found.values())) + _OTHER_BYTES_A_CELL * adata.n_obs)
    with open_group(target, "r+") as root:
        if encoding(root["obs"])[1] != "0.2.0" and not is_numbered(root["obs"]):
            write(root, "obs", adata.obs)  # Older tables have no encoding for nullable columns.
        for slot, name in slots:
            if slot not in root:
                write(root, slot, {})
            stored = members(root[slot])
            if (slot, name) in found:
                value = found[slot, name]
                write(stored.group, stored.add(name), value.values if slot == "obs" else value)
            elif name in stored.names:
                stored.remove(name)


def _bytes(value: Any) -> int:
    if sparse.issparse(value):
        return value.data.nbytes + value.indices.nbytes
    return value.nbytes if isinstance(value, np.ndarray) else 0


def _check_room(target: Path, needed: int) -> None:
    """Try the space that the scores need, since HDF5 can crash when the disk fills under it."""
    with target.open("ab") as stream:
        size = stream.tell()
        for _ in range(0, needed + 2**20, 2**20):
            stream.write(bytes(2**20))
        stream.truncate(size)

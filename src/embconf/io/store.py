"""The one writer. It replaces only what embconf wrote, and does all of its work or none."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from embconf.io import stamps
from embconf.io.columns import obs_column, read_labels
from embconf.io.maps import OWN_OBSM, as_numbers
from embconf.io.modalities import check_adata, home_of
from embconf.io.source import Matrices, Source
from embconf.io.source.matrices import exists, has_x

FORMAT_VERSION = 2
#: The kinds of result, by the entry of their record that holds the format's version.
SCORES, COMPARISON, SWEEP = "embconf_format", "embconf_comparison", "embconf_sweep"
REDRAWN = "embconf_redrawn"
#: Under a key, these are embconf's by their names. All else is so only by its stamp.
BOOKKEEPING = {"obsm": OWN_OBSM, "obsp": ("data_neighbors", "map_neighbors")}
#: Recomputing data changes every cell, so this many tell.
_N_CHECKED = 256

#: An attribute of the AnnData, and a name in it.
Slot: TypeAlias = tuple[str, str]


def record_of(adata: AnnData, key: str, kind: str) -> Mapping[str, Any] | None:
    record = adata.uns.get(key)
    return record if isinstance(record, Mapping) and kind in record else None


@dataclass(frozen=True)
class Store:
    """What an AnnData holds under one key. Version 1 has no stamps, and is taken at its word."""

    adata: AnnData
    key: str
    kind: str

    def __post_init__(self) -> None:
        check_adata(self.adata)
        if not isinstance(self.key, str) or not self.key.strip(".") or "/" in self.key:
            raise ValueError(f"`key_added` is {self.key!r}. Pass a name without a slash.")

    @cached_property
    def record(self) -> Mapping[str, Any] | None:
        record = record_of(self.adata, self.key, self.kind)
        if record is not None and record[self.kind] > FORMAT_VERSION:
            raise ValueError(
                f"The results under {self.key!r} are from a newer embconf. Upgrade it."
            )
        return record

    @cached_property
    def stamps(self) -> np.ndarray | None:
        return stamps.read_stamps(self.adata, self.key)

    def owns(self, attribute: str, name: str) -> bool:
        """Tell whether an entry that is there was written under this key, and is as written."""
        adata, key, suffix = self.adata, self.key, name.removeprefix(f"{self.key}_")
        if attribute == "uns":
            return name == key and self.record is not None
        marked = any(f"{key}_{mark}" in adata.obsm for mark in ("basis", "sweep_basis"))
        if not (marked or self.record) or (name != key and suffix == name):
            return False
        suffix = "basis" if suffix == "sweep_basis" else suffix
        if name != key and suffix in BOOKKEEPING.get(attribute, ()):
            return self.stamps is not None or self.record is not None or self._was_joined()
        if self.stamps is None:
            return self._owned_in_version_1(attribute, name)
        if attribute == "obs":
            return stamps.holds(self.stamps, name, obs_column(adata, name))
        is_map = attribute == "obsm" and name == key and self.kind in {SWEEP, REDRAWN}
        return is_map and stamps.holds(
            self.stamps, name, np.asarray(as_numbers(adata.obsm[name]), float)
        )

    def _was_joined(self) -> bool:
        """`anndata.concat` drops the record, but leaves one of these."""
        marks = [f"{self.key}_npr" in self.adata.obs, f"{self.key}_doubtful" in self.adata.obs]
        return any(marks) or f"{self.key}_sweep_basis" in self.adata.obsm

    def _owned_in_version_1(self, attribute: str, name: str) -> bool:
        if attribute == "obs" and name == self.key and self.adata.obs[name].dtype != np.float32:
            return False
        if self.record is None:
            fields = ("npr", "reason", "observed", "observed_data", "erroneous", "resembles")
            ours = name.removeprefix(f"{self.key}_") in (self.key, "doubtful", *fields)
            return self._was_joined() and (ours or name.startswith(f"{self.key}_confidence_"))
        written = self.record.get("written", {"obs": self.record.get("columns", ())})
        return name in list(written.get(attribute, ()))

    def column(self, name: str) -> pd.Series:
        """Return a column of `obs` that was written under this key."""
        column = obs_column(self.adata, name)
        if not self.owns("obs", name):
            raise ValueError(
                f"`obs[{name!r}]` was replaced or changed after embconf wrote it. Rename or delete "
                "it and run the tool again, or run it with another `key_added`."
            )
        return column

    def labels_changed(self, params: Mapping[str, Any]) -> bool:
        if self.stamps is None or "label_key" not in params:
            return False
        try:
            return not stamps.same_labels(self.stamps, read_labels(self.adata, params["label_key"]))
        except KeyError:  # What is gone cannot be mixed up with what was.
            return False
        except ValueError:
            return True

    def data_changed(self, params: Mapping[str, Any]) -> bool:
        home = home_of(self.adata, [f"{params.get('modality')}:"])
        source = Source.from_params(params).stored
        if self.stamps is None or not exists(home, source):
            return False
        judged = np.flatnonzero(np.nan_to_num(self.stamps[:, 0]))
        checked = np.isin(
            np.arange(home.n_obs), judged[:: 1 + len(judged) // _N_CHECKED], kind="table"
        )
        return len(judged) > 0 and not stamps.same_data(
            self.stamps, Matrices(home, checked), source
        )

    def check_free(self, slots: Iterable[Slot]) -> None:
        """Refuse to replace anything but an earlier result under this key."""
        adata = self.adata
        for attribute, name in [*slots, ("obsm", f"{self.key}_stamps"), ("uns", self.key)]:
            if attribute == "obs" and name in {adata.obs_names.name, "_index"}:
                raise ValueError(
                    f"The cells' names are stored as {name!r}, so no result can be. "
                    "Pass another `key_added`."
                )
            if name in _names(adata, attribute) and not self.owns(attribute, name):
                raise ValueError(
                    f"`adata.{attribute}[{name!r}]` already exists, and is not embconf's to "
                    "replace. Rename it, or store the result under another name with `key_added`."
                )

    def write(
        self, entries: Mapping[Slot, Any], record: Mapping[str, Any], origin: np.ndarray, copy: bool
    ) -> AnnData | None:
        """Replace what is under the key. With `copy`, do so in a copy, and return that."""
        if copy:
            adata = _copy_of(self.adata)
            Store(adata, self.key, self.kind).write(entries, record, origin, copy=False)
            return adata
        key = self.key
        self.check_free(entries)
        own = [stamps.stamp(n, v) for (slot, n), v in entries.items() if slot == "obs" or n == key]
        new = {("obsm", f"{key}_stamps"): np.column_stack([origin, *own]), **entries}
        new["uns", key] = {self.kind: FORMAT_VERSION, **record}
        there = [(s, name) for s in ("obs", *BOOKKEEPING) for name in _names(self.adata, s)]
        self._commit(new | {slot: None for slot in there if slot not in new and self.owns(*slot)})
        return None

    def extend(
        self, columns: Mapping[str, Any], tables: Mapping[str, Any], without: Iterable[str]
    ) -> None:
        """Add columns to the result that is there, and entries to its record less `without`."""
        entries: dict[Slot, Any] = {("obs", name): values for name, values in columns.items()}
        self.check_free(entries)
        record = {name: v for name, v in self.adata.uns[self.key].items() if name not in without}
        if self.stamps is None:
            record["columns"] = np.array([*{*record["columns"], *columns}], dtype=object)
            first = ("obsm", f"{self.key}_basis"), self.adata.obsm[f"{self.key}_basis"]
        else:
            there = {n: obs_column(self.adata, n) for n in columns if n in self.adata.obs.columns}
            first = ("obsm", f"{self.key}_stamps"), stamps.renewed(self.stamps, there, columns)
        self._commit(dict([first]) | entries | {("uns", self.key): record | dict(tables)})

    def _commit(self, new: Mapping[Slot, Any]) -> None:
        """Set every entry, or remove it where it is `None`; on any error, none.

        The first must be in `obsm`. That turns a view into a copy, as it does in scanpy's tools.
        """
        adata = self.adata
        if adata.is_view and adata.isbacked:
            raise ValueError(
                "A view of a backed AnnData cannot store results. Pass the whole object with "
                "`mask_obs`, or `copy=True`."
            )
        obs, old = adata.obs, {(s, n): getattr(adata, s).get(n) for s, n in new if s != "obs"}
        if isinstance(obs, pd.DataFrame):
            obs = obs.copy(deep=False)
        else:  # Columns of a lazy table cannot be removed.
            adata.obs = obs.to_memory()
        try:
            _assign(adata, new)
        except BaseException:
            adata.obs = obs
            _assign(adata, old)
            raise


def _names(adata: AnnData, attribute: str) -> list[str]:
    entries = adata.obs.columns if attribute == "obs" else getattr(adata, attribute)
    return [name for name in entries if isinstance(name, str)]


def _assign(adata: AnnData, values: Mapping[Slot, Any]) -> None:
    for (attribute, name), value in values.items():
        if value is not None:
            getattr(adata, attribute)[name] = value
        elif name in getattr(adata, attribute):
            del getattr(adata, attribute)[name]


def _copy_of(adata: AnnData) -> AnnData:
    if not adata.isbacked:
        return adata.copy()
    if has_x(adata):
        return adata.to_memory(copy=True)
    # anndata cannot load a backed file without `X`, though all the rest is in memory.
    slots = ("obs", "var", "uns", "obsm", "varm", "obsp", "varp")
    # anndata 0.14 lists the missing `X` as the layer `None`.
    layers = {name: adata.layers[name] for name in adata.layers if name is not None}
    return AnnData(layers=layers, **{slot: getattr(adata, slot) for slot in slots}).copy()

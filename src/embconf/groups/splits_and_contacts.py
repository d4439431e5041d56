"""How strongly groups of cells are joined in the data, against how close they are drawn."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from embconf.groups.gaps import Borders, Gap
from embconf.groups.layout import Layout
from embconf.groups.link_strength import BRIDGE, CONTRAST, TOUCHING, false_contacts, joins
from embconf.groups.members import Groups, island_groups, label_groups
from embconf.groups.parts import Patches, find_parts
from embconf.groups.populations import N_RIVALS
from embconf.neighbors.label_shares import MIN_LABEL_SIZE
from embconf.runtime import thread_map

VERDICTS = ("false_split", "false_contact", "faithful")
#: From this strength up, two groups are joined in the data. A torn trajectory has about 1.
JOINED = 0.6
#: With more groups, pairs that have no link on either side get no row.
_MAX_GROUPS_ALL_PAIRS = 300
BRIDGES = ("supported", "unsupported")


class _Pairs(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    data: np.ndarray
    drawn: np.ndarray
    #: What the links suggest.
    split: np.ndarray
    contact: np.ndarray
    touching: np.ndarray


_NO_PAIRS = _Pairs(*np.empty((2, 0), int), *np.empty((2, 0)), *np.empty((3, 0), bool))


@dataclass(frozen=True)
class Links:
    """One row a pair of groups, the suspect pairs first, and each cell's group (NaN for none)."""

    table: pd.DataFrame
    groups: pd.Categorical
    #: The tests that were made, by row.
    gaps: dict[int, Gap]

    @classmethod
    def none(cls, n_cells: int) -> Links:
        nothing = np.empty(0, dtype=int)
        return _links(Groups(np.full(n_cells, -1), [], nothing, nothing), _NO_PAIRS, {})

    @property
    def suspect(self) -> pd.DataFrame:
        return self.table[self.table["verdict"] != "faithful"]

    def cells(self, group: str) -> np.ndarray:
        """Return the mask of the cells in a `group_a` or `group_b` of the table."""
        return np.asarray(self.groups == group)


def find_links(
    layout: Layout, labels: pd.Categorical | None, patches: Patches | None = None
) -> Links:
    """Judge each pair of groups. Their links name the suspects, and the test for a gap decides."""
    if labels is None:
        groups = island_groups(layout, find_parts(layout, patches or Patches.of(layout.data)))
    else:
        groups = label_groups(layout, labels.codes, list(labels.categories))
    pairs = _pairs(layout, groups) if len(groups.names) > 1 else _NO_PAIRS
    rows = np.flatnonzero(pairs.split | pairs.contact).tolist()
    if not rows:
        return _links(groups, pairs, {})
    borders = Borders(layout.data, groups.codes)
    gaps = thread_map(lambda row: borders.between(pairs.a[row], pairs.b[row]), rows)
    return _links(groups, pairs, dict(zip(rows, gaps, strict=True)))


def _links(groups: Groups, pairs: _Pairs, tested: dict[int, Gap]) -> Links:
    a, b, data, drawn, split, contact, touching = pairs
    gaps = np.full((len(a), 2), np.nan)
    for row, gap in tested.items():
        gaps[row] = gap.gap, gap.p_value
        split[row] &= gap.verdict == "unsupported"
        contact[row] &= not gap.is_bridged
    verdicts = np.select([split, contact], [0, 1], 2)
    names = np.array(groups.names, dtype=object)
    sizes = np.bincount(groups.codes[groups.codes >= 0], minlength=len(names))
    table = pd.DataFrame(
        {
            "group_a": names[a],
            "group_b": names[b],
            "data_strength": data,
            "map_strength": drawn,
            "verdict": pd.Categorical.from_codes(verdicts, pd.Index(VERDICTS)),
            "same_label": (groups.labels[a] == groups.labels[b]) & (groups.labels[a] >= 0),
            "n_cells_a": sizes[a],
            "n_cells_b": sizes[b],
            "gap": gaps[:, 0],
            "p_value": gaps[:, 1],
            "bridge": pd.Categorical.from_codes(np.where(touching, contact, -1), pd.Index(BRIDGES)),
        }
    )
    order = np.lexsort((-np.maximum(data, drawn), verdicts))
    return Links(
        table.iloc[order].reset_index(drop=True),
        pd.Categorical.from_codes(groups.codes, pd.Index(names, dtype=object)),
        {place: tested[row] for place, row in enumerate(order.tolist()) if row in tested},
    )


def _pairs(layout: Layout, groups: Groups) -> _Pairs:
    in_data, on_map = joins(layout, groups.codes)
    if len(groups.names) <= _MAX_GROUPS_ALL_PAIRS:
        a, b = np.triu_indices(len(groups.names), 1)
    else:
        a, b = sparse.triu(in_data.links + on_map.links, 1).nonzero()
    data, drawn = in_data.strength[a, b], on_map.strength[a, b]
    islands, sizes = groups.islands, np.bincount(groups.codes[groups.codes >= 0])
    moat = (islands[a] != islands[b]) & (islands[a] >= 0) & (islands[b] >= 0)
    # A small island has map neighbours beyond its moat, so links would not show it apart.
    small = np.minimum(sizes[a], sizes[b]) < MIN_LABEL_SIZE
    touching = ~moat & (on_map.links[a, b] >= BRIDGE) | (drawn >= TOUCHING) & ~(moat & small)
    far = (data >= JOINED) & (drawn < np.minimum(CONTRAST * data, TOUCHING))
    # Each of a shattered map's islands is joined to dozens, and a few make the point.
    smaller = np.where(sizes[a] < sizes[b], a, b)
    rank = pd.Series(data * moat).groupby(smaller).rank(method="first", ascending=False)
    split = far | (moat & (data >= TOUCHING) & (rank <= N_RIVALS).to_numpy())
    contact = touching & false_contacts(in_data, on_map, a, b)
    return _Pairs(a, b, data, drawn, split, contact, touching & ~split)

"""The groups of cells whose links are judged: labels or populations, island by island."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from embconf.groups.islands import MIN_ISLAND, by_size, island_name
from embconf.groups.layout import Layout
from embconf.neighbors.label_shares import MIN_LABEL_SIZE, label_sizes

#: On a large map, a piece of an island with less than this share of the cells is noise.
_MIN_SHARE = 0.002


@dataclass(frozen=True)
class Groups:
    """Each cell's group as a code, and each group's name, label and island. -1 is none."""

    codes: np.ndarray
    names: list[str]
    labels: np.ndarray
    islands: np.ndarray


def pieces_of(codes: np.ndarray, islands: np.ndarray) -> np.ndarray:
    """Number the cells of each code on each island. Those that are only a few there get -1."""
    pieces = pd.factorize(codes.astype(np.int64) * (islands.max() + 1) + islands)[0]
    sizes = label_sizes(pieces)
    large = sizes >= max(MIN_LABEL_SIZE, int(_MIN_SHARE * len(codes)))
    fills = (sizes >= MIN_ISLAND) & (2 * sizes > label_sizes(islands))
    return np.where((codes >= 0) & (large | fills), pieces, -1)


def label_groups(layout: Layout, labels: np.ndarray, names: Sequence[str]) -> Groups:
    """Make a group of each label on each island.

    A label's strays on other islands are in no group: they are a matter of single cells.
    """
    labels = labels.astype(np.int64)
    pieces = pieces_of(labels, layout.islands)
    # A label that is too rare or too scattered to fill an island is judged whole.
    whole = ~np.isin(labels, labels[pieces >= 0]) & (label_sizes(labels) >= MIN_LABEL_SIZE)
    pieces = np.where(whole, pieces.max() + 1 + labels, pieces)
    codes, of_group = by_size(layout.points, pieces, labels)
    islands = np.full(len(of_group) + 1, -1)
    islands[codes] = np.where(whole, -1, layout.islands)
    endings = [island_name(island) for island in islands[:-1]]
    return Groups(codes, _names(of_group, names, endings), of_group, islands[:-1])


def island_groups(layout: Layout, parts: np.ndarray) -> Groups:
    """Make a group of each part of each island."""
    codes, islands = by_size(layout.points, parts, layout.islands)
    names = [island_name(island) for island in range(islands.max() + 1)]
    numbers = np.arange(len(islands)) - np.searchsorted(islands, islands) + 1
    endings = [f"part {number}" for number in numbers]
    return Groups(codes, _names(islands, names, endings), np.full(len(islands), -1), islands)


def _names(owners: np.ndarray, names: Sequence[str], endings: Sequence[str]) -> list[str]:
    """Name groups after their owner, with their ending where several share one."""
    taken, n_groups, named = set(names), np.bincount(owners), []
    for owner, ending in zip(owners, endings, strict=True):
        name = names[owner]
        while n_groups[owner] > 1 and name in taken:
            name += f" ({ending})"
        named.append(name)
    return named

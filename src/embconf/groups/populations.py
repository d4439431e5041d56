"""Which groups of cells the data sets apart from all others."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from embconf.groups.gaps import Borders, Gap
from embconf.groups.layout import Data

#: A group is tested against this many others, those that it has the most links with.
N_RIVALS = 3
#: A group with this share of its population is that population, and the rest are chips off it.
_MAIN_SHARE = 0.75


class Tested(NamedTuple):
    nearest: int
    gap: Gap


class Populations(NamedTuple):
    #: Each group's test. A group that is alone has none.
    tested: dict[int, Tested]
    #: For each group, the largest of those from which no gap parts it.
    main: np.ndarray


def find_populations(data: Data, groups: np.ndarray) -> Populations:
    """Test groups, numbered from the largest. One without a gap joins its nearest from then on.

    The smallest go first. So a chip neither casts doubt on the type that it came off, nor leaves
    a gap where it was.
    """
    search = _Rivals(Borders(data, groups))
    members, tested, mains = search.borders.members, {}, np.arange(groups.max() + 1)
    sizes = {group: len(cells) for group, cells in members.items()}
    waiting = sorted(members)
    #: For each group that others have joined, its test against the largest of them.
    chips: dict[int, Tested] = {}
    while waiting and len(members) > 1:
        group = waiting.pop()
        rival, gap = tested[group] = search.most_doubtful(group)
        if gap.verdict == "distinct":
            continue
        # A population is named after its largest group, which has the lowest number.
        main, chip = sorted((group, rival))
        tested[chip] = Tested(main, gap if chip == group else gap.reversed())
        if main not in chips or chip < chips[main].nearest:
            chips[main] = Tested(chip, tested[chip].gap.reversed())
        search.join(main, chip)
        mains[mains == chip] = main
        if main == group:
            waiting.append(group)
    for group, cells in members.items():
        if group in chips and (len(members) == 1 or sizes[group] < _MAIN_SHARE * len(cells)):
            tested[group] = chips[group]
    return Populations(tested, mains)


class _Rivals:
    """Finds the group that another is least apart from, and tests no pair twice."""

    def __init__(self, borders: Borders) -> None:
        self.borders = borders
        members = borders.members.values()
        self._centres = np.array([borders.values[cells].mean(axis=0) for cells in members])
        self._known: dict[tuple[tuple[int, int], ...], Gap] = {}

    def join(self, main: int, chip: int) -> None:
        self.borders.join(main, chip)
        self._centres[chip] = np.inf

    def most_doubtful(self, group: int) -> Tested:
        linked = self.borders.groups[self.borders.links(group)[1]]
        rivals, counts = np.unique(linked, return_counts=True)
        rivals = rivals[np.argsort(-counts, kind="stable")[:N_RIVALS]]
        if len(rivals) == 0:
            distances = np.square(self._centres - self._centres[group]).sum(axis=1)
            distances[group] = np.inf
            rivals = distances.argmin(keepdims=True)
        found = []
        for rival in rivals.tolist():
            found.append(Tested(rival, self._gap(group, rival)))
            if found[-1].gap.verdict == "unsupported":
                break
        return max(found, key=lambda each: each.gap.doubt)

    def _gap(self, *pair: int) -> Gap:
        key = tuple((group, len(self.borders.members[group])) for group in pair)
        if key not in self._known:
            self._known[key] = self.borders.between(*pair)
            self._known[key[::-1]] = self._known[key].reversed()
        return self._known[key]

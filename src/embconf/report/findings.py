"""All that the cheap tools find of a scored map. Nothing is stored; use it within `log.running`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from embconf.cells.reasons import DOUBTFUL
from embconf.groups.batches import commonest
from embconf.groups.islands import MIN_ISLAND
from embconf.groups.splits_and_contacts import Links
from embconf.io.results import Results
from embconf.io.shapes import Shapes, needed, stored
from embconf.report.shapes import distortion_record, earlier_column, island_record, read_groups


class Found(NamedTuple):
    """A tool's record, and its field for every cell."""

    record: Mapping[str, Any]
    field: Any

    @property
    def table(self) -> pd.DataFrame:
        return self.record["table"]


class Findings:
    """What cannot be found of these results, such as the islands of a query, is `None`."""

    def __init__(
        self,
        results: Results,
        groupby: str | None = None,
        batch_key: str | None = None,
        *,
        genes: bool = False,
    ) -> None:
        self.results, self.shapes, self._genes = results, Shapes(results), genes
        if not results.scored.any():
            raise ValueError("None of these cells has a score. Pass cells that were scored.")
        labels = self.shapes.labels(results.label_key_if_there)
        has_labels = labels is not None and len(labels.categories) > 0
        self.groupby = groupby or (results.label_key if has_labels else None)
        self.batch_key = batch_key or earlier_column(results, "batch_key")
        self.reasons = pd.Categorical(results.column("reason"))
        #: Whether the shapes can be measured now.
        self.has_shapes = (
            results.reference is None
            and results.scored.sum() >= MIN_ISLAND
            and (
                results.matrix is not None or f"{results.key}_data_neighbors" in results.adata.obsp
            )
        )

    @cached_property
    def islands(self) -> Found | None:
        if self.results.was_filtered:  # The filter makes gaps, so only an earlier test holds.
            return self._stored("islands")
        if not self.has_shapes:
            return None
        record = island_record(self.shapes, self.groupby, self.batch_key, genes=self._genes)
        return Found(record, self.shapes.of_all(self.shapes.named_islands()))

    @cached_property
    def distortion(self) -> Found | None:
        if not self.has_shapes or self.results.matrix is None:
            return None
        return Found(*distortion_record(self.shapes, self.groups[self.shapes.cells], self.groupby))

    @cached_property
    def links(self) -> Links | None:
        if not self.has_shapes or self.results.was_filtered:
            return None
        return self.shapes.links(self.groupby)

    @cached_property
    def stability(self) -> Found | None:
        found = self._stored("stability")
        holds = found is not None and (
            self.results.was_filtered or self.shapes.islands_are_as_stored()
        )
        return found if holds else None

    @cached_property
    def groups(self) -> pd.Categorical:
        """Each cell's group: by the column, else by its island or what it resembles."""
        results, shapes = self.results, self.shapes
        if self.groupby is not None:
            return shapes.of_all(read_groups(shapes, self.groupby))
        if self.islands is not None:
            return pd.Categorical(self.islands.field).remove_unused_categories()
        names = pd.Series("all cells", range(len(results.scored)), object).where(results.scored)
        if results.reference is not None:
            labelled = "label_key" in results.reference
            names = (
                results.column("resembles").astype(object)
                if labelled
                else names.replace("all cells", "known")
            )
            names = names.mask(np.asarray(self.reasons == "novel"), "novel")
        return pd.Categorical(names)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each group, the least trusted first."""
        cells = pd.DataFrame(
            {
                "confidence": self.results.values("confidence"),
                "doubtful": self.reasons.isin(DOUBTFUL),
            }
            | {name: self.reasons == name for name in ("misplaced", "mixed")}
        )
        if self.results.reference is not None:
            cells["novel"] = self.reasons == "novel"
        if self.stability is not None:
            cells["stability"] = np.asarray(self.stability.field)
        by_group = cells.groupby(self.groups, observed=False)
        table = by_group.mean().set_axis(self.groups.categories.rename(self.groupby))
        table.insert(0, "n_cells", by_group.size().to_numpy())
        if self.islands is not None:
            table = table.join(self._island_of_each(self.islands))
        if self.distortion is not None:
            table = table.join(self.distortion.table.drop(columns="n_cells"))
        return table.sort_values(["doubtful", "confidence"], ascending=[False, True])

    def _island_of_each(self, islands: Found) -> pd.DataFrame:
        """Name the island that holds most of each group, with what is known of that."""
        codes, grouped = self.groups.codes, self.groups.codes >= 0
        of_cells = pd.Categorical(islands.field).set_categories(islands.table.index).codes
        main = islands.table.iloc[commonest(codes[grouped], of_cells[grouped])[0]]
        main = main.reset_index().rename(columns={"verdict": "island_verdict"})
        return main.filter(["island", "island_verdict", "batch"]).set_axis(self.groups.categories)

    def _stored(self, tool: str) -> Found | None:
        return None if stored(self.results, tool) is None else Found(*needed(self.results, tool))

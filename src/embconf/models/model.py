"""A trained model, with its card."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from embconf.models import file
from embconf.models.forest.predictor import Forest
from embconf.models.general.features import FAULTS, N_IN_VERSION_1
from embconf.models.general.predictor import General
from embconf.models.kinds import KINDS

_MAX_FINGERPRINTS = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A model that scores cells. Get one from `models.load` or `tl.train`.

    Attributes
    ----------
    name
        What results call it.
    kind
        `"general"`, or `"forest"` for the features and regressor of Ozgode Yigin and Saygili.
    threshold
        The score under which a cell is doubtful.
    card
        What it trained on and how, and its measured accuracy.

    Examples
    --------
    >>> model = embconf.models.load("baron_human")
    >>> model.kind, len(model.feature_names)
    ('forest', 120)
    """

    name: str
    kind: str
    threshold: float
    card: dict[str, Any]
    predictor: Forest | General
    fingerprints: tuple[np.ndarray, ...]

    def __repr__(self) -> str:
        return f"Model({self.name!r}, kind={self.kind!r}, threshold={self.threshold:.2f})"

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The columns of the features that it reads."""
        return KINDS[self.kind].feature_names

    @property
    def accuracy(self) -> dict[str, Any]:
        """Its cross-validated accuracy, with the columns of `tl.evaluate`."""
        return self.card.get("accuracy", {})

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Score rows of features, such as those in `obsm["confidence_features"]`."""
        features = np.ascontiguousarray(features, dtype=np.float32)
        if self.kind == "general" and features.shape[1:] == (N_IN_VERSION_1,):
            features = np.pad(features, ((0, 0), (0, len(self.feature_names) - N_IN_VERSION_1)))
        if features.ndim != 2 or features.shape[1] != len(self.feature_names):
            raise ValueError(
                f"Model {self.name!r} reads {len(self.feature_names)} features a cell, "
                f"but got an array of shape {features.shape}."
            )
        scores = self.predictor.predict(features)
        scores[np.isnan(features).any(axis=1)] = np.nan
        return scores

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as plain data. A file at `path` is replaced only by a whole one."""
        header = {
            "name": self.name,
            "kind": self.kind,
            "threshold": self.threshold,
            "feature_names": self.feature_names,
            "card": self.card,
        }
        arrays = {
            name: getattr(self.predictor, name).astype(dtype)
            for name, dtype in self.predictor.DTYPES.items()
        }
        arrays["fingerprint_sizes"] = np.array([len(f) for f in self.fingerprints], "<u4")
        arrays["fingerprints"] = np.concatenate([np.empty(0, "<u8"), *self.fingerprints])
        file.write(path, header, arrays)


def read_model(path: Path) -> Model:
    with file.reading(path) as stored:
        kind = stored.field("kind", str)
        if kind not in KINDS:
            raise ValueError(f"its kind, {kind[:40]!r}, is unknown")
        names, _, layout = KINDS[kind]
        read = tuple(stored.field("feature_names", list))
        if (kind, stored.version) == ("general", 1):
            read, arrays = read + names[N_IN_VERSION_1:], _migrated(stored)
        else:
            arrays = {name: stored.array(name, dtype) for name, dtype in layout.DTYPES.items()}
        if read != names:
            raise ValueError("it reads other features than this embconf computes")
        predictor = layout(**arrays)
        predictor.check(len(names))
        threshold = stored.field("threshold", float)
        if not 0 <= threshold <= 1:
            raise ValueError("its threshold is out of range")
        name, card = stored.field("name", str), stored.field("card", dict)
        if not isinstance(card.get("accuracy", {}), dict):
            raise ValueError("its card's accuracy is not a table")
        if not name.isprintable():
            raise ValueError("its name is not printable text")
        return Model(name, kind, threshold, card, predictor, _read_fingerprints(stored))


def _migrated(stored: file.Reader) -> dict[str, np.ndarray]:
    """Give no weight to what a version-1 model never saw. Only a false speck changes its order."""
    doubt, displacement, level, bounds = (
        stored.array(name, "<f8") for name in ("doubt", "displacement", "level", "level_range")
    )
    return {
        "doubt": np.append(doubt, 0),
        "displacement": np.concatenate([displacement[:-1], [0], displacement[-1:]]),
        "faults": np.equal(FAULTS, "speck").astype(float),
        "level": level,
        "level_range": np.append(bounds, bounds[-1:]),
    }


def _read_fingerprints(stored: file.Reader) -> tuple[np.ndarray, ...]:
    sizes, hashes = stored.array("fingerprint_sizes", "<u4"), stored.array("fingerprints", "<u8")
    if len(sizes) > _MAX_FINGERPRINTS or sizes.sum(dtype=np.uint64) != len(hashes):
        raise ValueError("its fingerprints are inconsistent")
    return tuple(part for part in np.split(hashes, sizes.cumsum(dtype=np.int64)) if len(part))

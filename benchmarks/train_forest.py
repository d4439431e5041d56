"""Rebuild a shipped forest: `python -m benchmarks.train_forest NAME [--original FILE.h5ad]`."""

from __future__ import annotations

import argparse
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import anndata as ad
import numpy as np

import embconf
from benchmarks import datasets, paper_sets
from embconf.models.accuracy import best_threshold, detection
from embconf.models.catalogue import SHIPPED, SUFFIX
from embconf.models.forest.fit import DEFAULT

TRAINED_ON = {
    "amb18": "Mouse cortex (Tasic et al. 2018, GSE115746): 80% of the cells, in one t-SNE.",
    "baron_human": "Human pancreas (Baron et al. 2016, GSE84133): 80% of the cells, by name.",
    "mnist": "MNIST's 60,000 training digits (LeCun et al. 1998), as 120 t-SNEs of 500, "
    "made with scikit-learn's defaults of 2022.",
}
DIFFERENCES = {
    "amb18": (
        "A substitute: 11,759 cells of two cortical areas as 50 principal components, in 23 "
        "subclasses. The paper used 12,771 cells of one area, with 2,000 genes and 15 classes."
    ),
    "baron_human": (
        "A substitute: three overlapping subsets of donors 1, 2 and 4, with 1,200 to 2,002 "
        "log-normalised genes, each mapped on its own. The paper used 8,569 cells by 17,499 genes."
    ),
    "mnist": "The data is the paper's.",
}


def pooled_scores(
    adatas: list[ad.AnnData], model: object, use_rep: str | None = "X"
) -> dict[str, np.ndarray]:
    """Score maps that the forest has not seen, and join their columns.

    The scores are the forest's own: the placement that caps them has learnt from these sets.
    """
    for adata in adatas:
        embconf.tl.confidence(adata, datasets.LABEL, model=model, use_rep=use_rep)
        if adata.uns["confidence"]["in_sample"]:
            raise ValueError("The model was trained on these cells.")
        adata.obs["forest"] = embconf.models.load(model).predict(adata.obsm["confidence_features"])
    columns = {"model": "forest", "npr": "confidence_npr", "observed": "confidence_observed"}
    return {name: np.concatenate([a.obs[key] for a in adatas]) for name, key in columns.items()}


def papers_setting() -> AbstractContextManager[object]:
    """Its usual `max_features="auto"` meant all features."""
    return patch.dict(DEFAULT, max_features=1.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=TRAINED_ON)
    parser.add_argument(
        "--original", type=Path, help="the paper's full data, with obs['cell_type']"
    )
    parser.add_argument("--test", type=Path, help="with the original MNIST: its test digits")
    parser.add_argument("--output", type=Path, help="default: replace the shipped model")
    args = parser.parse_args()

    data = paper_sets.files(args.name, args.original)
    if args.name == "mnist":
        test = [ad.read_h5ad(args.test or datasets.data_folder() / "mnist_test.h5ad")]
        test = [a if "X_tsne" in a.obsm else paper_sets.with_tsne(a) for a in test]
        train = paper_sets.digit_maps(data[0])
    else:
        train, test = (paper_sets.split(data, test=side) for side in (False, True))
    with papers_setting():
        model = embconf.tl.train(train, datasets.LABEL, kind="forest", name=args.name, use_rep="X")
    held_out = pooled_scores(test, model)
    data_note = "The data is the paper's." if args.original else DIFFERENCES[args.name]
    card = {
        "trained_on": TRAINED_ON[args.name],
        "differs_from_paper": f"{data_note} The paper's usual setting, with no grid search.",
        **model.card,
        "validation": "on the held-out test split, mapped on its own; every cell is judged",
        "accuracy": detection(held_out["model"], held_out["observed"]),
        "npr_accuracy": detection(held_out["npr"], held_out["observed"]),
        "threshold_from": "Youden's J on the test split",
    }
    threshold = best_threshold(held_out["model"], held_out["observed"])
    model = replace(model, card=card, threshold=threshold)
    model.save(args.output or SHIPPED / f"{args.name}{SUFFIX}")
    print(model, card, sep="\n")


if __name__ == "__main__":
    main()

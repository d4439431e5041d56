from functools import cache

import pytest

import embconf
from benchmarks import datasets
from benchmarks.links import Trial, planted
from benchmarks.maps import draw_map

pytestmark = pytest.mark.usefixtures("data_folder")


@cache
def mapped(name):
    adata = datasets.normalise(datasets.read(name))
    source = datasets.reduce(adata)
    adata.obsm = {"source": source, "X_tsne": draw_map(source, "tsne", max_iter=400, angle=0.8)}
    return adata


def test_platelets_are_distinct_and_known_by_their_genes():
    adata = embconf.tl.confidence(mapped("pbmc3k"), "cell_type", copy=True)
    table = embconf.tl.islands(adata).set_index("label")
    assert table.at["Platelet", "verdict"] == "distinct"
    assert {"PPBP", "PF4", "GNG11", "SDPR"} & set(table.at["Platelet", "genes"].split(", "))


def test_planted_faults_are_found_and_little_else():
    wrong = []
    for name in ("baron_mouse", "muraro_pca100", "pbmc3k"):
        trial = Trial(mapped(name), "X_tsne")
        wrong += [(name, case) for case, right in planted(trial).items() if not right]
        assert len(trial.links(trial.map, trial.labels).suspect) <= 5
    # Of 21. The maps differ from one processor to the next, and a slight contact may be missed.
    assert len(wrong) <= 2

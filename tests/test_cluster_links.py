import anndata as ad
import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import kneighbors_graph

import embconf
from benchmarks.islands import layout_of
from embconf.groups.layout import Data
from embconf.groups.splits_and_contacts import find_links
from embconf.neighbors import search

TYPES = np.repeat(np.arange(4), [300, 200, 150, 100])
NAMES = ["a", "b", "c", "d"]


def blobs(seed=0):
    """Return four distinct types, and a faithful map of them."""
    noise = np.random.default_rng(seed).normal(size=(len(TYPES), 8))
    return noise + 15 * np.eye(8)[TYPES + 2], noise[:, :2] + np.outer(TYPES, [15, 0])


def links(data, points, labels=TYPES):
    layout = layout_of(Data(data, search(data, 20).indices), points)
    names = NAMES if labels is None or labels.max() < 4 else np.unique(labels).astype(str)
    return find_links(layout, None if labels is None else pd.Categorical.from_codes(labels, names))


def tear(points):
    moved = (TYPES == 0) & (points[:, 0] > 0)
    return points + np.outer(moved, [0, 30]), moved


def overlap(cells, others):
    return (cells & others).sum() / (cells | others).sum()


@pytest.fixture(scope="module")
def _torn():
    data, points = blobs()
    adata = ad.AnnData(data.astype(np.float32), obsm={"X_tsne": tear(points)[0]})
    adata.obs["type"] = pd.Categorical.from_codes(TYPES, NAMES)
    embconf.tl.confidence(adata)
    return adata


@pytest.fixture
def torn(_torn):
    return _torn.copy()


@pytest.mark.parametrize("labels", [TYPES, None])
@pytest.mark.parametrize("seed", range(3))
class TestPlanted:
    def test_a_faithful_map(self, seed, labels):
        assert links(*blobs(seed), labels).table["verdict"].tolist() == ["faithful"] * 6

    def test_a_tear(self, seed, labels):
        data, points = blobs(seed)
        points, moved = tear(points)
        found = links(data, points, labels)
        (link,) = found.suspect.itertuples()
        assert (link.verdict, link.same_label) == ("false_split", labels is not None)
        halves = found.cells(link.group_a), found.cells(link.group_b)
        assert max(overlap(half, moved) for half in halves) > 0.95
        assert overlap(halves[0] | halves[1], TYPES == 0) > 0.95

    def test_a_contact(self, seed, labels):
        data, points = blobs(seed)
        points[TYPES == 3, 0] -= 12
        found = links(data, points, labels)
        (link,) = found.suspect.itertuples()
        assert link.verdict == "false_contact"
        assert overlap(found.cells(link.group_a), TYPES == 2) > 0.95
        assert overlap(found.cells(link.group_b), TYPES == 3) > 0.95


def test_the_data_supports_splitting_two_types_under_one_label():
    table = links(*blobs(), np.where(TYPES == 1, 0, TYPES)).table
    (link,) = table[table["same_label"]].itertuples()
    assert (link.group_a, link.group_b) == ("a (island 1)", "a (island 2)")
    assert link.verdict == "faithful"


THIN_BY_CHANCE = pytest.mark.xfail(reason="A chance dip along the border leaves this tear unclear")


@pytest.mark.parametrize(
    ("n_cells", "seed"),
    [pytest.param(1000, 0, marks=THIN_BY_CHANCE), *((1000, n) for n in range(1, 10)), (16_000, 0)],
)
def test_a_torn_trajectory_at_any_size(n_cells, seed):
    data = np.random.default_rng(seed).uniform(0, [10, 1, 1], (n_cells, 3))
    points = data[:, :2] + np.outer(data[:, 0] > 5, [3, 0])
    found = links(data, points, None)
    # One seed also cuts a half into two parts, which adds faithful rows.
    (link,) = (found.suspect if seed == 1 else found.table).itertuples()
    assert link.verdict == "false_split"
    assert link.data_strength == pytest.approx(1, abs=0.4)


@pytest.mark.parametrize(("n_cells", "seed"), [(1000, 0), (1000, 9), (16_000, 0)])
def test_a_whole_trajectory_has_no_row(n_cells, seed):
    data = np.random.default_rng(seed).uniform(0, [10, 1, 1], (n_cells, 3))
    assert links(data, data[:, :2], None).table.empty


def test_strength_is_links_between_over_links_across():
    data, points = blobs()
    points = tear(points)[0]
    found, graph = links(data, points), kneighbors_graph(data, 20).toarray()

    def joined(a, b):
        return np.sqrt(graph[np.ix_(a, b)].sum() * graph[np.ix_(b, a)].sum())

    large, small = (found.cells(name) for name in found.groups.categories[:2])
    centred = points - points[small].mean(axis=0)
    along = centred @ np.linalg.svd(centred[small])[2].T
    sides = (along > np.median(along[small], axis=0)).T
    across = min(joined(small & side, small & ~side) for side in sides)
    assert found.table["data_strength"][0] == pytest.approx(joined(large, small) / across, rel=0.05)


def test_moving_the_map_and_reordering_cells_change_nothing():
    data, points = blobs()
    points, order = tear(points)[0], np.random.default_rng(0).permutation(len(data))
    turned = 1e3 * points @ np.array([[0.6, 0.8], [0.8, -0.6]]) + 7
    expected, found = (
        links(data, points).table,
        links(data[order], turned[order], TYPES[order]).table,
    )
    pd.testing.assert_frame_equal(found, expected, rtol=0.05)


def test_table_and_members_from_an_anndata(torn):
    table = embconf.tl.cluster_links(torn, "type")
    assert table["verdict"].tolist() == ["false_split"] + ["faithful"] * 9
    pd.testing.assert_frame_equal(torn.uns["confidence"]["cluster_links"]["table"], table)
    members = torn.obs["confidence_link_group"] == table["group_a"][0]
    (island,) = set(torn.obs["confidence_island"][members])
    assert table["group_a"][0] == f"a ({island})"
    assert members.sum() == table["n_cells_a"][0]
    assert set(torn.obs["type"][members]) == {"a"}


def test_a_label_named_like_an_island_stays_its_own_group(torn):
    torn.obs["type"] = torn.obs["type"].cat.rename_categories({"b": "a (island 2)"})
    embconf.tl.cluster_links(torn, "type")
    assert torn.obs["confidence_link_group"].nunique() == 5


@pytest.mark.parametrize("label_key", ["type", None])
def test_subsets(torn, label_key):
    for cells in (TYPES < 2, np.arange(len(TYPES)) % 3 > 0):
        verdicts = embconf.tl.cluster_links(torn[cells].copy(), label_key)["verdict"]
        assert verdicts[verdicts != "faithful"].tolist() == ["false_split"]
    for n_cells in (0, 1, 5):
        assert embconf.tl.cluster_links(torn[:n_cells].copy(), None).empty


def test_unplaced_and_unlabelled_cells_are_in_no_group(torn):
    torn.obsm["X_tsne"] = np.c_[torn.obsm["X_tsne"], torn.X[:, 7]]
    torn.obsm["X_tsne"][-10:] = np.nan
    torn.obs.loc[TYPES == 1, "type"] = np.nan
    embconf.tl.confidence(torn)
    verdicts = embconf.tl.cluster_links(torn, "type")["verdict"]
    groups = torn.obs["confidence_link_group"]
    assert groups[-10:].isna().all()
    assert groups[TYPES == 1].isna().all()
    assert verdicts[verdicts != "faithful"].tolist() == ["false_split"]


def test_many_groups_get_rows_only_where_linked():
    labels = np.repeat(np.arange(310), 22)
    points = np.random.default_rng(0).normal(size=(len(labels), 2)) + np.outer(labels, [50, 0])
    drawn = points - np.outer(labels == 1, [50, 0])
    table = links(points, drawn, labels).table
    assert table[["group_a", "group_b", "verdict"]].values.tolist() == [["0", "1", "false_contact"]]


def branches(seed):
    """Return a trajectory that forks, the branch of each cell and how far along it lies."""
    rng = np.random.default_rng(seed)
    branch, along = rng.integers(3, size=1500), rng.uniform(0, 10, 1500)
    return along[:, None] * np.eye(8)[branch] + rng.normal(0, 0.2, (1500, 8)), branch, along


@pytest.mark.parametrize("seed", range(3))
def test_branches_whose_tips_are_drawn_joined_are_found_without_labels(seed):
    data, branch, along = branches(seed)
    side, width = np.array([0, 1, -1])[branch], data[:, 6:]
    forked = np.c_[np.where(branch == 0, -along, along), side * along] + width
    assert links(data, forked, None).suspect.empty
    angle = along * np.pi / 10
    ring = np.c_[4 - 4 * np.cos(angle), side * 4 * np.sin(angle)] + width
    found = links(data, np.where(branch[:, None] == 0, forked, ring), None)
    (link,) = found.suspect.itertuples()
    assert (link.verdict, link.bridge) == ("false_contact", "unsupported")
    ends = [found.cells(name) for name in (link.group_a, link.group_b)]
    assert sorted(np.median(branch[cells]) for cells in ends) == [1, 2]
    assert all(along[cells].min() > 4 for cells in ends)


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("real", [True, False])
@pytest.mark.parametrize("seed", range(10))
def test_a_bridge_is_supported_only_by_cells_between_its_ends(request, seed, real, labelled):
    if (seed, real, labelled) == (0, True, False):
        request.applymarker(pytest.mark.xfail(reason="The two ends are left as one part"))
    along = np.r_[[0] * 1000, [1] * 1000, np.linspace(0.1, 0.9, 60)]
    noise, types = (
        np.random.default_rng(seed).normal(size=(len(along), 8)),
        (along > 0.5).astype(int),
    )
    points = noise[:, :2] * np.where(along % 1, 0.2, 1)[:, None] + np.outer(along, [12, 0])
    data = noise + np.outer(along if real else types, 14 * np.eye(8)[2])
    table = links(data, points, types if labelled else None).table
    if seed == 2:  # Five outliers make an island of their own.
        table = table.query("n_cells_a > 5 and n_cells_b > 5")
    assert set(table["bridge"].dropna()) == {"supported" if real else "unsupported"}
    assert set(table["verdict"]) == {"faithful" if real else "false_contact"}


@pytest.mark.parametrize("loss", ["gone", "changed"])
def test_without_the_data_its_stored_links_serve(torn, loss):
    torn.X = None if loss == "gone" else torn.X[::-1].copy()
    table = embconf.tl.cluster_links(torn, "type")
    assert table["verdict"].tolist() == ["false_split"] + ["faithful"] * 9
    assert table["p_value"].isna().all()


def test_errors(adata, torn):
    with pytest.raises(ValueError, match="no scores"):
        embconf.tl.cluster_links(adata)
    with pytest.raises(KeyError, match="'type'"):
        embconf.tl.cluster_links(torn, "typ")


@pytest.mark.usefixtures("data_folder")
@pytest.mark.parametrize(
    "name", ["baron_mouse", "marrow_paul", "muraro_pca100", "pbmc3k", "baron_human1_hvg"]
)
def test_planted_faults_in_real_data(name):
    from benchmarks import datasets
    from benchmarks.links import Trial, planted

    trial = Trial(datasets.prepared(name), "X_tsne")
    right = planted(trial)
    for case in ("tear", "tear_unlabelled", "one_label", "overlay", "abut"):
        assert right[case], case
    assert len(trial.links(trial.map, trial.labels).suspect) <= 3

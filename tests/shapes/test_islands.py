import anndata as ad
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy import sparse, stats
from sklearn.manifold import TSNE

import embconf
from benchmarks.gapless import simulate
from embconf.groups.gaps import Borders
from embconf.groups.layout import Data
from embconf.groups.valley import along_axis, find_valley
from embconf.neighbors import search


def islands_of(adata, **options):
    embconf.tl.confidence(adata)
    return embconf.tl.islands(adata, **options)


def test_each_type_is_a_distinct_island_beside_its_nearest(types):
    adata = types()
    table = islands_of(adata, label_key="type")
    assert table["verdict"].tolist() == ["distinct"] * 4
    assert table["n_cells"].tolist() == [400, 300, 200, 100]
    assert table["label"].tolist() == list("abcd")
    assert table["nearest"].tolist() == [f"island {n}" for n in (2, 1, 2, 3)]
    assert (table["gap"] > 0.95).all() and (table["p_value"] < 1e-6).all()
    assert (adata.obs["confidence_island"].cat.codes == adata.obs["type"].cat.codes).all()


@pytest.mark.parametrize("n_cells", [5, 10, 20, 21, 60])
@pytest.mark.parametrize("clump", [False, True])
def test_a_speck_is_not_distinct_and_casts_no_doubt_on_its_type(types, move, n_cells, clump):
    adata = types()
    cells = np.argsort(adata.X[:400, 3])[:n_cells] if clump else np.arange(n_cells)
    table, speck = move(adata, cells)
    assert (table.at[speck, "n_cells"], table.at[speck, "nearest"]) == (n_cells, "island 1")
    assert table.at[speck, "verdict"] in ["unsupported", *["unclear"] * (n_cells < 10)]
    assert (table.drop(speck)["verdict"] == "distinct").all()


def test_four_cells_are_no_island(types, move):
    table, name = move(types(), np.arange(4))
    assert (len(table), name, table["n_cells"].sum()) == (4, "island 1", 1000)


def test_both_halves_of_a_tear_are_unsupported(types, move):
    adata = types()
    table, half = move(adata, np.flatnonzero(adata.X[:400, 1] > 0))
    other = table.at[half, "nearest"]
    assert table.index[table["verdict"] == "unsupported"].sort_values().tolist() == sorted(
        [half, other]
    )
    assert table.at[other, "nearest"] == half


def test_only_the_smaller_side_of_each_tear_counts_against_the_map(types):
    adata = types({"a": 200, "b": 200, "c": 2000})
    points = adata.obsm["X_tsne"]
    points[:400][points[:400, 1] > 0.4] += [0, 40]
    assert embconf.tl.summary(adata).attrs["verdict"].startswith("The t-SNE is sound")
    assert (adata.uns["confidence"]["islands"]["table"]["verdict"] == "unsupported").sum() == 4


@pytest.mark.parametrize(
    ("n_cells", "distance", "verdict"),
    [(12, 20, "distinct"), (5, 5, "unclear"), (60, 9, "distinct")],
)
def test_a_rare_type_is_distinct_if_it_has_the_cells_to_show_it(
    types, move, n_cells, distance, verdict
):
    adata = types()
    adata.X[:n_cells, 5] += distance
    table, rare = move(adata, np.arange(n_cells))
    assert table.at[rare, "verdict"] == verdict
    assert table.at[rare, "genes"].split(", ")[0] == "5"
    assert table.at["island 1", "verdict"] == "distinct"


def gap_between(data, groups):
    return Borders(Data(data, search(data, 20).indices), groups.astype(int)).between(0, 1)


@pytest.mark.parametrize(
    ("depth", "verdict"), [(0.2, "unsupported"), (0.45, "unclear"), (0.7, "distinct")]
)
def test_a_sure_dip_is_judged_by_its_depth(depth, verdict):
    rng = np.random.default_rng(0)
    line = rng.uniform(-3, 3, 30_000)
    line = line[(np.abs(line) > 0.4) | (rng.random(len(line)) > depth)]
    # The noise widens each neighbourhood, so that the border reaches far into both halves.
    data = np.column_stack([line, rng.normal(0, 1, (len(line), 12))]).astype(np.float32)
    assert gap_between(data, line > 0).verdict == verdict


@pytest.mark.parametrize(("moat", "verdict"), [(0, "unsupported"), (0.4, "unclear")])
def test_a_gap_that_runs_around_a_group_is_not_denied(moat, verdict):
    data = np.random.default_rng(0).uniform(-2, 2, (4000, 3))
    radius = np.linalg.norm(data, axis=1)
    kept = (radius < 1.1) | (radius > 1.1 + moat)
    assert gap_between(data[kept], radius[kept] < 1.1).verdict == verdict


@pytest.mark.parametrize(("n_beyond", "gap"), [(90, 1), (110, 0)])
def test_a_valley_that_runs_through_the_other_group_parts_nothing(n_beyond, gap):
    own = np.linspace(10, 11, 200)
    other = np.append(np.linspace(0, 1, 800), np.linspace(10.4, 10.6, n_beyond))
    assert find_valley(own, other, own[:0]).gap == pytest.approx(gap, abs=0.01)


@pytest.mark.parametrize(("void", "verdict"), [(0, "unsupported"), (0.5, "distinct")])
def test_large_groups_are_sampled_whatever_their_order(monkeypatch, void, verdict):
    rng = np.random.default_rng(0)
    data = np.column_stack([rng.uniform(-2, 2, 4000), rng.normal(size=(4000, 12))])
    data = np.float32(data[np.abs(data[:, 0]) > void])
    whole = gap_between(data, data[:, 0] > 0)
    monkeypatch.setattr("embconf.groups.gaps._N_TESTED", 500)
    sampled, shuffled = (gap_between(d, d[:, 0] > 0) for d in (data, rng.permutation(data)))
    assert whole.verdict == sampled.verdict == verdict
    assert 300 < min(map(len, sampled.places[:2])) < 600 < min(map(len, whole.places[:2]))
    assert sampled.gap == pytest.approx(shuffled.gap)


def test_copies_of_one_cell_prove_nothing(types, move):
    adata = types()
    adata.X[:30] = adata.X[0] + np.eye(10)[5] * 6
    table, copies = move(adata, np.arange(30))
    assert table.at[copies, "verdict"] == "unclear"


def test_misplaced_cells_do_not_speak_for_an_island(types):
    adata = types()
    cells = np.random.default_rng(0).permutation(1000)[:100]
    adata.obsm["X_tsne"][cells] = adata.obsm["X_tsne"][np.roll(cells, 1)]
    assert islands_of(adata)["verdict"].tolist() == ["distinct"] * 4


@pytest.mark.parametrize("shape", ["gaussian", "curve", "tree"])
def test_a_shattered_map_of_data_without_gaps(shape):
    data = simulate(shape, 3)
    points = TSNE(perplexity=2, random_state=0).fit_transform(data)
    adata = ad.AnnData(data, obsm={"X_tsne": points})
    verdicts = islands_of(adata)["verdict"]
    assert len(verdicts) >= 3
    # On some maps the curve is torn at a stretch that is empty by chance, which passes both sides.
    assert (verdicts == "distinct").sum() <= 2 * (shape == "curve")
    assert (verdicts == "unsupported").mean() > 0.5
    assert (embconf.tl.cluster_links(adata)["verdict"] == "false_split").sum() >= 2


def test_groups_chosen_from_the_data_fool_a_t_test_but_not_this_one():
    found, usual = [], []
    for seed in range(60):
        data = np.random.default_rng(seed).uniform(size=(300, 3))
        groups = (data[:, 0] > 0.5).astype(int)
        found.append(gap_between(data, groups).p_value)
        usual.append(stats.ttest_ind(data[groups == 0, 0], data[groups == 1, 0]).pvalue)
    assert max(usual) < 1e-10
    assert np.mean(np.array(found) <= 0.05) <= 0.05


def test_places_on_the_axis_are_those_of_fits_without_the_cell():
    own, other = np.random.default_rng(0).normal([[[1]], [[0]]], size=(2, 15, 6))
    scatter = sum(np.cov(group.T) * 14 for group in (own, other))
    ridge = (0.1 + 6 / 30) * np.trace(scatter) / 6 * np.eye(6)
    for cell, place in enumerate(along_axis(own, other, other[:0])[0]):
        rest = np.delete(own, cell, axis=0)
        within = np.cov(rest.T) * 13 + np.cov(other.T) * 14 + ridge
        axis = np.linalg.solve(within, rest.mean(axis=0) - other.mean(axis=0))
        assert place == pytest.approx((own[cell] - (rest.mean(0) + other.mean(0)) / 2) @ axis)


@pytest.mark.parametrize("depth", [0, 0.5, 0.9])
def test_the_gap_is_the_share_of_the_density_that_is_missing(depth):
    left, right = np.linspace(0, 1, 2000), np.linspace(2, 3, 2000)
    between = np.linspace(1, 2, int(2000 * (1 - depth)))
    assert find_valley(right, left, between).gap == pytest.approx(depth, abs=0.02)


@pytest.mark.parametrize("label_key", ["type", "leiden", None])
def test_a_batch_is_named_only_where_its_type_lies_elsewhere_too(types, label_key):
    first, second = types({"a": 300, "b": 200, "own": 60}), types({"a": 250, "b": 150}, seed=1)
    first.X[-60:, 4] += 40
    second.X[:, 1] += 12
    adata = ad.concat({"one": first, "two": second}, label="run", index_unique="-")
    adata.obsm["X_tsne"] = adata.X[:, :2] + 0.05 * adata.X[:, 2:4]
    adata.obs["leiden"] = adata.obs.groupby(["type", "run"], observed=True).ngroup().astype(str)
    table = islands_of(adata, label_key=label_key, batch_key="run")
    assert table["batch"].tolist()[:4] == ["one", "two", "one", "two"]
    assert pd.isna(table.at["island 5", "batch"])
    adata.obs["run"] = np.arange(adata.n_obs) % 2
    assert embconf.tl.islands(adata, batch_key="run")["batch"].isna().all()


def test_the_order_of_cells_the_maps_turn_and_sparse_data_change_nothing(types, move):
    adata = types()
    expected, _ = move(adata, np.arange(30))
    other = adata[np.random.default_rng(0).permutation(1000)].copy()
    other.obsm["X_tsne"] = 1e4 * other.obsm["X_tsne"] * [1, -1] + 5
    other.X = sparse.csr_matrix(other.X)
    pd.testing.assert_frame_equal(islands_of(other), expected, rtol=1e-3)


def test_against_a_graph_there_is_a_verdict_but_no_p_value(types):
    adata = types()
    adata.obsm["X_tsne"][:40] += [0, 40]
    sc.pp.neighbors(adata)
    embconf.tl.confidence(adata, neighbors_key="neighbors")
    table = embconf.tl.islands(adata)
    assert table["verdict"].tolist() == ["distinct"] * 4 + ["unsupported"]
    assert table["p_value"].isna().all()


def test_one_island_has_nothing_to_be_apart_from(types, tmp_path):
    adata = types({"a": 200})
    assert islands_of(adata)["verdict"].tolist() == ["unclear"]
    embconf.tl.cluster_links(adata)
    embconf.tl.distortion(adata)
    adata.write_h5ad(tmp_path / "one.h5ad")
    with pytest.raises(ValueError, match="one island"):
        embconf.pl.islands(ad.read_h5ad(tmp_path / "one.h5ad"), 1)


def test_masked_cells_have_no_island_and_a_subset_is_tested_anew(types):
    adata = types()
    embconf.tl.confidence(adata, mask_obs=(adata.obs["type"] != "b").to_numpy())
    assert embconf.tl.islands(adata)["n_cells"].tolist() == [400, 200, 100]
    assert (adata.obs["confidence_island"].isna() == (adata.obs["type"] == "b")).all()
    embconf.tl.distortion(adata)
    subset = adata[400::2].copy()
    assert embconf.tl.islands(subset)["verdict"].tolist() == ["distinct"] * 2
    assert "distortion" not in subset.uns["confidence"]
    assert "distortion" in adata.uns["confidence"]


def test_scoring_again_removes_what_was_said_of_the_old_map(types):
    adata = types()
    islands_of(adata)
    n_stamps = adata.obsm["confidence_stamps"].shape[1]
    embconf.tl.islands(adata)
    assert adata.obsm["confidence_stamps"].shape[1] == n_stamps
    embconf.tl.confidence(adata)
    assert "confidence_island" not in adata.obs
    with pytest.raises(ValueError, match=r"tl\.islands"):
        embconf.pl.islands(adata)


def test_errors_leave_the_object_as_it_was(types):
    adata = types()
    adata.obs["confidence_island"] = "mine"
    embconf.tl.confidence(adata)
    with pytest.raises(ValueError, match="not embconf's"):
        embconf.tl.islands(adata)
    assert (adata.obs.pop("confidence_island") == "mine").all()
    with pytest.raises(KeyError, match="'donor'"):
        embconf.tl.islands(adata, batch_key="donor")
    with pytest.raises(ValueError, match="Only 4"):
        embconf.tl.islands(adata[:4])
    embconf.pp.filter_cells(adata, drop_fraction=0.1)
    with pytest.raises(ValueError, match="makes gaps"):
        embconf.tl.islands(adata)
    assert "islands" not in adata.uns["confidence"]


def test_the_figures_show_the_verdicts_and_the_counts(types, move):
    adata = types()
    _, speck = move(adata, np.arange(30))
    ax = embconf.pl.islands(adata, show=False)
    assert [text.get_text()[:2] for text in ax.get_legend().get_texts()] == ["4 ", "0 ", "1 "]
    assert "5\N{MULTIPLICATION SIGN}" in [text.get_text() for text in ax.texts]
    own, other, _ = (p.get_data() for p in embconf.pl.islands(adata, 4, show=False).patches)
    own, other = (np.flatnonzero(side.values - side.baseline) for side in (own, other))
    assert own.min() > other.max() + 10
    assert embconf.pl.islands(adata, speck, show=False).get_title() == "island 5: unsupported"
    with pytest.raises(KeyError, match="island"):
        embconf.pl.islands(adata, 9)


@pytest.mark.usefixtures("data_folder")
def test_platelets_are_distinct_and_known_by_their_genes():
    from benchmarks import datasets

    adata = datasets.prepared("pbmc3k")
    table = islands_of(adata, label_key="cell_type").set_index("label")
    assert table.at["Platelet", "verdict"] == "distinct"
    assert {"PPBP", "PF4", "GNG11", "SDPR"} & set(table.at["Platelet", "genes"].split(", "))

import numpy as np
import pytest
import scanpy as sc

import embconf


def distortion_of(adata, groupby="type"):
    embconf.tl.confidence(adata)
    return embconf.tl.distortion(adata, groupby)


def test_a_faithful_map_may_be_read(types):
    adata = types(spreads=[1, 0.3, 2, 1])
    table = distortion_of(adata)
    np.testing.assert_allclose(table["size_ratio"], 1, atol=0.15)
    assert table["concern"].isna().all()
    assert table["nearest_in_data"].sort_index().tolist() == list("babc")
    assert (table["nearest_on_map"] == table["nearest_in_data"]).all()
    assert table.attrs["sizes"].startswith("Sizes may be read")
    assert table.attrs["distances"].startswith("Distances may be read")


@pytest.mark.parametrize("name", "abcd")
@pytest.mark.parametrize(("factor", "concern"), [(3, "too_large"), (0.2, "too_small")])
def test_a_resized_type_is_named_first(types, name, factor, concern):
    adata = types()
    points, cells = adata.obsm["X_tsne"], (adata.obs["type"] == name).to_numpy()
    points[cells] += (factor - 1) * (points[cells] - points[cells].mean(axis=0))
    table = distortion_of(adata)
    assert (table.index[0], table.at[name, "concern"]) == (name, concern)
    assert table.at[name, "size_ratio"] == pytest.approx(factor, rel=0.2)
    assert adata.obs["confidence_stretch"].groupby(cells).median().pct_change().iloc[1] + 1 == (
        pytest.approx(factor, rel=0.5)
    )
    assert table.attrs["sizes"].startswith("Sizes may not")
    assert name in table.attrs["sizes"].rstrip(".").split()


def test_a_type_beside_an_unrelated_one_is_named_first(types):
    adata = types()
    adata.obsm["X_tsne"][-100:, 0] -= 88
    table = distortion_of(adata)
    assert table.iloc[0][["nearest_in_data", "nearest_on_map"]].tolist() == ["c", "a"]
    assert (table.index[0], table.iloc[0]["concern"]) == ("d", "false_neighbor")
    assert table.attrs["distances"].startswith("Distances may not")
    on_map, by_group = embconf.pl.distortion(adata, show=False)
    assert by_group.get_yticklabels()[0].get_text() == "d"
    assert "beside a,\nnot c" in [text.get_text() for text in by_group.texts]
    assert len(on_map.collections[0].get_array()) == 1000


def test_a_type_on_two_islands_is_not_large_for_that(types):
    adata = types()
    adata.obsm["X_tsne"][:150] += [0, 50]
    assert distortion_of(adata).at["a", "size_ratio"] == pytest.approx(1, abs=0.15)


def test_by_default_the_groups_are_the_islands(types):
    adata = types()
    table = distortion_of(adata, None)
    assert table["n_cells"].to_dict() == adata.obs["confidence_island"].value_counts().to_dict()


@pytest.mark.parametrize("n_cells", [4, 5])
def test_a_size_needs_five_cells(types, n_cells):
    table = distortion_of(types({"a": 100, "b": 100, "few": n_cells}))
    assert np.isnan(table.at["few", "size_ratio"]) == (n_cells < 5)


def test_a_graph_has_no_sizes(types):
    adata = types()
    sc.pp.neighbors(adata)
    embconf.tl.confidence(adata, neighbors_key="neighbors")
    with pytest.raises(ValueError, match="need a matrix"):
        embconf.tl.distortion(adata)


def test_a_few_large_groups_do_not_vouch_for_the_sizes_of_all_others(types):
    adata = types()
    adata.obsm["X_tsne"][700:] *= [1, 8]
    adata.obs["fine"] = np.r_[[0] * 100, [1] * 100, 2 + np.arange(800) // 10].astype(str)
    assert distortion_of(adata, "fine").attrs["sizes"].startswith("Sizes may not")

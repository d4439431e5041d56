"""A methods paragraph, of what was really done."""

from __future__ import annotations

from importlib.metadata import version

from embconf.groups.gaps import ALPHA, MIN_GAP
from embconf.io.recipes import recorded_recipe
from embconf.report.findings import Findings
from embconf.report.words.phrases import data_name, describe_settings, map_name

_CITATIONS = {
    "tsne": "van der Maaten and Hinton, J Mach Learn Res 9:2579, 2008",
    "umap": "McInnes, Healy and Melville, arXiv:1802.03426, 2018",
}
_METHOD = "Ozgode Yigin and Saygili, Int J Mach Learn Cybern, 2022, doi:10.1007/s13042-022-01635-2"


def methods(findings: Findings) -> str:
    results, params = findings.results, findings.results.params
    among = (
        ""
        if results.reference is None
        else f" among {len(results.reference['points']):,} reference cells"
    )
    sentences = [
        *_drawn(findings),
        f"The places of {results.scored.sum():,} cells on the {map_name(results)} were assessed "
        f"with embconf {version('embconf')} (model '{params['model']}'; after {_METHOD}), by "
        f"comparing each cell's {params['n_neighbors']} nearest neighbours{among} on the map with "
        f"those in {data_name(results)}. Cells that scored under {params['threshold']:.2f} were "
        "taken as doubtful.",
    ]
    if findings.islands is not None and len(table := findings.islands.table) > 1:
        rule = f"at p <= {ALPHA}, allowing for the map's choice of islands and for their number"
        rule = rule if table["p_value"].notna().any() else "and few neighbours crossed it"
        sentences.append(
            "Each island of the map was tested against those nearest in the data, along a "
            "leave-one-out linear discriminant, and was called distinct if the density of cells "
            f"between them fell by {MIN_GAP:.0%} or more {rule}."
        )
    if findings.distortion is not None:
        groups = f"groups of '{findings.groupby}'" if findings.groupby else "islands"
        sentences.append(
            f"The widths of the {groups} were compared with their spread in the data, and "
            "distances between cells by Spearman's correlation."
        )
    if (stability := findings.stability) is not None:
        record = stability.record
        sentences.append(
            f"The map was drawn {record['n_maps']} more times by "
            f"{describe_settings(record['technique'], record['settings'])}, each time from another "
            "seed and without a tenth of the cells."
        )
    if (cut := results.adata.uns[results.key].get("filter", {})).get("n_removed"):
        sentences.append(
            f"Of {cut['n_cells']:,} cells, {cut['n_removed']:,} with low scores were then removed."
        )
    elif results.was_filtered:
        sentences.append("Cells with low scores were removed.")
    return " ".join(sentences)


def _drawn(findings: Findings) -> list[str]:
    recipe = None if findings.results.reference else recorded_recipe(findings.results)
    if recipe is None:
        return []
    how = describe_settings(recipe.technique, recipe.settings)
    if recipe.technique in _CITATIONS:
        how += f" [{_CITATIONS[recipe.technique]}]"
    return [
        f"The map was drawn by {how}{', from neighbours that embconf learnt' * recipe.redrawn}."
    ]

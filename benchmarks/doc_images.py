"""Draw the images of the docs.

python -m benchmarks.doc_images
"""

from __future__ import annotations

import io
from pathlib import Path

import matplotlib.pyplot as plt
import scanpy as sc
from PIL import Image

import embconf
from benchmarks import datasets
from benchmarks.general import held_out_model

FOLDER = Path(__file__).parents[1] / "docs" / "images"


def save(name: str, dpi: int = 130) -> None:
    """Save the current figure as a small PNG with a palette."""
    drawn = io.BytesIO()
    plt.savefig(drawn, dpi=dpi)
    plt.close("all")
    small = Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    small.save(FOLDER / f"{name}.png", optimize=True)


def figures() -> None:
    adata = datasets.prepared("baron_mouse")
    model = held_out_model("baron_mouse")
    embconf.tl.confidence(adata, datasets.LABEL, use_rep="source", model=model)
    for name in ("errors", "heatmap", "profile", "boxplot", "filtering", "reasons"):
        getattr(embconf.pl, name)(adata, show=False)
        save(name)


def gallery() -> None:
    adata = sc.datasets.pbmc68k_reduced()
    embconf.tl.embed(adata, "tsne", grid={"perplexity": [5, 15, 30, 50, 100]})
    embconf.tl.compare(adata, sweep="X_tsne_best")
    embconf.pl.gallery(adata, show=False)
    save("gallery")


def shapes() -> None:
    """Draw the islands of the mouse pancreas, with the evidence for a false one and a real one."""
    adata = datasets.prepared("baron_mouse")
    adata.obsm["X_pca"] = adata.obsm.pop("source")
    embconf.tl.confidence(adata, datasets.LABEL, model=held_out_model("baron_mouse"))
    table = embconf.tl.islands(adata, batch_key="batch")
    print(table.to_string())
    figure = plt.figure(figsize=(9.5, 5), layout="constrained")
    axes = figure.subplot_mosaic([["map", "unsupported"], ["map", "distinct"]])
    embconf.pl.islands(adata, ax=axes.pop("map"))
    for verdict, ax in axes.items():
        rows = table[(table["verdict"] == verdict) & (table["n_cells"] < 100)]
        embconf.pl.islands(adata, rows.index[0], ax=ax)
    save("islands")
    embconf.pl.summary(adata, show=False)
    save("summary", 80)
    embconf.tl.distortion(adata, datasets.LABEL)
    embconf.pl.distortion(adata, show=False)
    save("distortion")
    embconf.tl.redraw(adata)
    embconf.pl.redraw(adata, datasets.LABEL, show=False)
    save("redraw")


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    shapes()
    figures()
    gallery()

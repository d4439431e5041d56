"""Tools: each reads an AnnData, computes, and writes or returns the result."""

from embconf.tl._cluster_links import cluster_links
from embconf.tl._compare import compare
from embconf.tl._confidence import confidence
from embconf.tl._distortion import distortion
from embconf.tl._embed import embed
from embconf.tl._evaluate import evaluate
from embconf.tl._islands import islands
from embconf.tl._map_quality import map_quality
from embconf.tl._query import query
from embconf.tl._rater_agreement import rater_agreement
from embconf.tl._redraw import redraw
from embconf.tl._stability import stability
from embconf.tl._summary import summary
from embconf.tl._train import train

__all__ = [
    "cluster_links",
    "compare",
    "confidence",
    "distortion",
    "embed",
    "evaluate",
    "islands",
    "map_quality",
    "query",
    "rater_agreement",
    "redraw",
    "stability",
    "summary",
    "train",
]

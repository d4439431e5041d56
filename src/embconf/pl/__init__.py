"""Figures and the interactive page. They draw stored results."""

from embconf.pl._boxplot import boxplot
from embconf.pl._cluster_links import cluster_links
from embconf.pl._distortion import distortion
from embconf.pl._errors import errors
from embconf.pl._explore import explore
from embconf.pl._filtering import filtering
from embconf.pl._gallery import gallery
from embconf.pl._heatmap import heatmap
from embconf.pl._hinton import hinton
from embconf.pl._islands import islands
from embconf.pl._profile import profile
from embconf.pl._reasons import reasons
from embconf.pl._redraw import redraw
from embconf.pl._summary import summary

__all__ = [
    "boxplot",
    "cluster_links",
    "distortion",
    "errors",
    "explore",
    "filtering",
    "gallery",
    "heatmap",
    "hinton",
    "islands",
    "profile",
    "reasons",
    "redraw",
    "summary",
]

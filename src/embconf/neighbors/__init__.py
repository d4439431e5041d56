"""One neighbour search for the map and the data, with one result type."""

from embconf.neighbors.pairs import pair_distances
from embconf.neighbors.result import Neighbors
from embconf.neighbors.search import search, search_for

__all__ = ["Neighbors", "pair_distances", "search", "search_for"]

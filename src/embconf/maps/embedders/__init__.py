"""The techniques that `tl.embed` offers. Each takes `(data, n_components, seed, **settings)`.

Each imports its library when it is called, since those are slow to load.
"""

from embconf.maps.embedders.techniques import TECHNIQUES, Technique, find_technique

__all__ = ["TECHNIQUES", "Technique", "find_technique"]

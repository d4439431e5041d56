"""The numbers that define the models' features, in the order in which they act.

Stored models read features as these numbers make them, so a change needs a new format version.
Kernels take them as arguments: numba's cache would not see a change in this file.
"""

#: The paper's neighbourhood size, which the models keep whatever the user asks for.
K = 20
#: Neighbours found for each cell, in the data and on the map.
N_SEARCHED = 29

# The rest are those of `general`. Wider data is reduced to rough PCs of its most variable columns.
MAX_UNREDUCED_COLUMNS = 128
REDUCED_COLUMNS, REDUCED_PCS, REDUCED_PASSES = 2000, 50, 3

# A stored graph gets this many coordinates, from walks of this many steps.
WALK_COLUMNS, WALK_STEPS = 48, 6

# Local axes. Cells this many times farther from their neighbours than a quantile shape none.
OUTLYING, OUTLYING_QUANTILE = 4, 0.9
NOISE_RIDGE, MIN_AXIS_VARIANCE, MIN_SIGNAL = 1e-3, 0.1, 0.05

# The graph. Its candidates are a cell's neighbours, and `SECOND_HOP` neighbours of as many.
GRAPH_NEIGHBORS, GRAPH_SIGNAL_POWER, SECOND_HOP = 15, 0.25, 12

# Clusters, from lineages to subtypes: nobody knows how fine the user's idea of a cell type is.
RESOLUTIONS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1.5)
COARSE, FINE = 0.2, 0.5
#: Small data can afford each resolution several times, which steadies its scores.
MAX_ROUNDS, CELLS_FOR_ONE_ROUND = 4, 14_000
SWEEPS, REFINING_SWEEPS = 4, 2
CLUSTERS_PER_CELL = 4
DISCRIMINANT_RIDGE = 1e-3

# Doubt. Clusters `DISTINCT` deviations apart are as likely as not different cell types.
DISTINCT, DISTINCT_SLOPE = 6.0, 1.2
CROSSING_FLOOR = 0.01
MIN_LEAN, MAX_LEAN, LEAN_SLOPE, MIN_LEAN_DISTINCT = -1.5, 1.0, 6.0, -6.0
MIN_DEVIATIONS, MAX_DEVIATIONS, DEVIATIONS_SCALE = -3.0, 12.0, 2.0
#: Remoteness is from this many of the map neighbours, so that one stray among them is harmless.
CLOSEST = 10
DISTANCE_FLOOR, MAX_LOG_RATIO, MAX_SPARSENESS = 1e-3, 1.0, 2.0

# Displacement: where this many data neighbours lie, in radii of the cell's map neighbourhood.
PULLING_NEIGHBORS = 15
#: Cells can share one point, so this share of the median radius is added to every length.
MIN_LENGTH = 1e-3
PULL_FLOOR, OFFSET_FLOOR, MAX_OFFSET, ATTRACTION_FLOOR = 0.5, 0.3, 3.0, 1e-3
#: Scatter is in units of this quantile, which differs between techniques.
USUAL_QUANTILE, USUAL_FLOOR = 0.9, 0.02

# Enclaves. Evenly spread points have a gap of log(3/2), about 0.4.
MIN_FELLOWS, MAX_FELLOWS, OWN_EVIDENCE = 3, 24, 0.25
EVEN_GAP, OVERLAP_POWER, ENCLAVE_SLOPE, ENCLAVE_BAR = 0.4, 4, 3.0, 0.75
FRINGE_NEIGHBORS, FRINGE_SLOPE, FRINGE_BAR = 8, 4.0, 2.0

# Chance: where the median of this many data neighbours ranks, among this many cells.
RANKED_NEIGHBORS, LANDMARKS = 5, 128
RANK_SLOPE, MAP_RANK_SLOPE, MAP_RANK_BAR = 12.0, 30.0, 0.28
UNRELATED_SLOPE, UNRELATED_BAR = 60.0, 0.4

# Specks. A larger island is a neighbourhood of its own, and a matter for `tl.islands`.
MIN_SPECK, MAX_SPECK, SETTLED_NEIGHBORS, MAX_REACH = 3, 300, 6, 1.5
#: An island of `n` cells is as likely as not false if `SPECK_LINKS * n**SPECK_LINKS_POWER` cells'
#: worth of links lead into it.
SPECK_LINKS, SPECK_LINKS_POWER = 0.38, 0.7
#: Each pair is where a sign begins and where it is complete: map radii, and deviations in the data.
SPECK_MOAT, SPECK_GAP = (0.7, 1.3), (2.2, 3.2)

#: How many more of a cell's map neighbours than of its data neighbours are of distinct clusters.
STRANGERS = (0.25, 0.75)
#: The data is one population if cells lie this few deviations from a border, or if the entropy
#: of its clusters is this low.
UNDIVIDED_DEVIATIONS, UNDIVIDED_ENTROPY = (0.15, 0.3), (1.25, 1.55)
ANGLE_FLOOR = 0.01

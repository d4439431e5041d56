"""Maximum variance unfolding: pull the cells apart without stretching a neighbour link."""

from __future__ import annotations

import numpy as np
from scipy import linalg, sparse
from scipy.optimize import minimize
from scipy.sparse.csgraph import connected_components, laplacian

from embconf.arrays.matrix import as_block
from embconf.arrays.pca import principal_components
from embconf.neighbors import search

#: A link counts as kept while its squared length grows by less than this share.
_TOLERANCE = 0.01
_LINKS_PER_ROUND = 300
_FREE_AXES = 8
#: A link yields to the pull by about one part in this many.
_STIFFNESS = 200


def mvu(
    data: np.ndarray, n_components: int, seed: int, *, n_neighbors: int = 8, n_basis: int = 20
) -> np.ndarray:
    """Solve the semidefinite program within the graph's `n_basis` smoothest functions.

    That makes the unknown matrix `n_basis` wide, where the full program's is as wide as there
    are cells. Its solution is then released from the basis, and pulled taut by gradient steps.
    """
    distinct, copies = np.unique(data, axis=0, return_inverse=True)
    n_cells = len(distinct)
    ends = _links(distinct, min(n_neighbors, n_cells - 1))
    (left, right), graph = ends, _graph(ends, n_cells)
    n_basis = min(max(n_basis, n_components), n_cells - 1)
    basis = linalg.eigh(laplacian(graph + graph.T).toarray(), subset_by_index=(1, n_basis))[1]
    lengths = np.linalg.norm(distinct[left] - distinct[right], axis=1)
    strain = (basis[left] - basis[right]) / lengths[:, None]
    # Units in which every function strains the links alike; the solver stalls without.
    units = 1 / np.sqrt(np.mean(strain**2, axis=0))
    gram = _unfold(strain * units, (units / units.max()) ** 2) * np.outer(units, units)
    variances, axes = np.linalg.eigh(gram)
    start = basis @ (axes * np.sqrt(np.maximum(variances, 0)))[:, ::-1][:, :_FREE_AXES]
    unfolded = _pull_taut(start, left, right, lengths)
    return principal_components(as_block(unfolded[copies]), n_components)


def _graph(ends: np.ndarray, n_cells: int) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(ends.shape[1]), tuple(ends)), shape=(n_cells, n_cells))


def _links(points: np.ndarray, k: int) -> np.ndarray:
    """Return the two ends of each link. Loose parts would fly off, so their nearest are joined."""
    from sklearn.metrics import pairwise_distances_argmin_min

    n_cells = len(points)
    ends = np.stack([np.repeat(np.arange(n_cells), k), search(points, k).indices.ravel()])
    while True:
        n_parts, part = connected_components(_graph(ends, n_cells), directed=False)
        if n_parts == 1:
            return np.unique(np.sort(ends, axis=0), axis=1)
        in_smallest = part == np.bincount(part).argmin()
        inside, outside = np.flatnonzero(in_smallest), np.flatnonzero(~in_smallest)
        nearest, gaps = pairwise_distances_argmin_min(points[inside], points[outside])
        ends = np.column_stack([ends, [inside[gaps.argmin()], outside[nearest[gaps.argmin()]]]])


def _unfold(strain: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Maximise `gains @ diag(G)` over semidefinite G with `s @ G @ s <= 1` for each row s.

    Few links end up taut, so the program starts with none and takes in those that it breaks.
    """
    try:
        import scs
    except ImportError as error:
        raise ImportError(
            "MVU needs a solver for semidefinite programs: `pip install scs`."
        ) from error

    width = strain.shape[1]
    # SCS packs one triangle of a symmetric matrix, with the off-diagonal scaled by root 2.
    rows, columns = np.triu_indices(width)
    packing = np.where(rows == columns, 1, np.sqrt(2))
    on_average = (strain.T @ strain / len(strain))[rows, columns] * packing
    taut, gram = np.empty(0, dtype=np.intp), np.empty((width, width))
    while True:
        limits = np.vstack([on_average, strain[taut][:, rows] * strain[taut][:, columns] * packing])
        program = {
            "A": sparse.vstack([sparse.csc_matrix(limits), -sparse.eye(len(rows))], format="csc"),
            "b": np.concatenate([np.ones(len(limits)), np.zeros(len(rows))]),
            "c": -np.diag(gains)[rows, columns],
        }
        cones = {"l": len(limits), "s": [width]}
        packed = scs.solve(program, cones, eps_abs=1e-3, eps_rel=1e-3, verbose=False)["x"]
        gram[rows, columns] = gram[columns, rows] = packed / packing
        stretch = np.sum(strain @ gram * strain, axis=1)
        broken = np.setdiff1d(np.flatnonzero(stretch > 1 + _TOLERANCE), taut)
        if len(broken) == 0:
            return gram
        taut = np.concatenate([taut, broken[np.argsort(-stretch[broken])[:_LINKS_PER_ROUND]]])


def _pull_taut(
    start: np.ndarray, left: np.ndarray, right: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    """Raise the variance further, with a stiff penalty on stretched links for the constraints."""
    cells = sparse.eye(len(start), format="csr")
    ends, unit = cells[left] - cells[right], lengths.mean()
    lengths = lengths / unit

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        points = flat.reshape(start.shape)
        centred, links = points - points.mean(axis=0), ends @ points
        spread, spans = np.sum(centred**2), np.linalg.norm(links, axis=1)
        excess = np.maximum(spans - lengths, 0)
        tension = 2 * _STIFFNESS * excess / np.maximum(spans, lengths) / len(lengths)
        value = _STIFFNESS * np.mean(excess**2) - np.log(spread)
        gradient = ends.T @ (links * tension[:, None]) - 2 * centred / spread
        return len(start) * value, len(start) * gradient.ravel()

    found = minimize(
        objective, start.ravel() / unit, jac=True, method="L-BFGS-B", options={"maxiter": 500}
    )
    return unit * found.x.reshape(start.shape)

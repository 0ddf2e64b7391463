"""A factored head's whole distribution, from a dense mask, in operations that every export has."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from monopoly_marl.engine.layout import Array
from monopoly_marl.models.factors import LEVELS, Factors

# Not -inf, whose product with a probability of 0 is NaN.
MASKED = -1e9


class PathTree(nn.Module):
    """A node is a path of choices so far. Its children are the next choices, or at last the ids."""

    leaf_of: Tensor

    def __init__(self, factors: Factors) -> None:
        super().__init__()
        # For each depth, the node that each id passes through.
        nodes = [np.zeros(len(factors.choices), np.int64)] + [
            np.unique(factors.choices[:, : depth + 1], axis=0, return_inverse=True)[1]
            for depth in range(LEVELS)
        ]
        places = factors.starts + factors.choices
        self.levels = nn.ModuleList(
            _Level(parents, children, places[:, depth])
            for depth, (parents, children) in enumerate(pairwise(nodes))
        )
        self.ids = _Level(nodes[-1], np.arange(len(places)), places[:, 0])
        self.register_buffer("leaf_of", torch.from_numpy(nodes[-1]), persistent=False)

    def forward(self, scores: Tensor, mask: Tensor) -> Tensor:
        """In double precision, so that a draw from the result is the one that play would make."""
        is_open, grids = self.ids.grid(mask).any(-1), []
        for level in reversed(self.levels):
            grids.append(level.grid(is_open))
            is_open = grids[-1].any(-1)
        scores = scores.double()
        total = torch.zeros_like(scores[:, :1])
        for level in self.levels:
            total = level(scores, grids.pop(), total)
        return total.float().index_select(1, self.leaf_of).masked_fill(~mask, MASKED)


class _Level(nn.Module):
    """Each parent's children, laid out as a row of a grid."""

    child: Tensor  # in each cell; a cell with none repeats the row's first
    filled: Tensor
    source: Tensor  # the place of each cell's score
    cell: Tensor  # of each child

    def __init__(self, parents: Array, children: Array, places: Array) -> None:
        super().__init__()
        example = np.unique(children, return_index=True)[1]
        rows = [np.flatnonzero(parents[example] == parent) for parent in range(parents.max() + 1)]
        self.shape = len(rows), max(map(len, rows))
        filled = np.arange(self.shape[1]) < np.array([len(row) for row in rows])[:, None]
        child = np.concatenate([np.resize(row, self.shape[1]) for row in rows])
        cells = np.flatnonzero(filled)
        tables = {
            "child": child,
            "filled": filled,
            "source": places[example][child],
            "cell": cells[np.argsort(child[cells])],
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.from_numpy(table), persistent=False)

    def grid(self, is_open: Tensor) -> Tensor:
        """bool [B, parents, width], from bool [B, children]."""
        return is_open.index_select(1, self.child).reshape(-1, *self.shape) & self.filled

    def forward(self, scores: Tensor, grid: Tensor, parents: Tensor) -> Tensor:
        """The log-probabilities of the children [B, children], from their parents'."""
        cells = scores.index_select(1, self.source).reshape(-1, *self.shape)
        cells = cells.masked_fill(~grid, MASKED).log_softmax(-1) + parents[:, :, None]
        return cells.flatten(1).index_select(1, self.cell)

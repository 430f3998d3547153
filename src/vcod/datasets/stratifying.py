"""Choosing groups for a test set so that it has the same make-up as the whole."""

import random
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

_TOTAL_WEIGHT = 3.0
"""How much more a miss in the overall count matters than one in a single stratum."""


def choose_test_groups(
    groups: Sequence[Sequence[Sequence[Hashable]]], fraction: float, seed: int
) -> set[int]:
    """The indices of some groups, neither none nor all. Each member of a group lists the strata it counts in.

    From a seeded draw, groups are moved or swapped for as long as that brings the test set's count in
    every stratum, and overall, nearer to `fraction` of the whole.
    """
    order = list(range(len(groups)))
    random.Random(seed).shuffle(order)
    counts = _counts([groups[index] for index in order])
    target = fraction * counts.sum(axis=0)
    in_test = np.cumsum(counts[:, 0]) <= target[0]
    in_test[0], in_test[-1] = True, False
    _, kinds = np.unique(counts, axis=0, return_inverse=True)
    while moved := _best_move(counts, kinds, in_test, counts[in_test].sum(axis=0) - target):
        in_test[moved] ^= True
    return {index for index, chosen in zip(order, in_test, strict=True) if chosen}


def _counts(groups: Sequence[Sequence[Sequence[Hashable]]]) -> NDArray[np.float64]:
    """A row per group: its weighted size, then its members in each stratum."""
    tallies = [Counter(stratum for member in group for stratum in member) for group in groups]
    strata = dict.fromkeys(stratum for tally in tallies for stratum in tally)
    sizes = [_TOTAL_WEIGHT * len(group) for group in groups]
    return np.array(
        [[size, *(tally[key] for key in strata)] for size, tally in zip(sizes, tallies, strict=True)]
    )


def _best_move(
    counts: NDArray[np.float64],
    kinds: NDArray[np.intp],
    in_test: NDArray[np.bool_],
    excess: NDArray[np.float64],
) -> list[int]:
    """The one or two groups whose change of side helps most, or none."""

    def candidates(side: NDArray[np.bool_]) -> tuple[list[list[int]], NDArray[np.float64]]:
        """Nobody, then the first group of each kind, since the rest would do exactly the same."""
        members = np.flatnonzero(side)
        firsts = members[np.sort(np.unique(kinds[members], return_index=True)[1])]
        return [[], *([int(index)] for index in firsts)], np.vstack([np.zeros_like(excess), counts[firsts]])

    (leavers, lost), (joiners, gained) = candidates(in_test), candidates(~in_test)
    errors = np.array([np.square(excess - row + gained).sum(axis=1) for row in lost])
    if in_test.sum() == 1:
        errors[1:, 0] = np.inf
    if (~in_test).sum() == 1:
        errors[0, 1:] = np.inf
    leaver, joiner = divmod(int(errors.argmin()), len(joiners))
    return leavers[leaver] + joiners[joiner] if errors[leaver, joiner] < errors[0, 0] - 1e-9 else []

"""Grows one survival tree, choosing at each node the split with the largest log-rank statistic.

The statistic is U^2 / V. With Y_k at risk and d_k events at the node's event time k, of whom L_k and R_k
at risk go left and right,

    U = the sum over the left rows of (event - the node's cumulative hazard at the row's time)
    V = sum_k c_k L_k R_k,   where c_k = d_k (Y_k - d_k) / (Y_k^2 (Y_k - 1)).

U is a sum over rows, so a histogram gives it for every cut at once. V is not, and costs a pass over the
node for each cut. But L_k and R_k both fall with time, so over any span of event times Chebyshev's sum
inequality gives

    sum c_k L_k R_k >= (sum c_k L_k) (sum c_k R_k) / sum c_k,

whose factors are sums over rows too. A few spans give a tight floor for V, hence a ceiling for the
statistic. Only cuts whose ceiling beats the best statistic so far get the pass, and the result is exact.

Kernels that call each other must stay in this one file: Numba's cache does not notice edits to others.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from .inputs import Floats

Ints = NDArray[np.int32]
# A set of codes is 256 bits in four words.
CodeSets = NDArray[np.uint64]

MISSING = 255
# Up to this many categories in a node, every division is tried; more are first ranked by excess events.
MAX_EXHAUSTIVE_LEVELS = 8

# What a row adds to a histogram: its draws, its events, its term of U, and its sum of c_k in each span.
DRAWS, EVENTS, EXCESS, FIRST_SPAN, N_SUMS = 0, 1, 2, 3, 8
# Spans end at these shares of the node's events. Late ones are short, as the risk set shrinks fastest there.
SPAN_ENDS = (0.35, 0.62, 0.82, 0.94, 1.0)
N_SPANS = N_SUMS - FIRST_SPAN
# Rows of `Workspace.totals`.
NODE, LEFT, INVERSE_SPAN = 0, 1, 2

MAX_CANDIDATES = 4096
ROUNDING = 1e-12
ONE, ALL_BITS = np.uint64(1), np.uint64(2**64 - 1)

kernel = njit(cache=True, nogil=True, error_model="numpy")
inner = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)


class Cohort(NamedTuple):
    """The training data, sorted from the longest follow-up to the shortest."""

    codes: NDArray[np.uint8]  # features by rows
    n_codes: Ints
    ordered: NDArray[np.bool_]
    event: NDArray[np.bool_]
    last_event_time: Ints  # index of the latest event time at which the row is at risk, or -1


class Limits(NamedTuple):
    max_features: int
    min_samples_leaf: int
    min_events_leaf: int
    max_depth: int


class Tree(NamedTuple):
    """Splits are numbered from the root, 0. A negative child c is the leaf ~c."""

    feature: Ints
    children: Ints
    left_codes: CodeSets
    leaf_steps: Ints  # how many of the steps below belong to each leaf
    step_time: Ints  # index of an event time, rising within a leaf
    step_hazard: Floats


class Workspace(NamedTuple):
    """One thread's scratch arrays, reused from tree to tree."""

    rows: NDArray[np.uint32]  # each node owns a stretch, which stays in time order
    spare_rows: NDArray[np.uint32]
    pending: Ints
    features: Ints
    # By position in the current node. A risk set's values sit on the last row to join it.
    draws: Floats
    at_risk: Floats
    hazard: Floats
    spread: Floats
    row_sums: Floats
    totals: Floats
    histogram: Floats
    present: Ints
    sequence: Ints
    # Candidate cuts. The last two sets of codes are the sweep's running set and the best so far.
    cut_feature: Ints
    cut_excess: Floats
    cut_ceiling: Floats
    cut_codes: CodeSets
    tree: Tree


RUNNING, BEST = MAX_CANDIDATES, MAX_CANDIDATES + 1


def make_workspace(n_features: int, n_rows: int) -> Workspace:
    def ints(*shape: int) -> Ints:
        return np.empty(shape, np.int32)

    def sums(n: int) -> Floats:
        """Zeroed rows of one cache line each."""
        memory = np.zeros((n + 1) * N_SUMS)
        start = -memory.ctypes.data % 64 // memory.itemsize
        return memory[start : start + n * N_SUMS].reshape(n, N_SUMS)

    return Workspace(
        rows=np.empty(n_rows, np.uint32),
        spare_rows=np.empty(n_rows, np.uint32),
        pending=ints(n_rows + 1, 4),
        features=ints(n_features),
        draws=np.empty(n_rows),
        at_risk=np.empty(n_rows),
        hazard=np.empty(n_rows),
        spread=np.empty(n_rows),
        row_sums=sums(n_rows),
        totals=sums(3),
        histogram=sums(MISSING + 1),
        present=ints(MISSING + 2),
        sequence=ints(MISSING + 1),
        cut_feature=ints(MAX_CANDIDATES),
        cut_excess=np.empty(MAX_CANDIDATES),
        cut_ceiling=np.empty(MAX_CANDIDATES),
        cut_codes=np.empty((MAX_CANDIDATES + 2, 4), np.uint64),
        tree=Tree(
            ints(n_rows),
            ints(n_rows, 2),
            np.empty((n_rows, 4), np.uint64),
            ints(n_rows),
            ints(n_rows),
            np.empty(n_rows),
        ),
    )


def grow_tree(cohort: Cohort, draws: Ints, seed: int, limits: Limits, work: Workspace) -> Tree:
    """The tree of a sample that holds each row of the cohort `draws` times."""
    n_splits, n_steps = _grow(cohort, draws, seed, limits, work)
    lengths = (n_splits, n_splits, n_splits, n_splits + 1, n_steps, n_steps)
    return Tree(*(array[:length].copy() for array, length in zip(work.tree, lengths, strict=True)))


@kernel
def draw_bootstrap(seed: int, draws: Ints) -> None:
    """Add to `draws` a sample, with replacement, of as many rows as it has."""
    for turn in range(len(draws)):
        draws[_random_below(len(draws), seed, -1 - turn)] += 1


@inner
def _random_below(limit: int, seed: int, turn: int) -> Any:
    """SplitMix64 at a given turn. Unlike NumPy's streams it cannot change under a saved forest."""
    bits = np.uint64(seed) + np.uint64(turn) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return np.int64(((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))


@intrinsic
def _add_sums(typing_context: Any, target: Any, target_row: Any, source: Any, source_row: Any) -> Any:
    """target[target_row] += source[source_row] as one vector addition, which Numba does not emit itself."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), N_SUMS)

        def address(argument: int) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, arguments[argument])
            return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [arguments[argument + 1]])

        total = builder.fadd(builder.load(address(0), align=8), builder.load(address(2), align=8))
        builder.store(total, address(0), align=8)

    return types.void(target, types.intp, source, types.intp), generate


@inner
def _holds(sets: CodeSets, index: int, code: int) -> Any:
    return (sets[index, np.uint64(code >> 6)] >> np.uint64(code & 63)) & ONE


@inner
def _add_code(sets: CodeSets, index: int, code: int) -> None:
    sets[index, np.uint64(code >> 6)] |= ONE << np.uint64(code & 63)


@kernel
def _grow(cohort: Cohort, draws: Ints, seed: int, limits: Limits, work: Workspace) -> tuple[int, int]:
    """Fill `work.tree`, depth first, and return how many splits and steps it has."""
    tree, pending = work.tree, work.pending
    n_rows = 0
    for row in range(len(draws)):
        work.rows[n_rows] = row
        n_rows += draws[row] > 0
    for feature in range(len(work.features)):
        work.features[feature] = feature

    n_splits = n_leaves = n_steps = turn = np.int64(0)
    pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3] = 0, n_rows, 0, -1
    n_pending = 1
    while n_pending:
        n_pending -= 1
        start, stop, depth, link = (
            pending[n_pending, 0],
            pending[n_pending, 1],
            pending[n_pending, 2],
            pending[n_pending, 3],
        )
        rows = work.rows[start:stop]
        n_draws, n_events = _tabulate_risk_sets(cohort, draws, rows, work)
        feature = -1
        if (
            depth < limits.max_depth
            and n_draws >= 2 * limits.min_samples_leaf
            and n_events >= max(2 * limits.min_events_leaf, 1)
        ):
            _tabulate_row_sums(cohort, rows, n_events, work)
            feature = _find_split(cohort, rows, limits, seed, turn, work)
            turn += len(work.features)

        if feature < 0:
            node = ~n_leaves
            first_step = n_steps
            for position in range(len(rows) - 1, -1, -1):
                if work.hazard[position] > 0:
                    tree.step_time[n_steps] = cohort.last_event_time[rows[position]]
                    tree.step_hazard[n_steps] = work.hazard[position]
                    n_steps += 1
            tree.leaf_steps[n_leaves] = n_steps - first_step
            n_leaves += 1
        else:
            node = n_splits
            middle = start + _divide(cohort, rows, feature, work)
            tree.feature[node] = feature
            for word in range(4):
                tree.left_codes[node, word] = work.cut_codes[BEST, word]
            n_splits += 1
            for side in range(2):
                pending[n_pending, 0] = middle if side else start
                pending[n_pending, 1] = stop if side else middle
                pending[n_pending, 2] = depth + 1
                pending[n_pending, 3] = 2 * node + side
                n_pending += 1
        if link >= 0:
            tree.children[link >> 1, link & 1] = node
    return n_splits, n_steps


@inner
def _tabulate_risk_sets(cohort: Cohort, draws: Ints, rows: Any, work: Workspace) -> tuple[int, int]:
    """Fill in each risk set's size and hazard, and return the node's draws and events."""
    at_risk = n_events = tied_events = 0
    last = len(rows) - 1
    for position in range(len(rows)):
        row = rows[position]
        at_risk += draws[row]
        tied_events += draws[row] * cohort.event[row]
        following = rows[np.uint64(min(position + 1, last))]
        complete = (cohort.last_event_time[following] != cohort.last_event_time[row]) | (position == last)
        events = tied_events * complete
        tied_events -= events
        n_events += events
        work.draws[position] = draws[row]
        work.at_risk[position] = at_risk
        work.hazard[position] = events / at_risk
    return at_risk, n_events


@inner
def _tabulate_row_sums(cohort: Cohort, rows: Any, n_events: int, work: Workspace) -> None:
    """Fill in c_k (`spread`), what each row adds to a histogram, and the node's totals."""
    totals, row_sums = work.totals, work.row_sums
    for position in range(len(rows)):
        hazard = work.hazard[position]
        work.spread[position] = hazard * (1 - hazard) / max(work.at_risk[position] - 1, 1.0)
    # A row is at risk throughout the spans before its own, so it carries a copy of their running sums.
    for column in range(N_SUMS):
        totals[NODE, column] = totals[LEFT, column] = 0.0
    cumulative_hazard = events_so_far = 0.0
    span = 0
    for step in range(len(rows)):
        position = np.uint64(len(rows) - 1 - step)
        if events_so_far > SPAN_ENDS[span] * n_events and span < N_SPANS - 1:
            span += 1
        cumulative_hazard += work.hazard[position]
        totals[LEFT, FIRST_SPAN + span] += work.spread[position]
        draws = work.draws[position]
        events = draws * cohort.event[rows[position]]
        events_so_far += events
        row_sums[position, DRAWS] = draws
        row_sums[position, EVENTS] = events
        row_sums[position, EXCESS] = events - draws * cumulative_hazard
        for column in range(FIRST_SPAN, N_SUMS):
            row_sums[position, column] = draws * totals[LEFT, column]
    for position in range(len(rows)):
        _add_sums(totals, NODE, row_sums, position)
    for column in range(FIRST_SPAN, N_SUMS):
        totals[INVERSE_SPAN, column] = 1 / totals[LEFT, column] if totals[LEFT, column] > 0 else 0.0


@inner
def _find_split(cohort: Cohort, rows: Any, limits: Limits, seed: int, turn: int, work: Workspace) -> int:
    """Return the best split's feature, or -1, and leave its left codes in `cut_codes[BEST]`.

    Features are drawn beyond `max_features` only while none has given an allowed split.
    """
    features = work.features
    best_feature, best_statistic, n_cuts = -1, ROUNDING, np.int64(0)
    for drawn in range(len(features)):
        pick = drawn + _random_below(len(features) - drawn, seed, turn + drawn)
        features[drawn], features[pick] = features[pick], features[drawn]
        n_cuts = _list_cuts(cohort, rows, features[drawn], limits, n_cuts, work)
        enough = drawn + 1 >= limits.max_features
        if not enough and n_cuts < MAX_CANDIDATES - 2 * MISSING:
            continue
        # Try the highest ceiling first, and drop the cuts that can no longer win.
        while n_cuts:
            top = 0
            for cut in range(n_cuts):
                if work.cut_ceiling[cut] > work.cut_ceiling[top]:
                    top = cut
            if work.cut_ceiling[top] <= best_statistic:
                break
            variance = _exact_variance(cohort, rows, top, work)
            if variance > 0 and work.cut_excess[top] ** 2 / variance > best_statistic:
                best_feature, best_statistic = work.cut_feature[top], work.cut_excess[top] ** 2 / variance
                for word in range(4):
                    work.cut_codes[BEST, word] = work.cut_codes[top, word]
            work.cut_ceiling[top] = 0.0
            n_cuts = _keep_cuts_above(best_statistic, n_cuts, work)
        n_cuts = 0
        if enough and best_feature >= 0:
            break
    return best_feature


@inner
def _keep_cuts_above(statistic: float, n_cuts: int, work: Workspace) -> int:
    kept = 0
    for cut in range(n_cuts):
        if work.cut_ceiling[cut] > statistic:
            work.cut_feature[kept] = work.cut_feature[cut]
            work.cut_excess[kept] = work.cut_excess[cut]
            work.cut_ceiling[kept] = work.cut_ceiling[cut]
            for word in range(4):
                work.cut_codes[kept, word] = work.cut_codes[cut, word]
            kept += 1
    return kept


@inner
def _list_cuts(cohort: Cohort, rows: Any, feature: int, limits: Limits, n_cuts: int, work: Workspace) -> int:
    """Append the allowed cuts of one feature to the candidates, and return how many there now are."""
    histogram, present, sequence = work.histogram, work.present, work.sequence
    codes = cohort.codes[feature]
    for position in range(len(rows)):
        _add_sums(histogram, codes[rows[position]], work.row_sums, position)
    n_present = 0
    for code in range(cohort.n_codes[feature]):
        present[np.uint64(n_present)] = code
        n_present += histogram[code, DRAWS] > 0
    any_missing = histogram[MISSING, DRAWS] > 0
    present[n_present] = MISSING
    n_present += any_missing

    if cohort.ordered[feature]:
        n_cuts = _sweep(present, np.int64(1), n_present - 1, feature, limits, n_cuts, work)
        if any_missing:  # the same cuts again, with the missing on the left
            sequence[0] = MISSING
            for place in range(n_present - 1):
                sequence[place + 1] = present[place]
            n_cuts = _sweep(sequence, np.int64(2), n_present - 1, feature, limits, n_cuts, work)
    elif n_present <= MAX_EXHAUSTIVE_LEVELS:
        for subset in range(1, 1 << (n_present - 1)):
            size = 0
            for place in range(n_present):
                sequence[size] = present[place]
                size += (subset >> place) & 1
            n_cuts = _sweep(sequence, size, size, feature, limits, n_cuts, work)
    else:
        for ranked in range(n_present):  # an insertion sort by excess events a draw
            code, place = present[ranked], ranked
            rate = histogram[code, EXCESS] / histogram[code, DRAWS]
            while (
                place
                and histogram[sequence[place - 1], EXCESS] > rate * histogram[sequence[place - 1], DRAWS]
            ):
                sequence[place] = sequence[place - 1]
                place -= 1
            sequence[place] = code
        n_cuts = _sweep(sequence, np.int64(1), n_present - 1, feature, limits, n_cuts, work)

    for place in range(n_present):
        for column in range(N_SUMS):
            histogram[np.uint32(present[place]), column] = 0.0
    return n_cuts


@inner
def _sweep(
    sequence: Ints, fewest: int, most: int, feature: int, limits: Limits, n_cuts: int, work: Workspace
) -> int:
    """Append the allowed cuts that send the first `fewest` to `most` codes of `sequence` left."""
    totals, cut_codes = work.totals, work.cut_codes
    for column in range(N_SUMS):
        totals[LEFT, column] = 0.0
    for word in range(4):
        cut_codes[RUNNING, word] = 0
    most_draws = totals[NODE, DRAWS] - limits.min_samples_leaf
    most_events = totals[NODE, EVENTS] - limits.min_events_leaf
    for place in range(most):
        _add_sums(totals, LEFT, work.histogram, sequence[place])
        _add_code(cut_codes, RUNNING, sequence[place])
        draws, events = totals[LEFT, DRAWS], totals[LEFT, EVENTS]
        if draws > most_draws or events > most_events:
            break
        if place + 1 < fewest or draws < limits.min_samples_leaf or events < limits.min_events_leaf:
            continue
        floor = 0.0
        for column in range(FIRST_SPAN, N_SUMS):
            left = totals[LEFT, column]
            floor += left * (totals[NODE, column] - left) * totals[INVERSE_SPAN, column]
        cut = np.uint64(n_cuts)
        work.cut_feature[cut] = feature
        work.cut_excess[cut] = totals[LEFT, EXCESS]
        work.cut_ceiling[cut] = totals[LEFT, EXCESS] ** 2 / max(floor, ROUNDING)
        for word in range(4):
            cut_codes[cut, word] = cut_codes[RUNNING, word]
        n_cuts += 1
    return n_cuts


@inner
def _exact_variance(cohort: Cohort, rows: Any, cut: int, work: Workspace) -> float:
    codes = cohort.codes[work.cut_feature[cut]]
    left = variance = 0.0
    for position in range(len(rows)):
        left += work.draws[position] * np.int64(_holds(work.cut_codes, cut, codes[rows[position]]))
        variance += work.spread[position] * left * (work.at_risk[position] - left)
    return variance


@inner
def _divide(cohort: Cohort, rows: Any, feature: int, work: Workspace) -> int:
    """Move the best cut's left rows to the front, and return how many they are.

    Also settles where codes that the node lacks will go: an ordered one to the nearer side, and a
    category or a missing value to the larger.
    """
    codes, sets, best = cohort.codes[feature], work.cut_codes, np.int64(BEST)
    n_left = n_right = 0
    left_draws = 0.0
    for position in range(len(rows)):
        row = rows[position]
        goes_left = np.int64(_holds(sets, best, codes[row]))
        rows[np.uint64(n_left)] = work.spare_rows[np.uint64(n_right)] = row
        n_left += goes_left
        n_right += 1 - goes_left
        left_draws += goes_left * work.draws[position]
    for word in range(4):
        sets[RUNNING, word] = 0
    lowest_right, highest_left = MISSING, 0
    for position in range(n_right):
        row = rows[n_left + position] = work.spare_rows[position]
        _add_code(sets, RUNNING, codes[row])
        lowest_right = min(lowest_right, codes[row])
    for position in range(n_left):
        code = codes[rows[position]]
        highest_left = max(highest_left, code * (code != MISSING))

    if 2 * left_draws >= work.totals[NODE, DRAWS]:
        for word in range(4):
            sets[BEST, word] = ~sets[RUNNING, word]
    if cohort.ordered[feature]:
        missing_left = _holds(sets, best, MISSING)
        n_below = MISSING if lowest_right == MISSING else (highest_left + lowest_right + 1) // 2
        for word in range(4):
            bits = max(n_below - 64 * word, 0)
            sets[BEST, word] = ALL_BITS if bits >= 64 else (ONE << np.uint64(bits)) - ONE
        if missing_left:
            _add_code(sets, BEST, MISSING)
    return n_left

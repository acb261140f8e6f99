"""CUBE, after Calder and Mayer (2003): each cell's centre is a node with competing heights."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernel import Bytes, Floats, Heights, Integers, Records, inlined_kernel, kernel
from . import running_mean
from .store import Store

BANDS = ("elevation", "uncertainty", "hypotheses", "strength", "backscatter")

_TILE_BITS = 5
_TILE = 1 << _TILE_BITS  # a kernel may use only the constants of its own file
_RIM = 3  # cells; a sounding that is farther inside its tile reaches no other
_REACH_OF_DEPTH, _LEAST_REACH_CELLS, _MOST_REACH_CELLS = 0.05, 0.71, 2.5
_SLOPE = 0.1  # that the ground is allowed between a sounding and a node
_UNSTATED_VARIANCE, _LEAST_VARIANCE = 0.05**2, 0.002**2
_QUEUE, _HYPOTHESES = 11, 4
_OFFSET, _LOG_THRESHOLD, _RUN = 4.0, math.log(0.135), 5  # of the Bayes-factor monitor
# A sounding has one vote in its own cell. With as much beside it, small objects would be outvoted.
_VOTE_BESIDE = 0.25
_CLEAR_LEAD, _CLEAR_VOTES = 1.5, 2.0  # times a rival's support, and more; or the neighbours decide
_GUIDE_M, _GUIDES = 10.0, 4
_RIVAL_SHARE, _RIVAL_SUPPORT = 1 / 3, 1.5  # a rival with this much may yet be the truth

_f4: Any = np.float32
_i8: Any = np.int64

_WAITING = np.dtype([(name, "f4") for name in ("height", "variance", "vote", "echo")])
_HYPOTHESIS = np.dtype(
    [
        ("mean", "f4"),
        ("precision", "f4"),
        ("squares", "f4"),  # about the mean, each weighted by its sounding's precision
        ("support", "f4"),  # the soundings, of which a far one counts for less
        ("decibels", "f4"),  # the sum of the intensities, weighted by nearness
        ("echoes", "f4"),  # and the sum of those weights
        ("log_factor", "f4"),  # the monitor's, over the present run
        ("run", "f4"),
    ]
)
# Soundings keep their seats in the queue. `order` lists the seats by height, four bits each,
# which takes no unforeseeable branch to keep up.
_NODE = np.dtype([("order", "i8"), ("waiting", "u1"), ("held", "u1")])
# Kernels see the queues and the hypotheses as flat arrays.
DTYPES = (
    _NODE,
    np.dtype([("all", _WAITING, _QUEUE)]),
    np.dtype([("all", _HYPOTHESIS, _HYPOTHESES)]),
)


def add(
    store: Store,
    places: Integers,
    points: Floats,
    uncertainties: Records,
    intensities_db: Heights,
    cell_m: float,
) -> None:
    if not len(uncertainties):
        uncertainties = np.zeros(len(points), running_mean.TPU)
        uncertainties["random"], uncertainties["down"] = _UNSTATED_VARIANCE, -points[:, 2]
    corners, is_inside = _corners(points, places, uncertainties, cell_m)
    reached = is_inside, store.find(corners, is_reached=True)
    _, nodes, queues, hypotheses = store.layers
    state = nodes, queues.view(_WAITING), hypotheses.view(_HYPOTHESIS)
    _spread(*state, places, *reached, points, uncertainties, intensities_db, cell_m)


def read(layers: list[Records], cell_m: float) -> dict[str, NDArray[Any]]:
    """Reads a flushed copy of the queues, so that reading changes nothing."""
    cells, nodes, queues, hypotheses = layers
    state = nodes.copy(), queues.view(_WAITING), hypotheses.view(np.uint8).copy().view(_HYPOTHESIS)
    guide_cells = min(max(int(_GUIDE_M / cell_m), 1), _TILE)
    heights, variances, *others = _resolve(*state, cells["count"] > 0, guide_cells)
    uncertainty = running_mean.VERTICAL_95 * np.sqrt(cells["systematic"] + variances)
    return dict(zip(BANDS, (heights, uncertainty, *others), strict=True))


@kernel
def _reach_m(down_m: float, cell_m: float) -> float:
    least_m, most_m = _LEAST_REACH_CELLS * cell_m, _MOST_REACH_CELLS * cell_m
    return min(max(_REACH_OF_DEPTH * down_m, least_m), most_m)


@kernel
def _corners(
    points: Floats, places: Integers, uncertainties: Records, cell_m: float
) -> tuple[Floats, Bytes]:
    """Returns the corners of the square that each sounding reaches, to find its tiles.

    It leaves out the soundings that lie well inside a tile, and also returns which those are.
    """
    corners, is_inside, count = np.empty((4 * len(points), 3)), np.ones(len(points), np.uint8), 0
    for point in range(len(points)):
        row, column = places[point] >> _TILE_BITS & _TILE - 1, places[point] & _TILE - 1
        if places[point] >= 0 and not _RIM <= min(row, column) <= max(row, column) < _TILE - _RIM:
            is_inside[point], reach_m = False, _reach_m(uncertainties[point]["down"], cell_m)
            for corner in range(4):
                corners[count, 0] = points[point, 0] + (reach_m if corner & 1 else -reach_m)
                corners[count, 1] = points[point, 1] + (reach_m if corner & 2 else -reach_m)
                corners[count, 2] = points[point, 2]
                count += 1
    return corners[:count], is_inside


@kernel
def _spread(
    nodes: Records,
    queues: Records,
    hypotheses: Records,
    places: Integers,
    is_inside: Bytes,
    corners: Integers,
    points: Floats,
    uncertainties: Records,
    intensities_db: NDArray[np.float32],
    cell_m: float,
) -> None:
    """Gives each sounding to the nodes that it reaches."""
    first = -4
    for point in range(len(points)):
        if places[point] < 0:
            continue
        reach_m, west, south = _reach_m(uncertainties[point]["down"], cell_m), 0, 0
        if not is_inside[point]:
            first += 4
            west = math.floor((points[point, 0] - reach_m) / cell_m) >> _TILE_BITS
            south = math.floor((points[point, 1] - reach_m) / cell_m) >> _TILE_BITS
        # In cells, and from the nodes rather than the edges.
        x, y = points[point, 0] / cell_m - 0.5, points[point, 1] / cell_m - 0.5
        reach, height = reach_m / cell_m, np.float32(points[point, 2])
        own = max(uncertainties[point]["random"], _LEAST_VARIANCE)
        growth = own + (_SLOPE * cell_m) ** 2
        echo = intensities_db[point] if len(intensities_db) else np.float32(np.nan)
        for row in range(math.ceil(y - reach), math.floor(y + reach) + 1):
            half = math.sqrt(max(reach * reach - (row - y) ** 2, 0.0))
            for column in range(math.ceil(x - half), math.floor(x + half) + 1):
                in_tile = places[point]
                if not is_inside[point]:
                    corner = (column >> _TILE_BITS != west) + 2 * (row >> _TILE_BITS != south)
                    in_tile = corners[first + corner]
                    if in_tile < 0:
                        continue
                start = in_tile & -(_TILE * _TILE)
                place = start + (row & (_TILE - 1)) * _TILE + (column & (_TILE - 1))
                squared = (column - x) ** 2 + (row - y) ** 2
                node, queue = nodes[_at(place)], place * _QUEUE
                # A full queue gives up its median, so that strays wait until the ground is known.
                order, seat = node["order"], _i8(node["waiting"])
                if seat < _QUEUE:
                    node["waiting"] += 1
                else:
                    seat, order = _seat(order, _QUEUE // 2), _without(order, _QUEUE // 2)
                    _judge(node, hypotheses, place * _HYPOTHESES, queues[_at(queue + seat)])
                new = queues[_at(queue + seat)]
                rank = -_i8(new["height"] < height)  # to read them just after a write would stall
                for other in range(_QUEUE):
                    rank += queues[_at(queue) + _at(other)]["height"] < height
                rank -= (_QUEUE - node["waiting"]) * (height > 0)  # the empty seats hold zeros
                node["order"], new["height"] = _with(order, rank, seat), height
                new["variance"] = own + growth * squared * (1 + squared)
                beside = _f4(_VOTE_BESIDE) / _f4(1 + squared)
                new["vote"], new["echo"] = max(beside, _f4(place == places[point])), echo


@kernel
def _at(index: int) -> Any:
    """Returns an unsigned index, which numba need not test for counting from the end."""
    return np.uint64(index)


@kernel
def _seat(order: int, rank: int) -> int:
    return (order >> 4 * rank) & 15


@kernel
def _without(order: int, rank: int) -> int:
    lower = (1 << 4 * rank) - 1
    return (order & lower) | ((order >> 4) & ~lower)


@kernel
def _with(order: int, rank: int, seat: int) -> int:
    lower = (1 << 4 * rank) - 1
    return (order & lower) | (seat << 4 * rank) | ((order & ~lower) << 4)


@inlined_kernel
def _judge(node: Any, hypotheses: Records, first: int, sounding: Any) -> None:
    """A sounding joins the nearest of a node's hypotheses, or else starts another."""
    height, variance = sounding["height"], sounding["variance"]
    chosen, least, weakest = first, _f4(np.inf), first
    for each in range(first, first + node["held"]):
        one = hypotheses[_at(each)]
        # A sensor that is noisier than was stated must not split the ground into layers.
        forecast = _f4(1) + max(variance * one["precision"], one["squares"])
        squared = (height - one["mean"]) ** 2 * one["precision"] / forecast
        if squared < least:
            chosen, least = each, squared
        if one["support"] < hypotheses[_at(weakest)]["support"]:
            weakest = each
    one = hypotheses[_at(chosen)]
    if not (node["held"] and _fits(one, least)):
        has_room = node["held"] < _HYPOTHESES
        one = hypotheses[_at(first + node["held"] if has_room else weakest)]
        node["held"] += has_room
        one["mean"] = height
        one["precision"] = one["squares"] = one["support"] = one["decibels"] = _f4(0)
        one["echoes"] = one["log_factor"] = one["run"] = _f4(0)
    weight, step = _f4(1) / variance, height - one["mean"]
    one["precision"] += weight
    one["mean"] += step * weight / one["precision"]
    one["squares"] += weight * step * (height - one["mean"])
    one["support"] += sounding["vote"]
    if math.isfinite(sounding["echo"]):
        nearness = sounding["vote"] ** 2  # or the mosaic would blur
        one["decibels"] += nearness * sounding["echo"]
        one["echoes"] += nearness


@kernel
def _fits(hypothesis: Any, squared_error: float) -> bool:
    """Is CUBE's monitor: true unless a step of `_OFFSET` explains the errors better."""
    if not hypothesis["run"] and squared_error <= (_OFFSET / 2) ** 2:
        return True
    factor = hypothesis["log_factor"] + _OFFSET * (_OFFSET / 2 - math.sqrt(squared_error))
    run = hypothesis["run"] + 1
    fits = factor >= _LOG_THRESHOLD and run <= _RUN
    goes_on = fits and factor < 0
    hypothesis["log_factor"], hypothesis["run"] = factor * goes_on, run * goes_on
    return bool(fits)


@kernel
def _resolve(
    nodes: Records,
    queues: Records,
    hypotheses: Records,
    is_measured: NDArray[np.bool_],
    guide_cells: int,
) -> Floats:
    """Returns one tile's height, variance, hypotheses, strength and backscatter."""
    found, clear = np.full((5, len(nodes)), np.nan), np.full(len(nodes), np.nan)
    winners = np.full(len(nodes), -1)
    for place in range(len(nodes)):
        node, first = nodes[place], place * _HYPOTHESES
        if not (is_measured[place] and node["waiting"]):
            continue
        middle = node["waiting"] // 2
        for turn in range(node["waiting"]):  # from the median outwards
            rank = middle - (turn + 1) // 2 if turn % 2 else middle + turn // 2
            _judge(node, hypotheses, first, queues[place * _QUEUE + _seat(node["order"], rank)])
        best, second = first, 0.0
        for each in range(first + 1, first + node["held"]):
            second = max(second, min(hypotheses[each]["support"], hypotheses[best]["support"]))
            if hypotheses[each]["support"] > hypotheses[best]["support"]:
                best = each
        winners[place] = best - first
        if not second or _leads(hypotheses[best]["support"], second):
            clear[place] = hypotheses[best]["mean"]
    for place in range(len(nodes)):
        if winners[place] >= 0:
            held = hypotheses[place * _HYPOTHESES : place * _HYPOTHESES + nodes[place]["held"]]
            winner = winners[place]
            if math.isnan(clear[place]):
                winner = _nearest(held, winner, _guide(clear, place, guide_cells))
            _report(held, held[winner], found, place)
    return found


@kernel
def _leads(support: float, rival: float) -> bool:
    return support >= _CLEAR_LEAD * rival + _CLEAR_VOTES


@kernel
def _guide(clear: Floats, place: int, guide_cells: int) -> float:
    """Returns the median height of the tile's nearest unambiguous nodes, or NaN."""
    row, column = divmod(place, _TILE)
    heights, count = np.empty(_GUIDES + 8 * guide_cells), 0
    for ring in range(1, guide_cells + 1):
        for up in range(max(row - ring, 0), min(row + ring + 1, _TILE)):
            step = 1 if abs(up - row) == ring else 2 * ring
            for across in range(column - ring, column + ring + 1, step):
                if 0 <= across < _TILE and not math.isnan(clear[up * _TILE + across]):
                    at = count
                    while at and heights[at - 1] > clear[up * _TILE + across]:
                        heights[at] = heights[at - 1]
                        at -= 1
                    heights[at] = clear[up * _TILE + across]
                    count += 1
        if count >= _GUIDES:
            break
    return float(heights[count // 2]) if count else math.nan


@kernel
def _nearest(held: Records, best: int, guide: float) -> int:
    """Picks the nearest among the hypotheses whose support is close to the best."""
    chosen = best
    for each in range(len(held)):
        is_nearer = abs(held[each]["mean"] - guide) < abs(held[chosen]["mean"] - guide)
        if is_nearer and not _leads(held[best]["support"], held[each]["support"]):
            chosen = each
    return chosen


@kernel
def _report(held: Records, winner: Any, found: Floats, place: int) -> None:
    total = contested = 0.0
    least = max(_RIVAL_SHARE * winner["support"], min(_RIVAL_SUPPORT, winner["support"]))
    for each in range(len(held)):
        support = held[each]["support"]
        total += support
        if support >= least:
            contested += support * (held[each]["mean"] - winner["mean"]) ** 2
    # The larger of the posterior variance and the soundings' own.
    own = max(1.0, winner["squares"]) / winner["precision"]
    found[0, place], found[1, place] = winner["mean"], own + contested / total
    found[2, place], found[3, place] = len(held), winner["support"] / total
    if winner["echoes"] > 0:
        found[4, place] = winner["decibels"] / winner["echoes"]

"""Plans a short mission that covers the gaps."""

from collections.abc import Sequence

import shapely

from ...errors import InputError
from ...formatting import size_text
from ...progress import Progress, ignore_progress, part, staged, stepping
from ..areas import Area, reprojected
from ..settings import PlanSettings
from ..shapes import Shape, grown, length_of, merged, polygons
from .depths import depths_to_follow
from .heights import HeightSource
from .plan import Plan, Position, Site
from .route import THOROUGH, Purpose, Run, check_run_count, cost_m, join, link, points_of
from .short_runs import ShortRuns, seen_from, within_reach
from .swath import design_swath

_RUN_IN_S, _LEAST_RUN_IN_M = 2.0, 3.0
_GROUPINGS = (0.0, 0.5, 2.0)  # gaps within so many spacings of each other share their runs
_MANY = 300  # groups; a finer grouping is not tried
_MOST_PRUNED = 100  # runs; each try redraws the whole route's swath


def plan_infill(
    areas: Sequence[Area],
    gaps: Sequence[Shape],
    crs: str,
    settings: PlanSettings,
    position: Position | None = None,
    progress: Progress = ignore_progress,
    surface: HeightSource | None = None,
) -> Plan:
    """`gaps` are polygons in `crs`. The route keeps clear of the ground that `surface` shows."""
    if not gaps:
        raise InputError("There are no gaps to fill.")
    site = Site(areas, settings, position, surface, must_reach_all=False)
    waters, swath = site.waters, design_swath(settings)
    depths = depths_to_follow(settings, waters)
    ground = merged(reprojected(gap, crs, waters.plane.crs) for gap in gaps) & waters.area
    least_m2 = min(min(gap.area for gap in gaps) / 4, swath.spacing_m**2 / 1000)
    run_in_m = max(_RUN_IN_S * settings.speed, _LEAST_RUN_IN_M)
    short_runs = ShortRuns(waters, swath, Purpose.INFILL, least_m2, run_in_m, depths)
    # A gap's edge is a staircase of cells, which would only slow what follows.
    pieces = polygons(within_reach(ground, waters, swath.width_m).simplify(swath.spacing_m / 100))
    if not pieces:
        raise InputError(
            "The gaps are too near the shore, in shallow water or beyond land. Reduce Margin "
            "(--margin) or Least depth (--least-depth), or start in the same water (--from)."
        )

    def route_over(groups: list[Shape], own: Progress) -> list[Run]:
        runs, ends = short_runs.cover(groups, part(own, 0, 0.6)), (site.start, site.finish)
        return join([runs], waters.router, *ends, THOROUGH, progress=part(own, 0.6, 1))

    shares = stepping(_GROUPINGS, part(progress, 0.05, 0.1))
    grouped = (_grouped(pieces, share * swath.spacing_m) for share in shares)
    groupings = {len(groups): groups for groups in grouped}
    check_run_count(min(groupings), "Increase Gap size (--gap-size).")
    fewest = [groups for count, groups in groupings.items() if count <= max(min(groupings), _MANY)]
    routes = (route_over(*each) for each in staged(fewest, part(progress, 0.1, 0.8)))
    route = min(routes, key=lambda each: cost_m(each, site.turn_m))
    if not depths:
        route = _pruned(route, merged(pieces), swath.spacing_m, site, part(progress, 0.8, 0.95))
    notes = list(depths.notes) if depths else []
    unreached_m2 = (ground - seen_from(route, swath, depths)).area
    if unreached_m2 >= max(1, ground.area / 200):
        notes.append(f"{size_text(unreached_m2)} of the gaps is too near the shore to be reached.")
    return site.plan(route, (swath.spacing_m,) * 2, None, notes)


def _grouped(pieces: list[Shape], within_m: float) -> list[Shape]:
    if not within_m:
        return pieces
    tree = shapely.STRtree(pieces)
    blobs = polygons(merged(grown(piece, within_m / 2) for piece in pieces))
    return [merged(pieces[n] for n in tree.query(blob, "intersects")) for blob in blobs]


def _pruned(
    route: list[Run], ground: Shape, width_m: float, site: Site, progress: Progress
) -> list[Run]:
    """Removes each run whose ground the vehicle covers anyway on its way to other runs."""
    runs = [run for run in route if run.purpose is Purpose.INFILL]
    if not 1 < len(runs) <= _MOST_PRUNED:
        return route

    def unseen_m2(tried: list[Run]) -> float:
        track = shapely.LineString(points_of(tried))
        return float((ground - track.buffer(width_m / 2, cap_style="flat", quad_segs=4)).area)

    allowed_m2 = unseen_m2(route) + 0.01
    for run in stepping(sorted(runs, key=lambda each: length_of(each.points)), progress):
        rest = [each for each in runs if each is not run]
        tried = link(rest, site.waters.router, site.start, site.finish)
        if rest and len(points_of(tried)) > 1 and unseen_m2(tried) <= allowed_m2:
            runs, route = rest, tried
    return route

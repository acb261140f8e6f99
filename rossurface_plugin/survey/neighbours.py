"""Decides which polygons of one file or layer are water, islands and fences."""

from collections.abc import Sequence
from dataclasses import replace

import shapely
from shapely.affinity import translate

from ..errors import InputError
from .areas import NEAR_180, Area
from .shapes import Shape, merged, polygons

ROLE_FIELD = "survey_role"
FENCE, KEEP_OUT, ISLAND, WATER = ROLES = "fence", "keep out", "island", "water"
_NEARLY_ALL = 0.99
_IF_WATER = f'To survey such a polygon, choose it alone, or set its {ROLE_FIELD} to "{WATER}".'


def role_of(typed: object) -> str:
    role = typed.strip().lower() if isinstance(typed, str) else ""
    return role if role in ROLES else ""


def in_role(area: Area, role: str) -> Area:
    return replace(area, is_fence=role == FENCE, is_island={ISLAND: True, WATER: False}.get(role))


def among_neighbours(areas: Sequence[Area], exclusions: Sequence[Area] = ()) -> list[Area]:
    """Cuts exclusion fences and islands out of each area, and attaches the inclusion fences."""
    areas, exclusions = _unwrapped(areas, exclusions)
    areas = _without_islands(areas)
    waters = tuple(area.shape for area in areas if not (area.is_fence or area.is_island))
    excluded = merged(each.shape for each in exclusions)
    fence = merged(each.shape for each in areas if each.is_fence)
    rings = [(area, ring) for area in areas for p in polygons(area.shape) for ring in p.interiors]
    islands = [shapely.Polygon(ring) for _, ring in rings]
    tree, result = shapely.STRtree(islands), []
    for area in areas:
        near = (islands[n] for n in tree.query(area.shape.envelope) if rings[n][0] is not area)
        # An area that lies within an island is a pond on it, or a zone that was cut out.
        land = merged([excluded, *(each for each in near if not _contains(each, area.shape))])
        shape = area.shape if land.is_empty else merged([area.shape - land])
        if shape.is_empty:
            raise InputError(f"{area.name} lies wholly within an exclusion fence or on an island.")
        repair = " ".join(filter(None, [each.repair for each in (area, *exclusions)]))
        keep_out = merged([area.keep_out, land])
        cut = replace(area, shape=shape, keep_out=keep_out, repair=repair)
        result.append(replace(cut, fence=fence, neighbours=waters))
    return result


def _without_islands(areas: Sequence[Area]) -> list[Area]:
    """Marks each polygon that lies within another as an island, and cuts it out of the water."""
    tree = shapely.STRtree([area.shape for area in areas])
    near = [[areas[n] for n in tree.query(area.shape) if areas[n] is not area] for area in areas]
    islands = {
        id(area)
        for area, others in zip(areas, near, strict=True)
        if area.is_island
        or (area.is_island is None and any(_surrounds(other, area) for other in others))
    }
    result = []
    for area, others in zip(areas, near, strict=True):
        # An area that lies within an island is a pond on it.
        inner = [
            other
            for other in others
            if id(other) in islands and not area.is_fence and not _contains(other.shape, area.shape)
        ]
        land = merged(other.shape for other in inner)
        shape = merged([area.shape - land]) if inner else area.shape
        if shape.is_empty:
            raise InputError(
                f"{area.name} is covered by the polygons within it, which are treated as islands. "
                f"{_IF_WATER}"
            )
        guessed = [other.name for other in inner if other.is_island is None]
        repair = " ".join(filter(None, [area.repair, _island_note(guessed, area.name)]))
        area_is_island, keep_out = id(area) in islands, merged([area.keep_out, land])
        result.append(
            replace(area, shape=shape, keep_out=keep_out, repair=repair, is_island=area_is_island)
        )
    return result


def _surrounds(outer: Area, inner: Area) -> bool:
    """A copy of a polygon is not an island in it. Neither is a survey inside its fence."""
    is_smaller = inner.shape.area < _NEARLY_ALL * outer.shape.area
    is_plain = not (outer.is_fence or inner.is_fence or outer.is_island)
    return is_plain and is_smaller and _contains(outer.shape, inner.shape)


def _island_note(names: Sequence[str], outer: str) -> str:
    if not names:
        return ""
    if len(names) == 1:
        return f"{names[0]} lies within {outer}, so it is treated as an island. {_IF_WATER}"
    return f"{len(names)} polygons lie within {outer}, so they are treated as islands. {_IF_WATER}"


def _unwrapped(*groups: Sequence[Area]) -> list[list[Area]]:
    """Adds 360° to the longitudes of areas that lie wholly beyond the antimeridian."""
    is_across = any(area.shape.bounds[2] > NEAR_180 for group in groups for area in group)

    def moved(shape: Shape) -> Shape:
        is_beyond = is_across and not shape.is_empty and shape.bounds[0] < -NEAR_180
        return translate(shape, 360) if is_beyond else shape

    return [
        [replace(each, shape=moved(each.shape), keep_out=moved(each.keep_out)) for each in group]
        for group in groups
    ]


def _contains(outer: Shape, inner: Shape) -> bool:
    return bool((outer & inner).area > _NEARLY_ALL * inner.area)

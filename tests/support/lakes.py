"""Areas drawn in metres, and put on the Earth by another projection than the planner's."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyproj
import rasterio
import shapely

from rossurface_plugin.survey.areas import make_area


@dataclass(frozen=True)
class Spot:
    latitude: float = 45.5
    longitude: float = 10.65

    @property
    def crs(self):
        return f"+proj=aeqd +lat_0={self.latitude} +lon_0={self.longitude} +datum=WGS84"

    def in_degrees(self, shape):
        project = pyproj.Proj(self.crs)
        return shapely.transform(shape, lambda xy: np.column_stack(project(*xy.T, inverse=True)))

    def in_metres(self, degrees):
        return np.column_stack(pyproj.Proj(self.crs)(*np.transpose(degrees)))

    def position(self, x, y):
        point = self.in_degrees(shapely.Point(x, y))
        return point.y, point.x

    def area(self, shape, name="Lake"):
        return make_area(name, shape, self.crs)

    def track(self, mission, start=None):
        """Straight from each waypoint to the next, as the autopilot goes."""
        points = self.in_metres([(each.longitude, each.latitude) for each in mission.waypoints])
        return shapely.LineString(points if start is None else [start, *points])

    def write_geojson(self, path, **shapes):
        features = [
            {
                "type": "Feature",
                "properties": {"name": name},
                "geometry": shapely.geometry.mapping(self.in_degrees(shape)),
            }
            for name, shape in shapes.items()
        ]
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
        return path


GARDA = Spot()
# A U that opens to the north, with an island in its bend.
BAY = shapely.box(0, 0, 300, 240) - shapely.box(110, 110, 190, 250) - shapely.box(130, 35, 170, 70)


def random_lake(random, radius_m=200.0, corners=18, islands=3):
    """Concave, with islands, and nowhere too narrow for a margin of a few metres."""

    def star(centre, size_m, count):
        angles = (np.arange(count) + random.uniform(0, 0.8, count)) * 2 * np.pi / count
        radii = size_m * random.uniform(0.35, 1, count)
        return shapely.Polygon(centre + radii[:, None] * np.c_[np.cos(angles), np.sin(angles)])

    lake = star(np.zeros(2), radius_m, corners)
    lake = lake.buffer(-radius_m / 25).buffer(radius_m / 25, quad_segs=2)
    lake = max(shapely.get_parts(lake), key=lambda part: part.area)
    while len(lake.interiors) < islands:
        island = star(
            random.uniform(-0.6, 0.6, 2) * radius_m, radius_m * random.uniform(0.03, 0.2), 7
        )
        if island.is_valid and lake.contains(island.buffer(radius_m / 14)):
            lake -= island
    return lake


def point_in(random, shape):
    while True:
        point = random.uniform(shape.bounds[:2], shape.bounds[2:])
        if shapely.contains_xy(shape, *point):
            return point


@cache
def transformer(source, target):
    return pyproj.Transformer.from_crs(source, target, always_xy=True)


def write_heights(path, height_at, cell_m=2.0, reach_m=320, spot=GARDA, crs=None, **tags):
    """A raster around a spot, from a function of metres east and north. Returns a lookup in it."""
    to_raster = transformer(spot.crs, crs or spot.crs)
    x, y = to_raster.transform(*np.meshgrid([-reach_m, reach_m], [-reach_m, reach_m]))
    count = round(2 * reach_m / cell_m)
    grid = rasterio.transform.from_bounds(x.min(), y.min(), x.max(), y.max(), count, count)
    rows, columns = np.mgrid[:count, :count] + 0.5
    centres = to_raster.transform(*(grid * (columns, rows)), direction="inverse")
    heights = np.asarray(height_at(*centres), np.float32)
    size = {"width": count, "height": count, "count": 1, "dtype": "float32"}
    with rasterio.open(path, "w", crs=crs or spot.crs, transform=grid, **size) as raster:
        raster.write(heights, 1)
        raster.update_tags(**tags)

    def stored_at(east, north):
        column, row = np.floor(~grid * to_raster.transform(east, north)).astype(int)
        return heights[row, column]

    return stored_at

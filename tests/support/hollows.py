"""Hollows of known shape, scanned from inside."""

import numpy as np

from rossurface_plugin.engine import Survey
from rossurface_plugin.navigation import LocalProjection
from rossurface_plugin.settings import Settings
from rossurface_plugin.surface import Surface
from rossurface_plugin.surface.cave import TriangleMesh, Volume
from support import exports


def ways(count, seed=0):
    found = np.random.default_rng(seed).normal(size=(count, 3))
    return found / np.linalg.norm(found, axis=1, keepdims=True)


def scan_sphere(volume, centre, radius, messages=6, memory=20, rays=20_000):
    """From a different place each time, and never from the middle."""
    for seed, offset in enumerate(ways(messages) * radius * 0.4):
        way = ways(rays, seed)
        ahead = way @ offset
        ranges = np.sqrt(ahead**2 + radius**2 - offset @ offset) - ahead
        origins = np.tile(centre + offset, (rays, 1))
        volume.add(origins + way * ranges[:, None], origins, memory)
    return volume


def scan_box(volume, low, high, messages=8, rays=20_000):
    low, high = np.array(low, float), np.array(high, float)
    for seed, share in enumerate(np.random.default_rng(1).uniform(0.15, 0.85, (messages, 3))):
        origins, way = np.tile(low + (high - low) * share, (rays, 1)), ways(rays, seed)
        ranges = ((np.where(way > 0, high, low) - origins) / way).min(axis=1)
        volume.add(origins + way * ranges[:, None], origins)
    return volume


def welded(volume):
    return TriangleMesh.welded(volume.shells().values())


def is_closed(triangles):
    """Each edge is run along once each way."""
    edges = list(map(tuple, triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist()))
    return len(set(edges)) == len(edges) and {(b, a) for a, b in edges} == set(edges)


def enclosed_m3(vertices, triangles):
    """Positive where the faces look inward."""
    return -np.linalg.det((vertices - vertices.mean(axis=0))[triangles]).sum() / 6


def two_storeys(pin=None):
    """A room 2.5 m high, and over its eastern half another."""
    volume = scan_box(Volume(0.5), (-3, -2, -10.1), (3, 2, -7.6))
    scan_box(volume, (0, -2, -5.1), (3, 2, -3.1))
    settings = Settings(surfaces="3d", navigation="relative", cell_m=0.5, pin=pin, topic="/é\n#")
    heights = "metres above the vehicle's local zero"
    return Survey(Surface(0.5), LocalProjection(pin).crs, heights, None, settings, volume.shells())


def read_ply(path):
    vertices, triangles, notes = exports.read_ply(path, "roughness")
    return vertices[:, :3], triangles, notes

"""Caves, shafts and overhangs: a signed-distance volume, its mesh and its plan."""

from .triangle_mesh import ChunkKey, TriangleMesh
from .volume import TILES_A_CHUNK, Volume
from .voxels import CHUNK

__all__ = ["CHUNK", "TILES_A_CHUNK", "ChunkKey", "TriangleMesh", "Volume"]

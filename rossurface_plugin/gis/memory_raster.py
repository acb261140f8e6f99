"""The painted surface as a GeoTIFF in GDAL's memory, patched block by block."""

import uuid
from collections.abc import Mapping

import numpy as np
from osgeo import gdal

from ..export.geotiff import NO_DATA
from ..kernel import Heights
from ..surface import TILE, TileKey
from ..surface.looks import Painted
from ..surface.mosaic import COARSEST, Mosaic
from ..surface.tiles import TileBox
from .colours import FILLED_OPACITY

BANDS = ("look", "opacity", "shade", "contoured")
_BLOCK = 128
_MOST_BLOCKS = 48**2  # past 6,144² pixels the map shows coarser cells than the survey holds
_OPTIONS = ["TILED=YES", f"BLOCKXSIZE={_BLOCK}", f"BLOCKYSIZE={_BLOCK}", "SPARSE_OK=TRUE"]


class MemoryRaster:
    def __init__(self, crs_wkt: str, cell_m: float) -> None:
        self.path = ""
        self._crs_wkt, self._cell_m = crs_wkt, cell_m
        self._mosaic = Mosaic(_BLOCK, step=1)
        self._box = TileBox(0, 0, 0, 0)  # in blocks
        self._outgrown: list[str] = []

    def update(
        self,
        tiles: Mapping[TileKey, Painted],
        changed: Mapping[TileKey, Painted],
        water_level_m: float | None,
    ) -> None:
        fits = all(self._box.holds(self._mosaic.block_of(key)) for key in changed)
        if not fits and self._grow(tiles):
            changed = tiles
        blocks = {self._mosaic.paste(key, _bands(changed[key], water_level_m)) for key in changed}
        raster = gdal.Open(self.path, gdal.GA_Update)
        for key in blocks if fits else self._mosaic.blocks:
            across, down = self._box.from_north_west(key)
            values = np.nan_to_num(self._mosaic.blocks[key][:, ::-1], nan=NO_DATA)
            raster.WriteRaster(across * _BLOCK, down * _BLOCK, _BLOCK, _BLOCK, values.tobytes())

    def tidy(self) -> None:
        """Once no layer reads the files that were outgrown."""
        while self._outgrown:
            path = self._outgrown.pop()
            for name in (path, f"{path}.aux.xml"):  # QGIS leaves its statistics in the second
                if path and gdal.VSIStatL(name):
                    gdal.Unlink(name)

    def close(self) -> None:
        self._outgrown.append(self.path)
        self.tidy()

    def _grow(self, tiles: Mapping[TileKey, Painted]) -> bool:
        """Makes a new, empty file. Returns whether its pixels had to become coarser."""
        mosaic = before = self._mosaic
        while True:
            tight = TileBox.around(map(mosaic.block_of, tiles))
            # Room in proportion to the size, so that growing stays rare.
            across, up = tight.width // 4, tight.height // 4
            width, height = tight.width + 2 * across, tight.height + 2 * up
            if width * height <= _MOST_BLOCKS or mosaic.step == COARSEST:
                break
            mosaic = Mosaic(_BLOCK, 2 * mosaic.step)
        self._mosaic = mosaic
        self._box = TileBox(tight.column - across, tight.row - up, width, height)
        self._outgrown.append(self.path)
        self.path = f"/vsimem/rossurface/{uuid.uuid4().hex}.tif"
        pixel_m = self._cell_m * mosaic.step
        west, _, _, north = self._box.bounds(pixel_m * _BLOCK / TILE)
        size = width * _BLOCK, height * _BLOCK, len(BANDS)
        raster = gdal.GetDriverByName("GTiff").Create(self.path, *size, gdal.GDT_Float32, _OPTIONS)
        raster.SetProjection(self._crs_wkt)
        raster.SetGeoTransform((west, pixel_m, 0, north, 0, -pixel_m))
        for number, name in enumerate(BANDS, start=1):
            raster.GetRasterBand(number).SetNoDataValue(NO_DATA)
            raster.GetRasterBand(number).SetDescription(name)
        return mosaic is not before


def _bands(tile: Painted, water_level_m: float | None) -> Heights:
    heights, counts = tile.drawn.heights, tile.drawn.counts
    opacity = 255 * (FILLED_OPACITY + (1 - FILLED_OPACITY) * np.sign(counts))
    contoured = heights if water_level_m is None else water_level_m - heights
    return np.array([tile.values, opacity, tile.shade, contoured], np.float32)

"""The painted surface as a GeoTIFF with overviews, patched block by block off the GUI thread."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from osgeo import gdal

from ...export.geotiff import NO_DATA
from ...kernel import Heights
from ...render.mosaic import COARSEST, BlockKey, Mosaic
from ...render.painter import Painted
from ...surface import TILE, TileKey
from ...surface.tiles import TileBox
from .colours import FILLED_OPACITY
from .raster_files import RasterFiles

BANDS = ("values", "opacity", "shade", "contoured")
_BLOCK = 128
_MOST_BLOCKS = 64**2  # past 8,192² pixels the map shows coarser cells than the survey holds
_MOST_BLOCKS_IN_MEMORY = 12**2
_OVERVIEWS = (2, 4, 8)  # or QGIS would read every cell to draw the whole of a large survey
_OPTIONS = ["TILED=YES", f"BLOCKXSIZE={_BLOCK}", f"BLOCKYSIZE={_BLOCK}"]
_OPTIONS += ["SPARSE_OK=TRUE", "INTERLEAVE=BAND"]
_NO_BOX = TileBox(0, 0, 0, 0)


class LiveRaster:
    def __init__(self, crs_wkt: str, cell_m: float, files: RasterFiles) -> None:
        self.path = ""
        self._crs_wkt, self._cell_m, self._files = crs_wkt, cell_m, files
        self._mosaic = Mosaic(_BLOCK, 1, NO_DATA)
        self._box = _NO_BOX  # in blocks

    def update(
        self,
        tiles: Mapping[TileKey, Painted],
        changed: Mapping[TileKey, Painted],
        water_level_m: float | None,
        cancelled: Callable[[], bool],
    ) -> None:
        """If the disk is full, the raster is created again in memory."""
        try:
            self._update(tiles, changed, water_level_m, cancelled)
        except RuntimeError:
            self._files.use_memory()
            self._box = _NO_BOX
            self._update(tiles, tiles, water_level_m, cancelled)

    def _update(
        self,
        tiles: Mapping[TileKey, Painted],
        changed: Mapping[TileKey, Painted],
        water_level_m: float | None,
        cancelled: Callable[[], bool],
    ) -> None:
        if not all(self._box.holds(self._mosaic.block_of(key)) for key in changed):
            self._grow(tiles)
            changed = tiles
        for block, keys in sorted(self._mosaic.by_block(changed).items()):
            if cancelled():
                return
            self._patch(block, {key: _bands(changed[key], water_level_m) for key in keys})

    def _patch(self, block: BlockKey, bands: Mapping[TileKey, Heights]) -> None:
        """The file is reopened for each block, or GDAL would keep them all in its cache."""
        raster = _opened(gdal.Open(self.path, gdal.GA_Update))
        gdal.ErrorReset()
        values = self._read(raster, block)
        for key, each in bands.items():
            self._mosaic.paste(values, key, each)
        self._write(raster, block, values)
        _checked(raster.FlushCache())

    def _read(self, raster: Any, block: BlockKey) -> Heights:
        across, down = self._box.from_north_west(block)
        data = _checked(raster.ReadRaster(across * _BLOCK, down * _BLOCK, _BLOCK, _BLOCK))
        return np.frombuffer(data, np.float32).reshape(-1, _BLOCK, _BLOCK).copy()

    def _write(self, raster: Any, block: BlockKey, values: Heights) -> None:
        across, down = self._box.from_north_west(block)
        raster.WriteRaster(across * _BLOCK, down * _BLOCK, _BLOCK, _BLOCK, values.tobytes())
        for level, factor in enumerate(_OVERVIEWS):
            values, side = self._mosaic.halved(values), _BLOCK // factor
            overview = raster.GetRasterBand(1).GetOverview(level).GetDataset()
            overview.WriteRaster(across * side, down * side, side, side, values.tobytes())
            _checked(overview.FlushCache())

    def _grow(self, tiles: Mapping[TileKey, Painted]) -> None:
        mosaic, corners = self._mosaic, TileBox.around(tiles).corners()
        while True:
            tight = TileBox.around(map(mosaic.block_of, corners))
            # The margin is in proportion to the size, so the raster seldom has to grow.
            across, up = tight.width // 4, tight.height // 4
            width, height = tight.width + 2 * across, tight.height + 2 * up
            if width * height <= _MOST_BLOCKS or mosaic.step == COARSEST:
                break
            mosaic = Mosaic(_BLOCK, 2 * mosaic.step, NO_DATA)
        box = TileBox(tight.column - across, tight.row - up, width, height)
        path = self._files.new(is_small=width * height <= _MOST_BLOCKS_IN_MEMORY)
        pixel_m = self._cell_m * mosaic.step
        west, _, _, north = box.bounds(pixel_m * _BLOCK / TILE)
        size = width * _BLOCK, height * _BLOCK, len(BANDS)
        raster = gdal.GetDriverByName("GTiff").Create(path, *size, gdal.GDT_Float32, _OPTIONS)
        _opened(raster).SetProjection(self._crs_wkt)
        raster.SetGeoTransform((west, pixel_m, 0, north, 0, -pixel_m))
        for number, name in enumerate(BANDS, start=1):
            raster.GetRasterBand(number).SetNoDataValue(NO_DATA)
            raster.GetRasterBand(number).SetDescription(name)
        gdal.ErrorReset()
        _checked(raster.BuildOverviews("NONE", list(_OVERVIEWS)))
        self.path, self._mosaic, self._box = path, mosaic, box


def _opened(raster: Any) -> Any:
    if raster is None:
        raise RuntimeError(gdal.GetLastErrorMsg())
    return raster


def _checked(result: Any) -> Any:
    """GDAL raises exceptions only if some plugin has turned them on."""
    if gdal.GetLastErrorType() >= gdal.CE_Failure:
        raise RuntimeError(gdal.GetLastErrorMsg())
    return result


def _bands(tile: Painted, water_level_m: float | None) -> Heights:
    heights, counts = tile.drawn.heights, tile.drawn.counts
    opacity = 255 * (FILLED_OPACITY + (1 - FILLED_OPACITY) * np.sign(counts))
    contoured = heights if water_level_m is None else water_level_m - heights
    return np.array([tile.values, opacity, tile.shade, contoured], np.float32)

"""rasterio's wheel brings a PROJ of its own, which cannot read the database of another release."""

from __future__ import annotations

import os
from importlib.util import find_spec
from pathlib import Path


def mend_proj_path() -> None:
    """Points rasterio at its own database, if QGIS, conda or PostGIS has named an unsuitable one.

    This patches a private function of rasterio, and only if rasterio would otherwise fail. The
    public way is to change PROJ_DATA, but QGIS, its child processes and pyproj need that as it is.
    """
    spec = find_spec("rasterio") if {"PROJ_DATA", "PROJ_LIB"} & set(os.environ) else None
    if not (spec and spec.origin and (own := Path(spec.origin).with_name("proj_data")).is_dir()):
        return
    import rasterio
    from rasterio import _env

    try:
        with rasterio.Env():  # inside QGIS on Linux, the wheel runs on QGIS's PROJ, and this works
            rasterio.CRS.from_epsg(4326)
    except rasterio.errors.CRSError:
        set_path = _env.set_proj_data_search_path
        set_path(str(own))
        # Each time that it opens a file, rasterio sets the path from the variables again.
        _env.set_proj_data_search_path = lambda _: None

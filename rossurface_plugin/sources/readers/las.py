"""A LAS or LAZ point cloud, ours or another program's. It is read in chunks."""

import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyproj import CRS
from pyproj.exceptions import ProjError

from ...errors import InputError, RosSurfaceError, UnknownValueError
from ...events import TableRows, VerticalReference
from ...ground.classes import BED, GROUND, NOISE_CLASSES
from ...kernel import Floats, kernel
from ...navigation.datum_shift import DEGREES, installed_transformer
from ...navigation.many_points import TOLERANCE_DEG, transformed
from ...navigation.projection import is_meant_for
from ...progress import Cancelled, never_cancelled
from ...settings import Settings
from ...surface.spacing import spacing_of
from ...text.numbers import METRES_IN
from ...units import US_FOOT, datum_in_metres
from ..facts import sounding_facts
from ..tables import SoundingFile
from ..tables.layout import with_choices
from ..tables.own_export import our_tags
from ..tables.track import local_metres
from . import LAS, Facts, format_of
from .las_crs import (
    geotiff_keys,
    stated_crs,
    stated_datum,
    stated_up_m,
    stated_xy_unit_m,
    unit_name,
)
from .las_header import can_be_read_in_parallel, check_whole, opened

_CHUNK_POINTS, _SAMPLE_POINTS = 200_000, 100_000
_PROBES, _PROBE_POINTS, _LAZ_CHUNK = 16, 10_000, 50_000
_PLACE_LAYERS = "Z", "CLASSIFICATION", "FLAGS"  # with x and y, these decide which points are used
_CRS_CHECK_STEP = 100
_FARTHEST_M = 12_000.0  # from sea level
# LAS counts GPS seconds from 1980, less a thousand million. GPS has led UTC by 18 s since 2017.
_LAS_TO_UNIX_S, _WEEK_S = 1e9 + 315_964_800 - 18, 604_800


def recognises(head: bytes) -> bool:
    return head.startswith(b"LASF")


def read(path: Path, settings: Settings, cancelled: Cancelled = never_cancelled) -> "PointCloud":
    return PointCloud(path, with_choices(settings, path.name))


def describe(path: Path, settings: Settings) -> Facts:
    return sounding_facts(read(path, settings), settings)


def exported_grid(paths: Iterable[Path]) -> dict[str, Any]:
    """Returns the cell size and the CRS, if all these files are our own exports of one grid."""
    grids = []
    try:
        for path in paths:
            if format_of(path) is LAS:
                with opened(path) as reader:
                    tags = _our_tags(reader.header)
            else:
                tags = our_tags(path)
            crs = None if "REPROJECTED_FROM" in tags else tags["CRS"]
            grids.append(Settings(cell_m=json.loads(tags["SETTINGS"])["cell_m"], crs=crs))
    except (RosSurfaceError, OSError, KeyError, ValueError, TypeError):  # reading will say why
        return {}
    return {"cell_m": grids[0].cell_m, "crs": grids[0].crs} if len(set(grids)) == 1 else {}


class PointCloud(SoundingFile):
    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__(path=path)
        with opened(path, ["CLASSIFICATION"]) as reader:
            header = reader.header
            check_whole(header, path)
            self._is_parallel = can_be_read_in_parallel(header, path, _CHUNK_POINTS)
            self._is_ours = bool(tags := _our_tags(header))
            # Among our own points, a bed may lie beside a bank that has no class.
            self._marks = (GROUND,) if self._is_ours else (GROUND, BED)
            self._may_use_classes = settings.ground == "auto"
            self._uses_classes = self._may_use_classes and _has_class(reader, self._marks)
        self._count = int(header.point_count)
        self._has_dates = bool(header.global_encoding.gps_time_type)
        keys = geotiff_keys(header)
        stated = stated_crs(header, keys)
        crs = self._choose_crs(stated, settings.table_crs)
        self._crs = crs.to_2d().to_wkt()
        # A file in feet may name the metric form of its CRS, and its unit in a key of its own.
        crs_unit_m = crs.axis_info[0].unit_conversion_factor if crs.is_projected else 1.0
        xy_unit_m = stated_xy_unit_m(keys) if stated and crs.is_projected else None
        self._xy_scale = (xy_unit_m or crs_unit_m) / crs_unit_m
        up_m = stated_up_m(stated or crs, keys)
        self._up_m = self._choose_up_m(up_m, xy_unit_m or crs_unit_m, settings)
        self.vertical_datum, self._datum_code = stated_datum(stated or crs, keys)
        self._datum = f"metres above {self.vertical_datum}" if self.vertical_datum else ""
        self._datum = datum_in_metres(str(tags.get("VERTICAL_REFERENCE", self._datum)))[:300]
        if self.vertical_datum:
            self.assumed.append(f"heights above {self.vertical_datum}")
        if self._uses_classes:
            self.assumed.append("only its ground class in the surface")
        try:
            self._to_degrees = installed_transformer(crs.to_2d(), DEGREES)
        except ProjError:
            raise InputError(f"{path} is in {crs.name}, which is no CRS of the Earth.") from None
        first = next(self._chunks(_PLACE_LAYERS)).part(slice(None, None, _CRS_CHECK_STEP))
        if not is_meant_for(crs, np.median(first.longitudes), np.median(first.latitudes)):
            self.warnings.append(f"{path.name} lies far outside {crs.name}. Check its CRS.")

    @property
    def vertical_reference(self) -> VerticalReference:
        return VerticalReference.TABLE

    def __len__(self) -> int:
        return self._count

    def chunks(self) -> Iterator[TableRows]:
        extra = ["ALL_EXTRA_BYTES"] if self._is_ours else []
        return self._chunks([*_PLACE_LAYERS, "INTENSITY", "GPS_TIME", *extra])

    def _chunks(self, layers: Collection[str]) -> Iterator[TableRows]:
        self.skipped.clear()
        with opened(self.path, layers, self._is_parallel) as reader:
            for points in reader.chunk_iterator(_CHUNK_POINTS):
                if len((rows := self._rows(points)).down_m):
                    yield rows
        if self.skipped.total() == self._count:
            raise InputError(" ".join([f"{self.path} has no usable points.", *self.all_warnings]))

    def spacing_sample(self, cancelled: Cancelled) -> Floats:
        """Returns the points around one place, because a file's first ones may be an overview.

        It stops early once they are so dense that more could not make the cells finer.
        """
        sample, centre = np.empty((0, 2)), None
        for number, rows in enumerate(self._chunks(_PLACE_LAYERS)):
            sample = np.concatenate([sample, np.column_stack([rows.longitudes, rows.latitudes])])
            centre = sample[len(sample) // 2] if centre is None else centre
            if len(sample) > _SAMPLE_POINTS:
                distances = np.hypot(*(sample - centre).T)
                sample = sample[np.argpartition(distances, _SAMPLE_POINTS)[:_SAMPLE_POINTS]]
            is_tested = (number + 1).bit_count() == 1  # ever more seldom
            if cancelled() or (is_tested and spacing_of(local_metres(*sample.T)).is_dense):
                break
        return sample

    def _choose_crs(self, stated: CRS | None, typed: str | None) -> CRS:
        if not (crs := stated or (CRS(typed) if typed else None)):
            raise InputError(
                f"{self.path} does not say which CRS its points are in. Give the Table CRS "
                "(--table-crs), such as EPSG:32632."
            )
        if typed and not crs.to_2d().equals(CRS(typed).to_2d(), ignore_axis_order=True):
            self.warnings.append(
                f"{self.path.name} has its own CRS, so the Table CRS (--table-crs) was not used."
            )
        self.assumed.append(f"positions in {crs.name}")
        return crs

    def _choose_up_m(self, stated_m: float | None, xy_unit_m: float, settings: Settings) -> float:
        """Returns the metres of height in one unit of z, which is negative if z counts down."""
        name, typed_m = self.path.name, METRES_IN.get(settings.depth_unit)
        up_m = stated_m or typed_m or xy_unit_m
        unit = unit_name(abs(up_m))
        if stated_m and typed_m and unit != unit_name(typed_m):
            self.warnings.append(
                f"{name} has its own unit of height, so the Depth unit (--depth-unit) was not used."
            )
        if not (stated_m or typed_m) and unit != "m":
            if settings.unknowns == "ask":  # photogrammetry often leaves such heights in metres
                own = "us-ft" if abs(up_m - US_FOOT.metres) < 1e-8 else "ft"
                raise UnknownValueError(
                    f"{self.path} gives no unit of height, and its x and y are in {unit}. Set the "
                    f"Depth unit (--depth-unit) to {own} or m.",
                    "depth_unit",
                    (own, "m"),
                )
            self.warnings.append(
                f"{name} gives no unit of height, so its heights were read in {unit}, like its x "
                "and y. If that is wrong, set the Depth unit (--depth-unit)."
            )
        self.assumed.append(f"{'elevations' if up_m > 0 else 'depths under its datum'} in {unit}")
        return up_m

    def _rows(self, points: Any) -> TableRows:
        x, y, heights_m = map(np.asarray, (points.x, points.y, points.z))
        for column, scale in ((x, self._xy_scale), (y, self._xy_scale), (heights_m, self._up_m)):
            if scale != 1:
                column *= scale
        longitudes, latitudes = transformed(self._to_degrees.transform, x, y, TOLERANCE_DEG)
        classes = np.array(points.classification, np.uint8)
        reasons = {
            "withheld": np.asarray(points.withheld, bool),
            "classified as noise": np.isin(classes, NOISE_CLASSES),
            "filled by interpolation": self._is_ours and np.asarray(points.synthetic, bool),
            "off the Earth": _are_off_the_earth(longitudes, latitudes, heights_m),
        }
        is_good = np.ones(len(x), bool)
        if self._may_use_classes and not self._uses_classes and GROUND in classes:
            raise InputError(
                f"Only a small part of {self.path.name} has a ground class. To find the bare "
                "ground, set Ground (--ground) to on. To use all points, set it to off."
            )
        for reason, is_bad in reasons.items():
            if np.any(is_bad):
                self.skipped[f"points {reason}"] += int(np.count_nonzero(is_good & is_bad))
                is_good &= np.logical_not(is_bad)
        return TableRows(
            0.0,
            self.path.name,
            self.vertical_reference,
            longitudes,
            latitudes,
            down_m=-heights_m,
            tops_m=np.zeros(len(x)),
            confidences=np.full(len(x), np.nan),
            times_s=self._unix_times_s(points),
            are_depths=False,
            intensities=self._intensities(points),
            datum=self._datum,
            classes=classes if self._uses_classes else None,
            datum_code=self._datum_code,
            crs=self._crs,
        ).part(slice(None) if is_good.all() else is_good)

    def _intensities(self, points: Any) -> NDArray[Any]:
        if self._is_ours and "backscatter" in points.point_format.dimension_names:
            return np.asarray(points["backscatter"], float)
        intensities = np.array(points.intensity, np.float32)
        intensities[intensities == 0] = np.nan  # 0 is "not given"
        return intensities

    def _unix_times_s(self, points: Any) -> Floats:
        """Seconds of the GPS week have no date. Some headers claim them for times that have one."""
        if "gps_time" not in points.point_format.dimension_names:
            return np.full(len(points), np.nan)
        return _to_unix(np.array(points.gps_time), 0.0 if self._has_dates else 2.0 * _WEEK_S)


@kernel
def _to_unix(times_s: Floats, undated_s: float) -> Floats:
    """Converts the times in place. Those within `undated_s` of zero become NaN."""
    for at in range(len(times_s)):
        is_dated = undated_s < abs(times_s[at]) < 1e9
        times_s[at] = times_s[at] + _LAS_TO_UNIX_S if is_dated else np.nan
    return times_s


@kernel
def _are_off_the_earth(
    longitudes: Floats, latitudes: Floats, heights_m: Floats
) -> NDArray[np.bool_]:
    is_off = np.empty(len(heights_m), np.bool_)
    for at in range(len(is_off)):
        is_on_earth = (abs(latitudes[at]) <= 90) & (abs(longitudes[at]) <= 360)
        is_off[at] = not (is_on_earth & (abs(heights_m[at]) < _FARTHEST_M))
    return is_off


def _has_class(reader: Any, classes: tuple[int, ...]) -> bool:
    """Reads a small file whole, and a large one at places that are quick to reach."""
    count = int(reader.header.point_count)
    if count <= _CHUNK_POINTS:
        return bool(np.isin(reader.read_points(count).classification, classes).any())
    for chunk in np.unique(np.linspace(0, (count - 1) // _LAZ_CHUNK, _PROBES).astype(int)):
        reader.seek(int(chunk) * _LAZ_CHUNK)
        if np.isin(reader.read_points(_PROBE_POINTS).classification, classes).any():
            return True
    return False


def _our_tags(header: Any) -> Any:
    return next((json.loads(each.record_data) for each in header.vlrs.get_by_id("ROS Surface")), {})

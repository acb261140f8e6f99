"""A LAS or LAZ point cloud, ours or another program's. It is read in chunks."""

import json
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from pyproj import CRS
from pyproj.database import get_units_map
from pyproj.exceptions import ProjError

from ...errors import InputError, RosSurfaceError, UnknownValueError
from ...events import ELLIPSOID, TableRows, VerticalReference
from ...ground.classes import BED, GROUND, NOISE_CLASSES
from ...kernel import Floats
from ...navigation.datum_shift import DEGREES, installed_transformer
from ...navigation.many_points import TOLERANCE_DEG, transformed
from ...navigation.projection import is_meant_for
from ...progress import Cancelled, never_cancelled
from ...settings import Settings
from ...text.numbers import METRES_IN
from ...units import US_FOOT, datum_in_metres
from ..facts import sounding_facts
from ..tables import SoundingFile
from ..tables.layout import with_choices
from ..tables.own_export import our_tags
from . import LAS, Facts, format_of
from .laz_chunks import are_chunks_sound

_CHUNK_POINTS, _SAMPLE_POINTS = 200_000, 100_000
_MOST_RECORDS = 10_000
_PROBES, _PROBE_POINTS, _LAZ_CHUNK = 16, 10_000, 50_000
_FARTHEST_M = 12_000.0  # from sea level
# LAS counts GPS seconds from 1980, less a thousand million. GPS has led UTC by 18 s since 2017.
_LAS_TO_UNIX_S, _WEEK_S = 1e9 + 315_964_800 - 18, 604_800
# The GeoTIFF keys, which hold the CRS before LAS 1.4, and their values that are EPSG codes.
_MODEL_KEY, _PROJECTED_KEY, _XY_UNIT_KEY, _VERTICAL_KEY, _Z_UNIT_KEY = 1024, 3072, 3076, 4096, 4099
_PROJECTED_MODEL = 1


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
                with _opened(path) as reader:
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
        with _opened(path) as reader:
            header = reader.header
            _check_whole(header, path)
            self._is_parallel = _can_be_read_in_parallel(header, path)
            self._is_ours = bool(tags := _our_tags(header))
            # Among our own points, a bed may lie beside a bank that has no class.
            self._marks = (GROUND,) if self._is_ours else (GROUND, BED)
            self._may_use_classes = settings.ground == "auto"
            self._uses_classes = self._may_use_classes and _has_class(reader, self._marks)
        self._count = int(header.point_count)
        self._has_dates = bool(header.global_encoding.gps_time_type)
        keys = _geotiff_keys(header)
        stated = _stated_crs(header, keys)
        crs = self._choose_crs(stated, settings.table_crs)
        self._crs = crs.to_2d().to_wkt()
        # A file in feet may name the metric form of its CRS, and its unit in a key of its own.
        crs_unit_m = crs.axis_info[0].unit_conversion_factor if crs.is_projected else 1.0
        xy_unit_m = _unit_m(keys.get(_XY_UNIT_KEY)) if stated and crs.is_projected else None
        self._xy_scale = (xy_unit_m or crs_unit_m) / crs_unit_m
        up_m = _stated_up_m(stated or crs, keys)
        self._up_m = self._choose_up_m(up_m, xy_unit_m or crs_unit_m, settings)
        self.vertical_datum, self._datum_code = _stated_datum(stated or crs, keys)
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
        first = next(self.chunks())
        if not is_meant_for(crs, np.median(first.longitudes), np.median(first.latitudes)):
            self.warnings.append(f"{path.name} lies far outside {crs.name}. Check its CRS.")

    @property
    def vertical_reference(self) -> VerticalReference:
        return VerticalReference.TABLE

    def __len__(self) -> int:
        return self._count

    def chunks(self) -> Iterator[TableRows]:
        self.skipped.clear()
        with _opened(self.path, self._is_parallel) as reader:
            for points in reader.chunk_iterator(_CHUNK_POINTS):
                if len((rows := self._rows(points)).down_m):
                    yield rows
        if self.skipped.total() == self._count:
            raise InputError(" ".join([f"{self.path} has no usable points.", *self.all_warnings]))

    def spacing_sample(self, cancelled: Cancelled) -> Floats:
        """Returns the points around one place, because a file's first ones may be an overview."""
        sample, centre = np.empty((0, 2)), None
        for rows in self.chunks():
            sample = np.concatenate([sample, np.column_stack([rows.longitudes, rows.latitudes])])
            centre = sample[len(sample) // 2] if centre is None else centre
            if len(sample) > _SAMPLE_POINTS:
                distances = np.hypot(*(sample - centre).T)
                sample = sample[np.argpartition(distances, _SAMPLE_POINTS)[:_SAMPLE_POINTS]]
            if cancelled():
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
        unit = _unit_name(abs(up_m))
        if stated_m and typed_m and unit != _unit_name(typed_m):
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
        x, y = (np.asarray(each) * self._xy_scale for each in (points.x, points.y))
        longitudes, latitudes = transformed(self._to_degrees.transform, x, y, TOLERANCE_DEG)
        heights_m = np.asarray(points.z) * self._up_m
        is_on_earth = (np.abs(latitudes) <= 90) & (np.abs(longitudes) <= 360)
        classes = np.array(points.classification, np.uint8)
        reasons = {
            "withheld": np.asarray(points.withheld, bool),
            "classified as noise": np.isin(classes, NOISE_CLASSES),
            "filled by interpolation": np.asarray(points.synthetic, bool) & self._is_ours,
            "off the Earth": ~(is_on_earth & (np.abs(heights_m) < _FARTHEST_M)),
        }
        is_good = np.ones(len(x), bool)
        if self._may_use_classes and not self._uses_classes and GROUND in classes:
            raise InputError(
                f"Only a small part of {self.path.name} has a ground class. To find the bare "
                "ground, set Ground (--ground) to on. To use all points, set it to off."
            )
        for reason, is_bad in reasons.items():
            self.skipped[f"points {reason}"] += int(np.count_nonzero(is_good & is_bad))
            is_good &= ~is_bad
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

    def _intensities(self, points: Any) -> Floats:
        if self._is_ours and "backscatter" in points.point_format.dimension_names:
            return np.asarray(points["backscatter"], float)
        return np.where(points.intensity, points.intensity, np.nan)  # 0 is "not given"

    def _unix_times_s(self, points: Any) -> Floats:
        """Seconds of the GPS week have no date. Some headers claim them for times that have one."""
        if "gps_time" not in points.point_format.dimension_names:
            return np.full(len(points), np.nan)
        gps_s = np.asarray(points.gps_time)
        is_dated = (gps_s != 0) if self._has_dates else (np.abs(gps_s) > 2 * _WEEK_S)
        return np.where(is_dated & (np.abs(gps_s) < 1e9), gps_s + _LAS_TO_UNIX_S, np.nan)


@contextmanager
def _opened(path: Path, is_parallel: bool = False) -> Iterator[Any]:
    import laspy  # slow to import, and every log and table is first offered to this reader

    try:
        _check_record_counts(path)
        backend = laspy.LazBackend.LazrsParallel if is_parallel else laspy.LazBackend.Lazrs
        with laspy.open(path, laz_backend=backend) as reader:
            yield reader
    except RosSurfaceError:
        raise
    except Exception:  # the libraries raise many kinds of error on a damaged file
        raise _damaged(path) from None


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is cut short or damaged. Copy it or export it again.")


def _check_record_counts(path: Path) -> None:
    """laspy would try for hours to read as many header records as a damaged count says."""
    with path.open("rb") as stream:
        head = stream.read(247)
    (records,) = struct.unpack_from("<I", head, 100)
    if head[25] >= 4:  # LAS 1.4 also has extended records
        records += struct.unpack_from("<I", head, 243)[0]
    if records > _MOST_RECORDS:
        raise _damaged(path)


def _check_whole(header: Any, path: Path) -> None:
    """laspy would read a cut LAS in silence."""
    if header.are_points_compressed:
        with path.open("rb") as stream:
            is_whole = are_chunks_sound(stream, header)
    else:
        end = header.offset_to_point_data + header.point_count * header.point_format.size
        is_whole = end <= path.stat().st_size
    if not is_whole:
        raise _damaged(path)


def _can_be_read_in_parallel(header: Any, path: Path) -> bool:
    """The parallel decompressor trusts the index, and a damaged one would abort the process."""
    import lazrs

    if not (header.are_points_compressed and header.point_count > _CHUNK_POINTS):
        return False
    with path.open("rb") as stream:
        stream.seek(header.offset_to_point_data)
        layout = lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data)
        index = lazrs.read_chunk_table(stream, layout)
    points, sizes = [count for count, _ in index], [size for _, size in index]
    is_whole = sum(points) >= header.point_count and sum(sizes) <= path.stat().st_size
    return is_whole and min(sizes) > 0 and max(points) <= _CHUNK_POINTS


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


def _geotiff_keys(header: Any) -> dict[int, int]:
    """Returns none if the header says that its WKT is what counts."""
    if header.global_encoding.wkt:
        return {}
    directories = header.vlrs.get("GeoKeyDirectoryVlr")
    return {key.id: key.value_offset for each in directories for key in each.geo_keys}


def _stated_crs(header: Any, keys: dict[int, int]) -> CRS | None:
    with suppress(ProjError):
        crs: CRS | None = header.parse_crs()
        # For a projection with no EPSG code, laspy returns only the geographic CRS under it.
        is_projected = _PROJECTED_KEY in keys or keys.get(_MODEL_KEY) == _PROJECTED_MODEL
        if crs and (crs.is_projected or (crs.is_geographic and not is_projected)):
            return crs
    return None


def _vertical_crs(crs: CRS, keys: dict[int, int]) -> CRS | None:
    if crs.is_compound:
        return crs.sub_crs_list[-1]
    with suppress(ProjError, KeyError):
        return CRS.from_epsg(keys[_VERTICAL_KEY])
    return None


def _stated_datum(crs: CRS, keys: dict[int, int]) -> tuple[str, str]:
    """Returns what the heights count from: in words, and as `TableRows.datum_code` has it."""
    vertical = _vertical_crs(crs, keys)
    if vertical and vertical.is_bound:
        vertical = vertical.source_crs
    if vertical and vertical.is_vertical and vertical.datum:
        if (name := vertical.datum.name[:100]) == ELLIPSOID:
            return name, ELLIPSOID
        code = vertical.to_epsg()
        return ("" if "unknown" in name.lower() else name), f"EPSG:{code}" if code else ""
    if len(crs.axis_info) == 3 and not crs.is_compound:
        return ELLIPSOID, ELLIPSOID
    return "", ""


def _stated_up_m(crs: CRS, keys: dict[int, int]) -> float | None:
    axes = crs.axis_info[2:]
    if not axes and (vertical := _vertical_crs(crs, keys)):
        axes = vertical.axis_info
    unit_m = _unit_m(keys.get(_Z_UNIT_KEY))
    for axis in axes:
        if axis.direction in ("up", "down"):
            return (unit_m or axis.unit_conversion_factor) * (1 if axis.direction == "up" else -1)
    return unit_m


def _unit_m(epsg_code: int | None) -> float | None:
    units = get_units_map("EPSG", "linear").values()
    return next((each.conv_factor for each in units if each.code == str(epsg_code)), None)


def _unit_name(metres: float) -> str:
    names = (name for name, each in METRES_IN.items() if abs(each / metres - 1) < 1e-4)
    return next(names, f"units of {metres:g} m")

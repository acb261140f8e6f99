"""What heights are measured from, and where the water stands."""

from collections.abc import Iterator

from ..events import ELLIPSOID, GeodeticPosition, KeyedWarning, TableRows, VerticalReference
from ..kernel import Floats
from ..navigation.vehicle import Vehicle
from ..sensors import PointStatus
from ..settings import Settings

_SURVEYED = VerticalReference.TABLE, VerticalReference.CHART
_OF_THE_WHOLE = "no tide", "other level", "tides' datums"
_OTHER_ZERO = (
    "The sensor's soundings were left out, because the files count their heights from another "
    "zero. Give the Water level (--water-level) that ties them together, or open them separately."
)


class Datum:
    """The zero of heights. Home moves at each arming, so the first home in use is kept."""

    moves = False  # against the autopilot's altitude, so that each scan must `follow` it

    def __init__(self, settings: Settings) -> None:
        self.is_ellipsoidal = False  # Earth-centred points, and no receiver to give the geoid
        self.follows_water = self._is_afloat = settings.vertical == "water"
        self.problem = ""  # why `follow` last failed
        self._is_surveyed, self._earlier_fault = settings.has_datum, ""
        self._zero = (
            "in the datum of the fixed pose's altitude"
            if settings.pose
            else "above the vehicle's local zero"
            if settings.is_relative
            else "above the autopilot's sea level (no surveyed datum)"
        )
        self._zero_name = "" if settings.pose else None
        self._table_zero: VerticalReference | None = None  # where a table began the surface
        self._has_other_zero = False  # the last scan did not fit that table's heights
        self._table_datum = ""  # as that table describes it
        self.table_codes: set[str] = set()  # each table's vertical CRS, or ""
        self._typed_m = settings.water_level_m
        self._waterline_m = settings.waterline_m
        self._water_at_home_m: float | None = None  # in the autopilot's heights

    def configure(self, settings: Settings, is_afloat: bool) -> None:
        """Takes the automatic settings, which are known only once the vehicle has reported."""
        self.follows_water, self._is_afloat = settings.vertical == "water", is_afloat
        self._waterline_m = settings.waterline_m

    @property
    def water_level_m(self) -> float | None:
        """Returns the water level in the surface's heights, or None on land."""
        if self.is_ellipsoidal:
            return None
        if self._typed_m is None and (self._is_afloat or self._table_zero):
            return self._water_at_home_m
        return self._typed_m

    @property
    def description(self) -> str:
        if self.is_ellipsoidal:
            return "metres above the WGS 84 ellipsoid"
        if self._typed_m is not None:
            return f"metres in the datum of the typed water level, {self._typed_m:.3f} m"
        if self._table_datum:
            return self._table_datum
        if self._table_zero:
            is_level = self._table_zero is not VerticalReference.TABLE
            return f"metres {'above' if is_level else 'in'} {self._table_zero.value}"
        level_m = self.water_level_m
        water = "water held at" if self.follows_water else "the water at home at"
        held = "" if level_m is None else f", {water} {level_m:.3f} m"
        return f"metres {self._zero}{held}"

    @property
    def name(self) -> str | None:
        """Returns "" for a surveyed datum whose name is unknown, and None if there is none."""
        if self.is_ellipsoidal:
            return ELLIPSOID
        if self._typed_m is not None or self._table_zero in _SURVEYED:
            return min(self.table_codes) if len(self.table_codes) == 1 else ""
        return None if self._table_zero else self._zero_name

    @property
    def needs_home(self) -> bool:
        return self.vehicle_height() is None

    @property
    def fault(self) -> str:
        """Returns why the surface is incomplete, if it is."""
        return self._earlier_fault or (_OTHER_ZERO if self._has_other_zero else "")

    def active_warnings(self) -> Iterator[KeyedWarning]:
        """Returns each warning with its kind."""
        if self.fault:
            yield "no tide", self.fault

    def lasting_warnings(self) -> Iterator[KeyedWarning]:
        """Returns the warnings on heights that must outlast this session."""
        return (each for each in self.active_warnings() if each[0] not in _OF_THE_WHOLE)

    def _typed_level_warnings(
        self, water_m: float | None, within_m: float
    ) -> Iterator[KeyedWarning]:
        """Checks a level that only sets the zero of depths. 0 is a chart datum."""
        if self._typed_m and water_m is not None and abs(self._typed_m - water_m) > within_m:
            yield (
                "other level",
                f"Depths count from the typed Water level, {self._typed_m:.2f} m, but the water "
                f"was at {water_m:.2f} m: empty it, or check that both are in one datum.",
            )

    def continue_from(self, earlier: "Datum") -> None:
        """Joins another day. With no datum of its own, its water level is taken as unchanged."""
        self.is_ellipsoidal, self._table_zero = earlier.is_ellipsoidal, earlier._table_zero
        self._earlier_fault, self._table_datum = earlier.fault, earlier._table_datum
        self.table_codes |= earlier.table_codes
        if not self._is_surveyed:
            self._water_at_home_m = earlier._water_at_home_m

    def is_ready(self, vehicle: Vehicle) -> bool:
        return True

    def follow(self, vehicle: Vehicle, ground_s: float, uptime_s: float | None) -> PointStatus:
        """Updates the heights to this moment, or returns why there are none."""
        return PointStatus.KEPT

    def levels_under(self, table: TableRows) -> Floats | float:
        """Returns the water level at each row, or NaN where it is unknown."""
        return self.water_level_m or 0.0

    def water_now_m(self) -> float | None:
        if self.follows_water:
            return self.water_level_m
        shift_m, home_m = self.shift_m(), self._water_at_home_m
        return None if shift_m is None or home_m is None else home_m + shift_m

    def admit_scan(self, on_ellipsoid: bool, has_heights: bool) -> bool:
        """Returns whether the scan's heights fit the surface, which has one datum only."""
        if has_heights and on_ellipsoid != self.is_ellipsoidal:
            return False
        is_afloat = self._table_zero is VerticalReference.WATER and self.follows_water
        self._has_other_zero = bool(self._table_zero) and not is_afloat
        if self._has_other_zero:
            return False
        self.is_ellipsoidal = on_ellipsoid
        return True

    def admit_table(
        self,
        zero: VerticalReference,
        has_heights: bool,
        datum: str = "",
        water_m: float | None = None,
    ) -> bool:
        """Returns whether the table's heights fit. An empty surface takes the table's zero.

        A table may describe its own `datum`, and give the water level in it.
        """
        if self._is_surveyed:
            return not self.is_ellipsoidal
        is_water = zero is VerticalReference.WATER
        if not has_heights:
            has_depths = is_water or zero is VerticalReference.CHART
            self._table_zero, self._water_at_home_m = zero, 0.0 if has_depths else water_m
            self._table_datum = datum
        return zero is self._table_zero or (is_water and self.water_level_m is not None)

    def follow_ros_fixes(self) -> None:
        self._zero = "above the WGS 84 ellipsoid, as NavSatFix has it"
        self._zero_name = ELLIPSOID

    def hold(self, home: GeodeticPosition | None) -> None:
        if home and self._water_at_home_m is None and not self._table_zero:
            self._water_at_home_m = home.altitude_m - self._waterline_m

    def shift_m(self) -> float | None:
        """Returns what to add to the autopilot's heights, or None until home is known."""
        if self._typed_m is None:
            return 0.0
        return None if self._water_at_home_m is None else self._typed_m - self._water_at_home_m

    def shift_from_ellipsoid_m(self, receivers_geoid_m: float) -> float | None:
        shift_m = self.shift_m()
        return None if shift_m is None else shift_m - receivers_geoid_m

    def vehicle_height(self) -> tuple[float, float] | None:
        """Height = gain × the autopilot's altitude + offset. None until home is known."""
        if self.follows_water:
            level_m = self.water_now_m()
            return None if level_m is None else (0.0, level_m + self._waterline_m)
        shift_m = self.shift_m()
        return None if shift_m is None else (1.0, shift_m)

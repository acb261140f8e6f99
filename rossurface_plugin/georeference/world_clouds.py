"""Places the clouds that are already in a world frame, such as a SLAM's map."""

from ..kernel import Floats
from ..navigation.frames import Frame, is_slams_own
from ..navigation.projection import MapProjection
from ..navigation.vehicle import Vehicle
from ..sensors import PointStatus, Scan
from ..settings import SettingsInForce
from . import world_points
from .datum import Datum
from .fixed_pose import FixedPose


class NoPositionError(Exception):
    """Ends the georeferencing of one scan. Its argument is the status of the scan's points."""


class WorldClouds:
    def __init__(
        self,
        settings: SettingsInForce,
        vehicle: Vehicle,
        projection: MapProjection,
        fixed: FixedPose | None,
    ) -> None:
        self.has_guessed_slam_frame = False
        self._settings, self._vehicle, self._projection = settings, vehicle, projection
        self._fixed, self._centre = fixed, world_points.CloudCentre()

    def place(self, scan: Scan, frame: Frame, datum: Datum) -> Floats:
        centre = self._centre.find(scan, self._settings.range_m[1])
        if not scan.kept:
            raise NoPositionError(PointStatus.WILD)
        if self._vehicle.track:
            xyz = world_points.place_locally(scan, centre, frame, datum.shift_m() or 0.0)
        else:
            tangent, shift_m = self._tangent(scan, frame, centre, datum)
            if shift_m is None:
                raise NoPositionError(PointStatus.NO_HOME)
            xyz = world_points.place(scan, centre, tangent, self._projection, shift_m)
        if xyz is None:
            raise NoPositionError(PointStatus.WILD)
        return xyz

    def _tangent(
        self, scan: Scan, frame: Frame, centre: Floats, datum: Datum
    ) -> tuple[world_points.Tangent | None, float | None]:
        """Returns the world frame at the cloud's centre, and what to add to its heights."""
        vehicle = self._vehicle
        if frame is Frame.ECEF:
            if vehicle.geoid_m is None or datum.is_ellipsoidal:
                return world_points.earth_tangent(centre), 0.0
            return world_points.earth_tangent(centre), datum.shift_from_ellipsoid_m(vehicle.geoid_m)
        if not (origin := self._fixed.place if self._fixed else vehicle.world_origin()):
            return None, None
        self.has_guessed_slam_frame |= self._settings.frame == "auto" and is_slams_own(scan)
        correction = None if self._fixed or is_slams_own(scan) else vehicle.local_correction
        return world_points.local_tangent(centre, frame, origin, correction), datum.shift_m()

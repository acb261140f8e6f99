"""A vehicle over a sloping plane. Its geometry is scipy's and PROJ's, and none of it ours."""

from dataclasses import dataclass

import numpy as np
from pyproj import CRS, Transformer
from scipy.spatial.transform import Rotation

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.settings import Settings
from support import messages

EPOCH = 1_800_000_000.0
GRADIENT = np.array([0.25, -0.15])  # steep, so that a horizontal error shows in height
DEPTH = 20.0
ANGLES = np.radians(np.linspace(-45, 45, 61))


def swap(vector):
    """NED to ENU, and back."""
    return np.asarray(vector)[..., [1, 0, 2]] * [1, 1, -1]


def turn(roll_pitch_yaw):
    return Rotation.from_euler("ZYX", np.asarray(roll_pitch_yaw)[..., ::-1])


@dataclass
class Voyage:
    latitude: float = 60.2
    longitude: float = 5.9  # at a zone's edge, where grid north is 2.5° off
    altitude: float = 100.0
    mount: tuple = (0, -90, 0)
    lever: tuple = (0.5, -0.3, 0.4)
    boot_ms: int = 50_000
    rate: float = 1.0

    def __post_init__(self):
        self.crs = CRS(proj="aeqd", lat_0=self.latitude, lon_0=self.longitude, datum="WGS84")
        self.to_degrees = Transformer.from_crs(self.crs, "EPSG:4326", always_xy=True).transform

    def position(self, time):
        return np.stack([1.5 * time, 4 * np.sin(time / 3), 0 * time], axis=-1)

    def euler(self, time):
        """The yaw passes ±180° every few seconds."""
        yaw = (1.1 * time + np.pi) % (2 * np.pi) - np.pi
        return np.stack([0.12 * np.sin(2 * time), 0.08 * np.cos(1.3 * time), yaw], axis=-1)

    def place(self, east=0.0, north=0.0, up=0.0):
        longitude, latitude = self.to_degrees(east, north)
        return events.GeodeticPosition(latitude, longitude, self.altitude + up)

    def arrival(self, time):
        return EPOCH + time / self.rate

    def telemetry(self, start=0.0, end=12.0, climb=0.0):
        """`climb` is a false rise of the altitude, in metres a second."""
        times = np.arange(round(start * 10), round(end * 10)) / 10
        steps = turn(self.euler(times - 1e-4)).inv() * turn(self.euler(times + 1e-4))
        velocities = swap(self.position(times + 1e-4) - self.position(times - 1e-4)) / 2e-4
        motion = self.position(times), self.euler(times), steps.as_rotvec() / 2e-4, velocities
        result = [events.Heartbeat(self.arrival(start), 1)]
        for time, position, euler, rates, velocity in zip(times, *motion, strict=True):
            at, boot_ms = self.arrival(time), (self.boot_ms + round(time * 1000)) % 2**32
            place = self.place(*position[:2], climb * time)
            result += [
                events.Attitude(at, boot_ms, tuple(euler), tuple(rates)),
                events.Position(at, boot_ms, place, tuple(velocity.tolist())),
            ]
        return result

    def home(self, time=0.0, up=0.0):
        return events.Home(self.arrival(time), self.place(up=up))

    def ranges(self, times, directions):
        body = turn(self.euler(times))
        origin = self.position(times) + swap(body.apply(self.lever))
        ray = swap(body.apply(turn(np.radians(self.mount)).apply(directions * [1, -1, -1])))
        normal = np.append(-GRADIENT, 1)
        return -(origin @ normal + DEPTH) / (ray @ normal)

    def heard(self, time, ranges, speed=1480.0, angles=ANGLES, is_stabilised=False):
        """Returns the ranges and angles of a fan as the moving array receives its echoes."""
        across = np.column_stack([0 * angles, np.sin(angles), np.cos(angles)])
        ends = []
        for times in (np.full(len(angles), time), time + 2 * ranges / speed):
            place = swap(self.position(times)) + turn(self.euler(times)).apply(self.lever)
            hull = turn(self.euler(times) * ([0, 0, 1] if is_stabilised else 1))
            ends.append((place, hull * turn(np.radians(self.mount))))
        (start, sending), (end, hearing) = ends
        paths = start + sending.apply(across * ranges[:, None]) - end
        back = np.linalg.norm(paths, axis=1)
        return (ranges + back) / 2, np.arcsin(hearing.inv().apply(paths)[:, 1] / back)

    def pings(self, start=1.0, end=11.0, period=0.0, lag=0.0, stamp_error=0.0):
        directions = np.column_stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES])
        result = []
        for time in np.arange(start + 0.033, end - period * len(ANGLES), 0.2):
            times = time + period * np.arange(len(ANGLES))
            stamp = self.arrival(time) + stamp_error
            fields = messages.fan(self.ranges(times, directions), ANGLES, stamp, period)
            result.append(events.SensorMessage(self.arrival(times[-1]) + lag, "/sonar", fields))
        return result

    def settings(self, **values):
        usual = {"mount_deg": self.mount, "lever_frd": self.lever, "cell_m": 0.02}
        usual |= {"vertical": "vehicle", "heave": "off"}
        return Settings.for_profile("sea-bed", **usual | values)

    def run(self, stream, **values):
        engine = Engine(self.settings(**values))
        engine.run(sorted(stream, key=lambda event: event.arrival_s))
        return engine

    def local_cells(self, engine):
        """East, north and height of every measured cell."""
        x, y, height = cells(engine.surface)
        return (*Transformer.from_crs(engine.crs, self.crs, always_xy=True).transform(x, y), height)

    def errors(self, engine):
        east, north, height = self.local_cells(engine)
        return height - (self.altitude - DEPTH + GRADIENT[0] * east + GRADIENT[1] * north)


def cells(surface, band="elevation"):
    keys = sorted(surface.tiles)  # they are in the order in which they were first measured
    values = np.array([surface.band(band, key) for key in keys])
    measured = np.flatnonzero(np.isfinite(values))
    tiles, rows, columns = np.unravel_index(measured, values.shape)
    x, y = np.array(keys)[tiles].T * 32 + np.array([columns, rows]) + 0.5
    return np.array([x * surface.cell_m, y * surface.cell_m, values.ravel()[measured]])

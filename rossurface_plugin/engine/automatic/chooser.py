"""Keeps the automatic settings in step with what is known of the vehicle and the sensor."""

from dataclasses import replace

from ...events import Heartbeat
from ...navigation import Frame
from ...sensors import Scan
from ...sensors.sonar_ping import Installation
from ...settings import PROFILES, SPECS, Settings, SettingsInForce
from ...settings.groups.ping import PING_DEVICES
from .rules import VehicleFacts, check_draft, is_afloat, is_sonar, settings_in_force
from .sensor_facts import TABLE, SensorFacts

_HEIGHTS = {"water": "heights from the water", "vehicle": "heights from the vehicle's altitude"}


class SettingsChooser:
    """`in_force` is a new object after each change."""

    def __init__(self, typed: Settings) -> None:
        self._vehicle, self.sensor = VehicleFacts(), SensorFacts()
        self._source: tuple[object, ...] = ()  # what the sensor's facts are of
        self.is_at_transmission = False  # as the pings have shown, for the receive attitude
        self.configure(typed)

    def resolve(self, typed: Settings) -> SettingsInForce:
        """Returns what would be in force with these settings. Raises SettingError."""
        check_draft(typed)
        return settings_in_force(typed, self._vehicle, self.sensor)

    def configure(self, typed: Settings) -> None:
        self.in_force, self.typed = self.resolve(typed), typed
        self.has_sonar = is_sonar(PROFILES[self.in_force.profile], self._vehicle, self.sensor)
        self.is_afloat = is_afloat(typed, self._vehicle, self.has_sonar)
        self.scans_banks = self.is_afloat and self._vehicle.carries_sonar and not self.has_sonar

    def forget_sensor(self) -> None:
        self._source = ()

    def observe_vehicle(self, heartbeat: Heartbeat | None) -> None:
        vehicle = replace(VehicleFacts.of(heartbeat), carries_sonar=self._vehicle.carries_sonar)
        if vehicle != self._vehicle:
            self._vehicle = vehicle
            self._choose()

    def observe_set_up(self, carries_sonar: bool) -> None:
        self._vehicle = replace(self._vehicle, carries_sonar=carries_sonar)
        self._choose()

    def knows(self, topic: str, scan: Scan, frame: Frame, installation: Installation) -> bool:
        return (topic, scan.type_name, frame, installation) == self._source

    def observe_scan(
        self, topic: str, scan: Scan, frame: Frame, installation: Installation
    ) -> None:
        if not self.knows(topic, scan, frame, installation):
            source = topic, scan.type_name, frame, installation
            sensor = SensorFacts.of(topic, scan, frame is not Frame.SENSOR)
            self.observe_sensor(replace(sensor, installation=installation))
            self._source = source if any(sensor.direction) else ()  # it has no return yet

    def observe_sensor(self, sensor: SensorFacts) -> None:
        if sensor is not self.sensor and sensor != self.sensor:
            self.sensor, self._source = sensor, ()
            self._choose()

    def observe_table(self, kind: SensorFacts = TABLE) -> None:
        """Beside a bag or a log, a table changes nothing that was chosen for the vehicle."""
        if not self.sensor.type_name:
            self.observe_sensor(kind)

    def line(self, cell_and_fill_m: tuple[float, float] | None) -> str:
        """Says what was chosen. It is empty before the first message, or if all is typed."""
        typed, used, sensor = self.typed, self.in_force, self.sensor
        is_placed = sensor.is_file or sensor.in_world_frame
        chosen = []
        if typed.profile == "auto" and not sensor.is_file:
            chosen.append(f"profile {PROFILES[used.profile].label}")
        if typed.mount_deg is None and not is_placed:
            chosen.append(f"mount {SPECS['mount_deg'].show(used.mount_deg)}")
        if sensor.installation.lever_frd and not any(typed.lever_frd):
            chosen.append(f"lever arm {SPECS['lever_frd'].show(used.lever_frd)}")
        if typed.vertical == "auto" and not (typed.pose or sensor.is_file):
            is_tidal = typed.tide and used.vertical == "water"
            chosen.append("heights from the tide" if is_tidal else _HEIGHTS[used.vertical])
        if typed.heave == "auto" and used.vertical == "water" and not is_placed:
            chosen.append(f"heave {used.heave}")
        if typed.receive_attitude == "auto" and self.is_at_transmission:
            chosen.append("the attitude at transmission")
        if typed.cell_m is None and cell_and_fill_m:
            chosen.append(f"cells of {cell_and_fill_m[0]:g} m")
        if typed.fill_m is None and cell_and_fill_m and not typed.is_volume:
            chosen.append(f"holes filled up to {cell_and_fill_m[1]:g} m")
        if not (chosen and sensor.type_name):
            return ""
        return f"{', '.join(chosen)} (for {self._subject()})"

    def _subject(self) -> str:
        sensor, kind = self.sensor, self._vehicle.kind or ("boat" if self.is_afloat else "")
        if sensor.is_file or not kind:
            return f"this {sensor.type_name}"
        is_rangefinder = kind == "aircraft" and sensor.type_name == "echo sounder"
        name = "rangefinder" if is_rangefinder else sensor.type_name
        if self._source and self._source[0] in PING_DEVICES.values():
            name = str(self._source[0])
        return f"{'an' if kind == 'aircraft' else 'a'} {kind}'s {name}"

    def _choose(self) -> None:
        self.configure(self.typed)

"""What is known about the current job. It decides which sections each page shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...engine import Status
from ...engine.automatic.sensor_facts import TABLE
from ...engine.diagnostics.ground_status import GroundOrigin
from ...settings import PROFILES, Settings


@dataclass(frozen=True)
class JobFacts:
    """Until the first data arrives, a job counts as a swath survey of a floor under water."""

    is_live: bool = True  # False for files and recordings
    is_water: bool = True
    is_single_beam: bool = False
    is_cave: bool = False
    has_sensor: bool = True  # False for soundings that were georeferenced elsewhere
    has_data: bool = False
    uses_nmea: bool = False
    has_point_cloud: bool = False  # a LAS or LAZ file
    ground: GroundOrigin | None = None  # None unless the surface is only the ground

    @property
    def has_nmea(self) -> bool:
        return self.is_live and self.uses_nmea

    @property
    def may_have_tables(self) -> bool:
        return not self.is_live and not (self.has_data and self.has_sensor)

    @property
    def is_floor(self) -> bool:
        return not self.is_cave

    @property
    def is_bed(self) -> bool:
        """Whether the surface is a floor under water."""
        return self.is_water and self.is_floor

    @property
    def is_land(self) -> bool:
        """A file of elevations may be of a bed, so it is land only if the ground filter ran."""
        is_filtered = self.ground not in (None, GroundOrigin.FILE)
        return self.is_floor and not self.is_water and (self.has_sensor or is_filtered)

    @property
    def is_bare_ground(self) -> bool:
        return self.ground is not None

    @property
    def may_have_trees(self) -> bool:
        is_of_a_lidar = self.is_land or (self.has_point_cloud and not self.is_water)
        return is_of_a_lidar and self.is_floor and self.has_data and not self.is_bare_ground

    def updated(
        self, settings: Settings, status: Status | None, files: Sequence[Path]
    ) -> "JobFacts":
        """Keeps what the status does not tell, so that the pages stay still during a rebuild."""
        facts = replace(self, is_cave=settings.is_volume, uses_nmea=settings.uses_nmea)
        has_point_cloud = any(each.suffix.lower() in (".las", ".laz") for each in files)
        facts = replace(facts, has_point_cloud=has_point_cloud)
        if status and status.sensor_facts.type_name:
            is_file = status.sensor_facts.is_file
            has_no_level = status.has_surface and status.water_level_m is None
            has_only_heights = has_no_level and status.sensor_facts == TABLE
            origin = status.ground.origin if status.ground else None
            return replace(
                facts,
                is_water=status.is_under_water and not has_only_heights,
                is_single_beam=status.sensor_facts.is_single_beam and not is_file,
                has_sensor=self.is_live or not is_file,
                has_data=True,
                ground=origin if status.has_surface else self.ground,
            )
        if settings.links == "nmea" and self.is_live:
            return replace(facts, is_water=True, is_single_beam=True)
        if settings.profile != "auto":
            facts = replace(facts, is_water=PROFILES[settings.profile].is_sonar)
        return facts

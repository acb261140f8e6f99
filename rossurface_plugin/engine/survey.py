"""What the engine hands to an export."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pyproj import CRS

from ..georeference.height_correction import NO_HEIGHT_CORRECTION, HeightCorrection
from ..navigation.datum_shift import OF_A_PLAIN_GPS, PositionDatums
from ..settings import Settings
from ..surface import Surface
from ..surface.cave import ChunkKey, TriangleMesh
from .diagnostics.ground_status import GroundOrigin
from .unknown_values import check_known


@dataclass(frozen=True)
class Survey:
    """An immutable surface, with all that an export must say about it."""

    surface: Surface
    crs: CRS
    vertical_reference: str
    water_level_m: float | None
    settings: Settings
    shells: Mapping[ChunkKey, TriangleMesh] | None = None  # of a volume, whose `surface` is empty
    left_out: int = 0  # messages that a thinned live surface lacks
    is_unrecorded: bool = False  # some of it is in no recording, so an export is its only copy
    datum_name: str | None = ""  # as `Datum.name` gives it
    ground_origin: GroundOrigin | None = None  # None unless the surface is only the ground
    fills_under_cover: bool = False
    height_correction: HeightCorrection = NO_HEIGHT_CORRECTION  # the heights already have it
    unknown: tuple[str, ...] = ()  # the settings that the user must give, by name
    datums: PositionDatums = OF_A_PLAIN_GPS

    @property
    def is_georeferenced(self) -> bool:
        return not self.crs.is_engineering

    def stating(self, correction: HeightCorrection) -> "Survey":
        """Returns the survey with the datum that this correction of its soundings gives it."""
        return replace(
            self,
            vertical_reference=correction.description(self.vertical_reference),
            water_level_m=correction.water_level_m(self.water_level_m),
            datum_name=correction.datum_name(self.datum_name),
            height_correction=correction,
        )

    def check_known(self) -> None:
        """A surface that cannot be built again is better written with a guess than lost."""
        if not self.is_unrecorded:
            check_known(self.unknown)

    def without_reference(self) -> "Survey":
        """Drops the reference survey, so that an export cannot fail over that file."""
        return replace(self, settings=replace(self.settings, reference=None))

    def as_spare(self) -> "Survey":
        """Returns the survey for an export that saves it from being lost, and is never refused."""
        return replace(self.without_reference(), unknown=(), datums=PositionDatums())

"""Settings of a map sheet. It needs QGIS, so they have no flags."""

from dataclasses import dataclass

from ..units import LengthUnit
from .kinds import Choice, Switch, Text
from .spec import Declared, setting

# Each is the long side and the short side, in millimetres.
PAPERS = {
    "a4": (297.0, 210.0),
    "a3": (420.0, 297.0),
    "a2": (594.0, 420.0),
    "a1": (841.0, 594.0),
    "letter": (279.4, 215.9),
    "tabloid": (431.8, 279.4),
}
LONGEST_TEXT = 160


def _check_length(text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"must have at most {LONGEST_TEXT} characters")


@dataclass(frozen=True, kw_only=True)
class SheetSettings(Declared):
    # fmt: off
    title: str | None = setting(
        None, "", "Title", "Title block", Text("North Harbour", _check_length),
        "The heading of the map sheet, the report and the other PDFs.", unset="the project's")
    client: str | None = setting(
        None, "", "Client", "Title block", Text("the harbour office", _check_length),
        "Who the survey was made for.", unset="none")
    surveyor: str | None = setting(
        None, "", "Surveyor", "Title block", Text("your firm's name", _check_length),
        "Who made the survey.", unset="none")
    equipment: str | None = setting(
        None, "", "Equipment", "Title block", Text("200 kHz echo sounder, RTK", _check_length),
        "The vehicle, the sensor and the positioning.", unset="the kind of sensor")
    dates: str | None = setting(
        None, "", "Survey dates", "Title block", Text("1 to 3 June 2026", _check_length),
        "When the survey was made.", unset="from the soundings")
    paper: str | None = setting(
        None, "", "Paper", "Map sheet", Choice({name: name.title() for name in PAPERS}),
        "The size of the sheet. It is turned to whichever side gives the larger map.",
        unset="A3, or Tabloid in feet")
    is_lake_map: bool = setting(
        False, "", "Extend the bed to the shore", "Map sheet", Switch(),
        "Makes a lake map with the Shore under Reservoir, or else with the Plan page's areas.")
    # fmt: on

    def paper_for(self, unit: LengthUnit) -> str:
        return self.paper or ("a3" if unit.is_metric else "tabloid")

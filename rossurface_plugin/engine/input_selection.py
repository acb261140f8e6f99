"""Decides which link gives the pose, and which of a vehicle's echo sounders is used."""

from ..events import Depth, Link
from ..settings import Settings

_ONLY_LINKS = {"mavlink": Link.MAVLINK, "ros": Link.ROSBRIDGE}
_MOST_SOUNDERS = 16


class InputSelection:
    """It lasts as long as the links stay open."""

    def __init__(self) -> None:
        self.link_of_files: Link | None = None  # files have also chosen their sounder already
        self.sounders: set[str] = set()  # a live link often carries one under two names

    def only_link(self, settings: Settings) -> Link | None:
        """Returns the link that brings both the soundings and the pose, if one does."""
        return self.link_of_files or _ONLY_LINKS.get(settings.links)

    def accept(self, depth: Depth, settings: Settings) -> bool:
        if self.link_of_files:
            return self.link_of_files is Link.MAVLINK
        if len(self.sounders) < _MOST_SOUNDERS:
            self.sounders.add(depth.sounder)
        is_chosen = depth.sounder == (settings.sounder or min(self.sounders))
        return is_chosen and self.only_link(settings) is Link.MAVLINK

"""The errors that a user can cause. Each message gives the cause and then the remedy."""


class RosSurfaceError(Exception):
    """The base of every error that is shown to the user as it is."""


class SettingError(RosSurfaceError):
    """A setting is malformed or out of range."""


class LinkError(RosSurfaceError):
    """A link cannot be opened."""


class InputError(RosSurfaceError):
    """A file is missing, unreadable, or does not hold what the job needs."""


class DatumError(InputError):
    """Two surveys may count their heights from different zeros, and only the user can tell."""

    def __init__(self, message: str, same_shift_m: float = 0.0) -> None:
        """`same_shift_m` is the shift that applies if the two zeros are in truth the same."""
        super().__init__(message)
        self.same_shift_m = same_shift_m


class DatumShiftError(InputError):
    """The best installed shift between two horizontal datums is worse than the tolerance."""

    def __init__(
        self, cause: str, remedy: str, error_m: float, grid_urls: tuple[str, ...] = ()
    ) -> None:
        """`grid_urls` are the missing grids of a better shift."""
        super().__init__(f"{cause} {remedy}")
        self.cause, self.error_m, self.grid_urls = cause, error_m, grid_urls


class UnknownValueError(InputError):
    """The data do not give a value that the heights depend on, so the user must."""

    def __init__(self, message: str, setting: str = "", likely: tuple[str, ...] = ()) -> None:
        """`setting` is the name of the setting to give, and `likely` are its likely values."""
        super().__init__(message)
        self.setting, self.likely = setting, likely


class MessageError(RosSurfaceError):
    """One frame or message is malformed. It is counted, and the survey goes on."""


class ExportError(RosSurfaceError):
    """The surface cannot be written."""


class OverwriteError(ExportError):
    """An output would replace a file that cannot be made again."""


class UnsafeRouteError(RosSurfaceError):
    """No route is known to be safe, so no mission is written or sent."""


class CancelledError(RosSurfaceError):
    """The user stopped some work before it had a result."""

    def __init__(self) -> None:
        super().__init__("It was cancelled.")

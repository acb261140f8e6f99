"""What a patch test found, in figures and in words."""

from dataclasses import dataclass, replace
from typing import Any

from ..events import Triple
from ..navigation.mounts import angle_between, bias_between, biased, preset_and_bias
from ..settings import SPECS, Settings
from ..settings.profiles import MOUNTS

SET_UP = ("mount_deg", "bias_deg", "lever_frd", "time", "lag_ms")  # a result needs them all
_ADVICE = {
    "roll": "run one line out and back, over level ground",
    "pitch": "run one line out and back at one speed, straight up a slope or over an object",
    "yaw": "run two lines the same way, half a swath apart, with an object or a slope between them",
    "lag": "run one line twice the same way, slowly and then fast, up a slope or over an object",
}
_SINGLE_BEAM_ADVICE = _ADVICE | {
    "roll": "run one line out and back along the side of a slope, and cross it a few times",
    "yaw": "use a swath: a single beam that is turned about itself hits the same spot",
}


@dataclass(frozen=True)
class Estimate:
    """The change to one value. Angles are about the vehicle's own axes."""

    name: str
    unit: str
    change: float | None  # None if the survey lines do not reveal it
    uncertainty: float | None  # at 95 %
    advice: str = ""

    @classmethod
    def unrevealed(cls, name: str, unit: str, is_single_beam: bool) -> "Estimate":
        return cls(
            name, unit, None, None, (_SINGLE_BEAM_ADVICE if is_single_beam else _ADVICE)[name]
        )

    @property
    def label(self) -> str:
        return "Latency" if self.name == "lag" else self.name.capitalize()

    @property
    def text(self) -> str:
        if self.change is None:
            return "not revealed"
        digits, unit = (2, "°") if self.unit == "deg" else (1, " ms")
        least = max(self.uncertainty or 0, 10**-digits)
        return f"{round(self.change, digits) + 0:+.{digits}f}{unit} ± {least:.{digits}f}{unit}"


@dataclass(frozen=True)
class Calibration:
    tested: Settings
    tested_mount_deg: Triple  # as resolved if the setting is automatic, and with its biases
    mount_deg: Triple  # the whole mount that was found
    lag_ms: float
    estimates: tuple[Estimate, ...]
    before_m: float  # two thirds of the overlaps agree within this
    after_m: float
    overlaps: int
    warnings: tuple[str, ...] = ()

    @property
    def is_turned(self) -> bool:
        return self.mount_deg != self.tested_mount_deg

    @property
    def preset_deg(self) -> Triple:
        """The mount that the biases turn. Typed angles near a preset become that preset."""
        typed = self.tested
        if typed.mount_deg is None:
            return min(
                MOUNTS.values(),
                key=lambda each: angle_between(biased(each, typed.bias_deg), self.tested_mount_deg),
            )
        is_kept = not self.is_turned or typed.receiver_mount_deg  # those go with the typed angles
        return typed.mount_deg if is_kept else preset_and_bias(typed.mount_deg)[0]

    @property
    def bias_deg(self) -> Triple:
        if not self.is_turned:
            return self.tested.bias_deg
        found_deg = bias_between(self.mount_deg, self.preset_deg)
        roll, pitch, yaw = (round(each, 2) + 0 for each in found_deg)
        return roll, pitch, yaw

    @property
    def texts(self) -> dict[str, str]:
        texts = self.applied_to(self.tested).as_text()
        return {name: texts[name] for name in SET_UP}

    @property
    def flags(self) -> str:
        """Only the flags that change."""
        changed = self.applied_to(self.tested).differences(self.tested)
        if "mount_deg" in changed:  # given alone, it would end the biases
            changed.add("bias_deg")
        return " ".join(
            f"--{SPECS[n].flag} {text}" for n, text in self.texts.items() if n in changed
        )

    @property
    def has_estimates(self) -> bool:
        return any(each.change is not None for each in self.estimates)

    @property
    def conclusion(self) -> str:
        if not self.has_estimates:
            return "These survey lines reveal nothing, so nothing changes."
        if not self.is_needed:
            return "Nothing needs changing."
        if self.is_turned and self.tested_mount_deg != self.preset_deg:
            roll, pitch, yaw = self.bias_deg
            return (
                "With the correction that the mount already had, the biases are: "
                f"roll {roll:+.2f}°, pitch {pitch:+.2f}°, yaw {yaw:+.2f}°."
            )
        return ""

    @property
    def is_needed(self) -> bool:
        """Whether any value is off by more than its uncertainty."""
        return any(abs(each.change or 0) > (each.uncertainty or 0) for each in self.estimates)

    @property
    def mismatch_line(self) -> str:
        before, after = (f"{100 * each:.1f} cm" for each in (self.before_m, self.after_m))
        return f"Lines disagree by {before} before and {after} after, in {self.overlaps:,} places."

    @property
    def advice(self) -> list[str]:
        return [
            f"{each.label} is left alone. To find it, {each.advice}."
            for each in self.estimates
            if each.advice
        ]

    def was_tested_with(self, settings: Settings) -> bool:
        return settings.differences(self.tested).isdisjoint(SET_UP)

    def is_applied_in(self, settings: Settings) -> bool:
        return settings.differences(self.applied_to(self.tested)).isdisjoint(SET_UP)

    def applied_to(self, settings: Settings) -> Settings:
        """An automatic mount stays automatic."""
        mount_deg = None if self.tested.mount_deg is None else self.preset_deg
        return replace(settings, mount_deg=mount_deg, bias_deg=self.bias_deg, lag_ms=self.lag_ms)

    def lines(self, with_flags: bool = True) -> list[str]:
        table = [f"{each.label:<8}{each.text}" for each in self.estimates]
        use = f"Use {self.flags}" if self.is_needed and with_flags else ""
        return [
            each
            for each in (*table, self.mismatch_line, *self.advice, use, self.conclusion)
            if each
        ]

    def figures(self) -> dict[str, Any]:
        return {
            "mount": list(self.mount_deg),
            "preset": list(self.preset_deg),
            "bias": list(self.bias_deg),
            "lag_ms": self.lag_ms,
            "changes": {
                each.name: {
                    "revealed": each.change is not None,
                    "change": each.change,
                    "uncertainty_95": each.uncertainty,
                    "unit": each.unit,
                    "advice": each.advice or None,
                }
                for each in self.estimates
            },
            "mismatch_m": {"before": round(self.before_m, 4), "after": round(self.after_m, 4)},
            "overlaps": self.overlaps,
        }

"""The surface in 3D. A layer that is edited vanishes for a moment, so patches are swapped."""

import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from qgis.core import QgsApplication

from ...events import Triple
from ...render.cave_painter import Colouring
from ...render.legend import Legend
from ...surface.tile_cache import LazyMapping
from ...surface.tile_index import TileIndex
from ..layer_group import LayerGroup
from ..worker import Worker

# QGIS does not say when one new layer is drawn, so the old one stays until the scene is at rest.
_LEAST_OVERLAP_S, _MOST_OVERLAP_S = 0.6, 1.5
_PATCH_S = 0.07
_GRAY_SHARE = 4  # lines and see-through faces cost that much more

Unstyled = tuple[Any, Callable[[], Any]]  # a layer, and what makes its renderer on the GUI thread


@dataclass(frozen=True)
class MeshStyle:
    lines_every_m: float | None  # only in the Gray display mode
    legend: Legend | None
    opacity: float
    exaggeration: float
    budget: int
    colouring: Colouring | None  # of a cave

    @property
    def triangles(self) -> int:
        return self.budget // _GRAY_SHARE if self.lines_every_m else self.budget


@dataclass(frozen=True)
class MeshSwap:
    made: dict[Hashable, list[Unstyled]]
    triangles: Mapping[Hashable, int]  # of every current patch
    is_reduced: bool


class Builder(Protocol):
    def build(
        self,
        changed: Mapping[Any, Any],
        style: MeshStyle,
        focus: Triple,
        shown: set[Hashable],
        cancelled: Callable[[], bool],
    ) -> MeshSwap:
        """Builds layers for the patches that are not `shown`, or that have changed."""


class MeshLayers:
    def __init__(self, group: LayerGroup, builder: Builder) -> None:
        self.layer_ids: dict[Hashable, list[str]] = {}
        self.triangles, self.is_reduced = 0, False
        self._group = group
        self._builder = builder  # only the worker uses it
        self._worker: Worker[MeshSwap] = Worker("mesh")
        self._pending: TileIndex[Any] = TileIndex()  # with no 3D view, it gets every tile
        self._source: Mapping[Any, Any] = {}
        self._asked: object = None
        self._refreshed_s = 0.0
        self._swap: MeshSwap | None = None  # a swap whose layers are not all shown yet
        self._retired: dict[str, float] = {}  # replaced layers, and when they were replaced

    @property
    def is_settled(self) -> bool:
        return self._worker.is_idle and not (self._pending or self._swap or self._retired)

    def note(self, changed: Iterable[Any], source: Mapping[Any, Any]) -> None:
        """`source` has every tile or chunk, and `changed` the keys of the new ones."""
        self._pending.update((key, 1) for key in changed)
        self._source = source

    def refresh(self, style: MeshStyle, focus: Triple, is_busy: bool) -> None:
        """`is_busy` is whether a 3D view is still loading something."""
        self._swap = self._swap or self._worker.take_result()
        if self._swap:
            self._show_some(self._swap)
        self._refreshed_s = now_s = time.monotonic()
        overlap_s = _MOST_OVERLAP_S if is_busy else _LEAST_OVERLAP_S
        if spent := [each for each, at_s in self._retired.items() if now_s - at_s > overlap_s]:
            self._group.remove(spent)
            self._retired = {each: at for each, at in self._retired.items() if each not in spent}
        if not self._worker.is_free or self._swap or self._retired:
            return
        shown = {
            patch
            for patch, ids in self.layer_ids.items()
            if all(self._group.layer(each) is not None for each in ids)
        }
        if self._pending or self._asked != (style, focus) or len(shown) < len(self.layer_ids):
            changed = LazyMapping(sorted(self._pending), self._source.__getitem__)
            self._pending, self._asked = TileIndex(), (style, focus)
            self._worker.begin(partial(self._build, changed, style, focus, shown))

    def hide(self) -> None:
        if self.layer_ids or self._retired:
            self._group.remove(
                [*self._retired, *(one for ids in self.layer_ids.values() for one in ids)]
            )
            self.layer_ids, self._retired, self.triangles = {}, {}, 0
        self._asked = self._swap = None

    def close(self) -> None:
        self._worker.close()
        self.hide()

    def _build(
        self, changed: Mapping[Any, Any], style: MeshStyle, focus: Triple, shown: set[Hashable]
    ) -> MeshSwap:
        swap = self._builder.build(changed, style, focus, shown, self._worker.is_closing)
        for layers in swap.made.values():
            for layer, _ in layers:
                layer.moveToThread(QgsApplication.instance().thread())
        return swap

    def _show_some(self, swap: MeshSwap) -> None:
        """Adds a few layers, because QGIS makes an OpenGL context for each, which blocks the GUI.

        It adds more when frames are slow, or the whole swap would take far too long.
        """
        slow_s = time.monotonic() - self._refreshed_s
        for _ in range(min(1 + int(slow_s / _PATCH_S), len(swap.made))):
            patch, layers = swap.made.popitem()
            self._retire(patch)
            self.layer_ids[patch] = [self._group.add_to_3d(*each) for each in layers]
        if not swap.made:
            for patch in self.layer_ids.keys() - swap.triangles.keys():
                self._retire(patch)
            self.triangles, self.is_reduced = sum(swap.triangles.values()), swap.is_reduced
            self._swap = None

    def _retire(self, patch: Hashable) -> None:
        self._retired |= dict.fromkeys(self.layer_ids.pop(patch, ()), time.monotonic())

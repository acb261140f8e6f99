"""What stands out in the Roughness mode, as the map and the 3D view paint it."""

import numpy as np

from rossurface_plugin.engine import Engine
from rossurface_plugin.render.painter import Painter
from rossurface_plugin.render.relief import Relief
from rossurface_plugin.simulator.scenes import Scene
from rossurface_plugin.simulator.scenes.solids import Solids

from ..surveys import centres


def red_when_rough(engine: Engine, scene: Scene) -> tuple[float, list[int]]:
    """The share of the drawn cells that are fully red, and the objects that have such a cell."""
    settings, surface = engine.in_force, engine.surface
    relief = Relief(settings.cell_m, settings.fill_cells, settings.min_samples)
    painter = Painter(relief, "rough")
    tiles = painter.update(
        relief.update({key: surface.measured(key) for key in surface.tiles}), None
    )
    values = np.array([tile.values for tile in tiles.values()])
    assert painter.legend
    east, north = centres(engine, scene, list(tiles), values >= painter.legend.limits[1])
    bed = scene.bare_heights(east, north)
    numbers = [
        number
        for number, feature in enumerate(scene.features, 1)
        if (Solids(feature.solids).tops(east, north) > bed).any()
    ]
    return len(east) / np.isfinite(values).sum(), numbers

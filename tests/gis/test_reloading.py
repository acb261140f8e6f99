import runpy
import sys
from types import ModuleType

from tools.desktop import ROOT


def test_loading_the_plugin_drops_the_modules_that_qgis_left_of_an_earlier_copy(monkeypatch):
    left, foreign = "in_qgis.rossurface_plugin.sources.files", "in_qgis_too.rossurface_plugin"
    for name in (left, foreign):
        monkeypatch.setitem(sys.modules, name, ModuleType(name))
    runpy.run_path(str(ROOT / "__init__.py"), run_name="in_qgis")
    assert left not in sys.modules and foreign in sys.modules

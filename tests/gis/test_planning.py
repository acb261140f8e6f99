"""The steps are in support/planning_scripts.py."""

import json


def test_from_a_polygon_to_a_closed_gap(desktop, tmp_path):
    def square(half):
        signs = (-1, -1), (-1, 1), (1, 1), (1, -1)
        return [[45.5 + north * half, 10.65 + east * half] for north, east in signs]

    fences = [(square(0.002), True), (square(0.0001), False)]
    plan = {
        "fileType": "Plan",
        "mission": {"items": [{"complexItemType": "survey", "polygon": square(0.001)}]},
        "geoFence": {"polygons": [{"polygon": p, "inclusion": i} for p, i in fences]},
    }
    (tmp_path / "fenced.plan").write_text(json.dumps(plan))
    (tmp_path / "a.tlog").write_bytes(b"\0")
    stored = [path.name for path in desktop("planning_scripts:loop") if path.suffix == ".gpkg"]
    assert stored == ["Survey area 1.gpkg", "fenced 1.gpkg"]

"""The steps are in support/sheet_scripts.py. Poppler reads the PDFs."""

import subprocess

from rossurface_plugin.export.ownership import FileOrigin, origin_of
from support.site_grids import control_table


def words_of(pdf):
    text = subprocess.run(["pdftotext", "-raw", pdf, "-"], capture_output=True, check=True).stdout
    return " ".join(text.decode().split())


def test_from_a_csv_to_a_clients_map(desktop, tmp_path):
    (tmp_path / "control.csv").write_text(control_table(centre=(-78.716, 35.7625)))
    desktop("sheet_scripts:deliver")
    in_feet = words_of(tmp_path / "feet.pdf")
    for expected in (
        *("Mill Pond Association", "2026-06-01", "echo sounder [% 1 + 1 %]", "(EPSG:2264)"),
        *("Depths in US survey feet", "1:1,800 (1 in = 150 ft)", "every 2 ft", "2084000 E"),
        *("holds 78.4 acre-ft", "NAVD88", "312.00 ft"),
    ):
        assert expected in in_feet
    capacity = words_of(tmp_path / "capacity.pdf")
    assert all(each in capacity for each in ("Mill Pond Association", "2026-06-01", "holds 78.4 ±"))
    assert "Site grid in metres, from 4 points" in words_of(tmp_path / "pond.pdf")
    assert origin_of(tmp_path / "tool.pdf") is FileOrigin.OURS

"""Which sections each page holds, and to which jobs each section applies."""

from collections.abc import Iterator
from typing import Any

from qgis.PyQt.QtWidgets import QWidget

from ..translation import marked, tr, translated
from .adjust_box import AdjustBox
from .bare_ground_box import BareGroundBox
from .chart_box import ChartBox
from .check_points_box import CheckPointsBox
from .coordinates_box import CoordinatesBox
from .editor_box import EditorBox
from .export import Exporter
from .helm_box import HelmBox
from .inputs_box import InputsBox
from .job_button import JobButton
from .job_facts import JobFacts
from .job_form import ExportForm, SheetForm
from .links_box import LinksBox
from .merge_box import MergeBox
from .mount_box import MountBox
from .objects_box import ObjectsBox
from .order_box import OrderBox
from .page import Page, always, never
from .pages import button, column, row
from .patch_test_box import PatchTestBox
from .plan_box import PlanBox
from .playback_box import PlaybackBox
from .reject_box import RejectBox
from .report_button import ReportButton
from .reservoir_box import ReservoirBox
from .response_box import ResponseBox
from .scope_box import ScopeBox
from .sections_box import SectionsBox
from .sensors_box import SensorsBox
from .sentence_box import SentenceBox
from .settings_search import SettingsSearch
from .setups_button import SetupsButton
from .sheet_box import SheetBox
from .status_box import StatusBox
from .terrain_box import TerrainBox
from .view_page import ViewPage
from .volume_form import VolumeForm
from .volumes_box import GradeLine, VolumesBox


def _unless_land(job: JobFacts) -> bool:
    """On land these sections start closed, so that the check points are in view."""
    return not job.is_land


class PageContents:
    def __init__(self, dock: Any) -> None:
        self.setup, self.plan = Page(tr("Set up")), Page(tr("Plan"))
        self.survey, self.clean = Page(tr("Survey")), Page(tr("Clean"))
        self.deliver, self.view = Page(tr("Deliver")), Page(tr("View"))
        self.of_the_work = self.setup, self.plan, self.survey, self.clean, self.deliver
        dock.volume_form = VolumeForm(dock.controller, dock.iface.mapCanvas(), dock)
        dock.sheet_form = SheetForm(dock.controller, dock)
        dock.export_form = ExportForm(dock.controller, dock)
        self._fill_setup(dock)
        self._fill_plan(dock)
        self._fill_survey(dock)
        self._fill_clean(dock)
        self._fill_deliver(dock)
        self._fill_view(dock)
        self._add_other_settings(dock)

    def __iter__(self) -> Iterator[Page]:
        return iter((*self.of_the_work, self.view))

    def _fill_setup(self, dock: Any) -> None:
        add, controller, form = self.setup.add, dock.controller, dock.form
        self.setups, self.search = SetupsButton(form), SettingsSearch()
        self.jobs = JobButton(dock)
        for each in (self.jobs, self.setups):
            each.failed.connect(self.setup.failed)
            each.saved.connect(self.setup.saved)
        column(add(QWidget()), row(self.jobs, self.setups, self.search))
        inputs = InputsBox(controller, dock.launcher)
        self.inputs = add(inputs, tr("Inputs"), lambda job: not job.is_live)
        tables = form.rows(*form.unplaced("Tables"))
        add(tables, tr("Tables"), lambda job: job.may_have_tables, is_open=False)
        self.links = add(LinksBox(form), tr("Vehicle"), lambda job: job.is_live)
        self.mount = add(
            MountBox(controller, form), tr("Sensor and mount"), lambda job: job.has_sensor
        )
        sensors = SensorsBox(controller, form)
        self.sensors = add(sensors, tr("More sensors"), lambda job: job.has_sensor, is_open=False)
        water = form.rows("water_level_m", "draft_m", "tide", "sound_speed")
        add(water, tr("Water"), lambda job: job.is_bed)
        add(form.rows("surfaces", "ground", "cell_m", "crs"), tr("Surface"))
        add(form.rows("navigation", "pin"), tr("Without GPS"), lambda job: job.is_cave)

    def _fill_plan(self, dock: Any) -> None:
        add = self.plan.add
        self.route = add(PlanBox(dock.iface, dock.controller, dock.planning, dock.changes.apply))

        def rows(group: str, *more: str) -> tuple[Any, str]:
            return self.route.form.rows(*self.route.form.unplaced(group), *more), translated(group)

        add(*rows(marked("Survey lines"), "cross_lines"))
        add(*rows("Swath"), lambda job: not job.is_single_beam, is_open=False)
        for group in dict.fromkeys(spec.group for spec in self.route.form.specs.values()):
            if self.route.form.unplaced(group):
                add(*rows(group), is_open=False)

    def _fill_survey(self, dock: Any) -> None:
        add, controller, form = self.survey.add, dock.controller, dock.form
        self.grade = add(GradeLine(dock, dock.volume_form))
        self.playback = add(PlaybackBox(controller), tr("Playback"), lambda job: not job.is_live)
        helm = HelmBox(dock.iface, controller, dock.planning)
        self.helm = add(helm, tr("Steering by hand"), lambda job: job.is_live and job.is_bed)
        self.sentences = add(SentenceBox(controller), tr("NMEA"), lambda job: job.has_nmea)
        self.scope = add(ScopeBox(controller), tr("Scope"), lambda job: job.has_sensor, False)
        recording = form.rows(*form.unplaced("Recording"))
        add(recording, tr("Recording"), lambda job: job.is_live, is_open=False)
        self.status = add(StatusBox(), tr("Status"))

    def _fill_clean(self, dock: Any) -> None:
        add, controller, form = self.clean.add, dock.controller, dock.form
        canvas = dock.iface.mapCanvas()
        adjust = AdjustBox(controller, dock.changes)
        self.adjust = add(adjust, tr("Adjust"), lambda job: job.is_floor, _unless_land)
        self.adjust.offer_accepted.connect(lambda: dock.show_page(self.adjust))
        dock.map_bar.layout().insertWidget(0, self.adjust.offerButton)
        self.ground = add(BareGroundBox(form), tr("Bare ground"), lambda job: job.may_have_trees)
        editor = EditorBox(dock.iface, controller)
        self.editor = add(editor, tr("Edit soundings"), lambda job: job.is_floor, _unless_land)
        objects = ObjectsBox(controller, dock.quality, form)
        self.objects = add(objects, tr("Objects"), lambda job: job.is_floor and not job.is_land)
        self.reject = add(
            RejectBox(canvas, controller), tr("Reject soundings"), always, _unless_land
        )
        patch_test = PatchTestBox(controller, form)
        self.patch_test = add(
            patch_test, tr("Patch test"), lambda job: job.has_sensor, _unless_land
        )
        self.check_points = add(
            CheckPointsBox(dock),
            tr("Check points"),
            lambda job: job.is_floor,
            lambda job: job.is_land,
        )
        chart = ChartBox(dock)
        self.chart = add(chart, tr("Shoaler than the chart"), lambda job: job.is_bed, is_open=False)
        self.response = add(ResponseBox(controller, form), tr("Backscatter"), never)
        self.response.layout().insertWidget(0, form.rows(*form.unplaced("Backscatter")))

    def _fill_deliver(self, dock: Any) -> None:
        add, controller, chosen = self.deliver.add, dock.controller, dock.planning.chosen
        form = dock.export_form
        self.exporter = add(Exporter(dock, controller, dock.exports, chosen), tr("Export"))
        report = ReportButton(controller, chosen, dock.sheet_form)
        self.report = add(report, tr("Report"), lambda job: job.is_floor)
        order = OrderBox(controller, dock.quality, dock.form, dock.view_form)
        self.order = add(order, tr("IHO order"), lambda job: job.is_bed, is_open=False)
        self.coordinates = add(CoordinatesBox(form), tr("Units and coordinates"), is_open=False)
        block = dock.sheet_form.rows(*dock.sheet_form.unplaced("Title block"))
        add(block, tr("Title block"), lambda job: job.is_floor, is_open=False)
        self.volumes, self.sections, self.reservoir = (
            add(box(dock, dock.volume_form), title, when, is_open=False)
            for box, title, when in (
                (VolumesBox, tr("Volumes"), lambda job: job.is_floor),
                (SectionsBox, tr("Sections"), lambda job: job.is_floor),
                (ReservoirBox, tr("Reservoir"), lambda job: job.is_bed),
            )
        )
        chart = form.rows(
            "contour_interval", "depth_level_m", "contours", "scale", "sounding_spacing_mm"
        )
        add(chart, tr("Contours and soundings"), is_open=False)
        sheet = SheetBox(dock, form)
        self.sheet = add(sheet, tr("Map sheet"), lambda job: job.is_floor, is_open=False)
        merge = MergeBox(dock)
        self.merge = add(merge, tr("Merged DEM"), lambda job: job.is_floor, is_open=False)
        land = self.check_points.form.rows(*self.check_points.form.unplaced("Land survey"))
        add(land, tr("Land survey"), lambda job: job.is_floor and not job.is_water, is_open=False)

    def _fill_view(self, dock: Any) -> None:
        back = button(tr("Back to the pages"), "", "mActionArrowLeft.svg")
        self.viewDoneButton = self.view.add(back)
        self.display = self.view.add(ViewPage(dock.view_form, dock.form, dock.planning.display))
        self.terrain = self.view.add(TerrainBox(dock), tr("The terrain's datum"))
        self.display.added.connect(self.terrain.follow)
        self.display.chart_added.connect(self._use_chart)

    def _use_chart(self, path: str) -> None:
        """A boat's route should not cross what the map now shows as land."""
        self.chart.form.fill({"chart": path})
        if self.route.form.value("vehicle") == "boat":
            self.route.form.fill({"chart": path})

    def _add_other_settings(self, dock: Any) -> None:
        """Each setting that no section took stands under Advanced, in its own group."""
        form = dock.form
        self.search.search_in([form, self.route.form, dock.view_form, dock.export_form])
        for group in dict.fromkeys(spec.group for spec in form.specs.values()):
            if names := form.unplaced(group):
                self.setup.add(form.rows(*names), translated(group), never)

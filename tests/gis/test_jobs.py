"""The steps are in support/job_scripts.py, editor_scripts.py and crash_scripts.py."""

import signal

from rossurface_plugin.settings import Settings
from support import fish
from support.outings import write_recording


def test_cleaned_jobs_are_saved_and_come_back_after_a_restart(desktop, tmp_path, field_folder):
    recording = write_recording(tmp_path, fish.multibeam(), Settings(**fish.MULTIBEAM))
    surveys = {"multibeam": str(recording)}
    if field_folder:
        surveys["harbour"] = str(field_folder / "soundings" / "harbour.csv")
    assert desktop("job_scripts:clean_and_save", exit_status=0, surveys=surveys) == []
    desktop("job_scripts:reopen", exit_status=-signal.SIGKILL, surveys=surveys)
    desktop("crash_scripts:resume")

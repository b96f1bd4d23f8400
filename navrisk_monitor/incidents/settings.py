"""The parameters in force, as files with which an incident replays as it was judged."""

import dataclasses
import json
from pathlib import Path
from typing import Any

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.geometry.footprint import Circle
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.parameter_file import PARAMETER_FILE, format_parameter_file

_MODEL = 'model.onnx'


class Settings:
    """The monitor's parameters, with what it has learned before the incident's 15 s."""

    def __init__(self, monitor: Monitor, robot: str) -> None:
        self._monitor = monitor
        self._fixed: dict[str, Any] = {'robot_id': robot}
        # Read now, as the file may be replaced while the node runs.
        self._model = monitor.model.path.read_bytes() if monitor.parameters.model else None
        self._scene: Scene | None = None

    def see(self, assessment: Assessment) -> None:
        """Take the latest assessment."""
        self._scene = assessment.scene or self._scene

    def follow_guard(self) -> str:
        """Note that the base's command is the guard's own. Returns its topic."""
        topic = self._fixed['cmd_vel_topic'] = self._monitor.parameters.guarded_cmd_vel_topic
        return topic

    def files(self, folder: Path) -> dict[str, bytes]:
        """The files' contents by name, for an incident that will lie in that folder."""
        parameters, files, comments = self._monitor.parameters, {}, {}
        values = dataclasses.asdict(parameters) | self._fixed
        if self._model:
            files[_MODEL], values['model'] = self._model, str(folder / _MODEL)
        if scene := self._scene:
            brakes = min(scene.brakes.reaction_time, 5.0), max(scene.brakes.deceleration, 0.05)
            for name, measured in zip(('reaction_time', 'max_deceleration'), brakes, strict=True):
                if measured != values[name]:
                    comments[name] = f'As measured. The parameter was {values[name]:g}.'
                    values[name] = float(measured)
            if self._monitor.size_source == parameters.footprint_topic:
                comments['fallback_size'] = f'As published on {parameters.footprint_topic}.'
                corners = [[x.real, x.imag] for x in scene.footprint.outline.tolist()]
                round_ = isinstance(scene.footprint, Circle)
                values['fallback_size'] = json.dumps(scene.footprint.radius if round_ else corners)
        return files | {PARAMETER_FILE: format_parameter_file(values, comments).encode()}

"""A node in a process of its own."""

import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from navrisk_monitor.parameter_file import format_assignment

MONITOR = (sys.executable, '-m', 'navrisk_monitor', 'monitor')
PATIENCE = 10.0  # s from Ctrl-C until it is killed


def ros_args(parameters: Mapping[str, Any], *words: str) -> list[str]:
    """The arguments that set `parameters`, and then `words`."""
    arguments = ['--ros-args']
    for name, value in parameters.items():
        arguments += ['-p', format_assignment(name, value)]
    return [*arguments, *words]


class Child:
    """Starts `command` at once. Use it in a `with`, which ends it."""

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str] | None = None
    ) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / 'output'
        with self._log.open('wb') as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)

    def __enter__(self) -> 'Child':
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._folder.cleanup()

    @property
    def output(self) -> str:
        """All that it has printed."""
        return self._log.read_text(errors='replace')

    def stop(self) -> int:
        """Press Ctrl-C, and return the exit status."""
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()

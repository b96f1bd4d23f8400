"""Runs the node beside a simulated robot, and prints what happens and what the node says."""

import argparse
import os
import shlex
import sys
import time
from pathlib import Path

from std_msgs.msg import Bool

from navrisk_monitor.core.verdict import Level
from navrisk_monitor.demo.child import MONITOR, Child, ros_args
from navrisk_monitor.demo.network import private_ros
from navrisk_monitor.demo.playback import Playback
from navrisk_monitor.demo.robot import Alert, Robot
from navrisk_monitor.demo.story import Story, make_story
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.messages import frame_of

START_PATIENCE = 30.0  # s
_BUMPER = 'bumper'
COLOURS = {Level.OK: 32, Level.WARN: 33, Level.ERROR: 31, Level.STALE: 35}  # ANSI


class Narrator:
    """Prints each caption when its time has come, and each change of level."""

    def __init__(self, story: Story, alerts: list[Alert], start: float) -> None:
        self._contact = story.contact
        self._captions = list(story.captions)
        self._alerts = alerts
        self._start = start
        self._level: Level | None = None

    def catch_up(self) -> float:
        """Print what is new, and use up the alerts. Returns the story's time."""
        while self._alerts:
            alert = self._alerts.pop(0)
            if alert.level != self._level:
                self._level = alert.level
                self._print_alert(alert)
        while self._captions and self._captions[0][0] <= time.time() - self._start:
            moment, caption = self._captions.pop(0)
            print(f'{_clock_face(moment)}  {caption}', flush=True)
        return time.time() - self._start

    def _print_alert(self, alert: Alert) -> None:
        moment, word = max(alert.stamp - self._start, 0.0), f'{alert.level.name:5}'
        if sys.stdout.isatty() and not os.environ.get('NO_COLOR'):
            word = f'\033[1;{COLOURS[alert.level]}m{word}\033[0m'
        warns = alert.level in (Level.WARN, Level.ERROR) and moment < self._contact
        lead = f' ({self._contact - moment:.1f} s before the contact)' if warns else ''
        print(f'{_clock_face(moment)}      {word} {alert.message}{lead}', flush=True)


def _clock_face(moment: float) -> str:
    # A stamp is a rounding error off its caption's time, which must not put it a tenth earlier.
    return f'{round(moment, 3):5.1f} s'


def run(bag: Path, incidents: Path) -> None:
    """Play the story to the node, and keep it as `bag`. The node saves its own incident."""
    story = make_story()
    radius = story.scenario.robot.radius
    parameters = {
        'robot_radius': radius,
        'sensor_mounts': [f'{frame_of("scan")} 0 0 0'],
        'robot_id': 'demo',
        'incident_folder': str(incidents.absolute()),
    }
    earlier = set(incidents.glob('[0-9]*'))
    print('The navrisk node and a simulated robot run as two processes, on loopback only.')
    print('The indented lines are what the node says on /navrisk/alert.\n', flush=True)
    with private_ros(), Child([*MONITOR, *ros_args(parameters)]) as node:
        robot = Robot()
        robot.advertise(_BUMPER, Bool)

        def node_ended() -> bool:
            return node.process.poll() is not None

        robot.wait(START_PATIENCE, until=lambda: robot.alerts or node_ended())
        if not robot.alerts:
            raise NavriskError(f'No alert came from the node. It printed:\n{node.output}')
        playback = Playback(robot, story.samples)
        narrator = Narrator(story, robot.alerts, playback.start)
        playback.play(until=lambda: narrator.catch_up() >= story.contact)
        robot.publish(_BUMPER, Bool(data=True))
        playback.play(until=lambda: narrator.catch_up() < 0)
        if node_ended():
            raise NavriskError(f'The node ended early. It printed:\n{node.output}')
        node.stop()  # which ends the incident
        saved = set(incidents.glob('[0-9]*')) - earlier
        if not saved:
            raise NavriskError(f'The node saved no incident. It printed:\n{node.output}')
    write_bag(bag, story.samples)
    navrisk = os.path.relpath(Path(sys.executable).with_name('navrisk'))
    print(f'\nThe whole drive is in {bag}. The node saved the crash by itself, as an incident.')
    print('Replay that, and open demo_report/report.html to step through it:\n')
    print(f'  {shlex.join([navrisk, "replay", str(min(saved)), "--out", "demo_report"])}')


def main() -> int:
    """Run the demo and return its exit status."""
    parser = argparse.ArgumentParser(prog='python -m navrisk_monitor.demo', description=__doc__)
    parser.add_argument('--bag', type=Path, default=Path('demo_bag'), help='where to record')
    try:
        run(parser.parse_args().bag, Path('demo_incidents'))
    except KeyboardInterrupt:
        return 130
    except (NavriskError, OSError) as error:
        print(f'demo: {error}', file=sys.stderr)
        return 1
    return 0


if __name__ == '__main__':
    sys.exit(main())

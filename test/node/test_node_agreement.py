"""One episode gives the same verdicts live, in replay and in the trainer's examples."""

import csv
import json

import numpy as np
import pytest
from node_rig import Rig
from rosgraph_msgs.msg import Clock

from navrisk_monitor.cli.main import main
from navrisk_monitor.core.forecast.model import AT_HORIZON, Model
from navrisk_monitor.core.samples import Scan
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.episode import delayed
from navrisk_monitor.sim.scenes import wall_ahead
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Sensor
from navrisk_monitor.training.examples import of_episode

EPOCH = 1000.0  # s
SETTLED = 1.0  # s into the episode


@pytest.fixture(scope='module')
def episode():
    return Simulation(wall_ahead(4.0, 0.5, sensor=Sensor(noise=0.01, offset=0.1, yaw=1.0))).run()


@pytest.fixture(scope='module')
def live(ros, episode):
    """The node's alert for each scan, by the scan's time. The clock waits for the node."""
    samples = episode.samples()
    with Rig('agreement') as rig:
        rig.latch_mounts(samples)
        rig.start(
            {'robot_radius': 0.22, 'hold_time': 0, 'sensor_timeout': 10, 'use_sim_time': True}
        )

        def send(sample):
            stamp = rig.robot.messages.header(sample.time, '').stamp
            rig.robot.publish('/clock', Clock(clock=stamp))
            rig.robot.send(sample)

        # A rehearsal lets every topic connect. The clock then jumps back, so it is forgotten.
        rig.play(delayed(x, 10 * lap) for lap in range(5) for x in samples)
        rig.playback.send = send
        rig.until(lambda: rig.subscribers('cmd_vel'))
        rig.ok()
        rig.playback = None

        for sample in samples:
            rig.let_node_catch_up()
            send(delayed(sample, EPOCH))
        times = [x.time for x in samples if isinstance(x, Scan) and x.time >= SETTLED]
        rig.until(lambda: any(abs(x.stamp - EPOCH - times[-1]) < 1e-6 for x in rig.robot.alerts))
    indices = at([alert.stamp - EPOCH for alert in rig.robot.alerts], times)
    return {time: rig.robot.alerts[index] for time, index in zip(times, indices, strict=True)}


def at(times, wanted):
    """The index of the last of `times` that is each of `wanted`."""
    return [np.flatnonzero(np.abs(np.asarray(times) - time) < 0.01)[-1] for time in wanted]


def test_a_wall_is_warned_of_in_time(episode, live):
    def lead(level):
        quiet = [time for time, alert in live.items() if not level <= alert.level < Level.STALE]
        return episode.duration - min(time for time in live if time > max(quiet))

    assert episode.collided
    assert next(iter(live.values())).level == Level.OK
    assert lead(Level.WARN) >= 1.0
    assert lead(Level.ERROR) >= 0.5


def test_replay_agrees_with_the_node(episode, live, tmp_path):
    write_bag(tmp_path / 'bag', episode.samples())
    options = ['-p', 'robot_radius:=0.22', '-p', 'hold_time:=0', '--out', str(tmp_path / 'out')]
    assert main(['replay', str(tmp_path / 'bag'), *options]) == 0
    (bag,) = json.loads((tmp_path / 'out/summary.json').read_text())['bags']
    rows = list(csv.DictReader((tmp_path / 'out' / bag['timeline']).read_text().splitlines()))
    times = [float(row['time']) + episode.samples()[0].time for row in rows]
    replayed = [rows[index] for index in at(times, live)]
    assert [row['level'] for row in replayed] == [alert.level.name for alert in live.values()]
    risks = [float(alert.values['risk']) for alert in live.values()]
    assert [float(row['risk']) for row in replayed] == pytest.approx(risks, abs=0.002)


def test_the_trainer_agrees_with_the_node(episode, live):
    examples = of_episode(episode)
    chances = Model().probabilities(examples.features[at(examples.times, live)])
    published = [float(alert.values['collision']) for alert in live.values()]
    assert chances[:, AT_HORIZON[0]] == pytest.approx(published, abs=0.002)

"""The Python API, as docs/python.md shows it."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from navrisk_monitor.api import ArrayMonitor, Level, NavriskError, Reason
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.scenes import wall_ahead
from navrisk_monitor.sim.simulation import Simulation


def test_the_documented_examples_run(tmp_path, monkeypatch, capsys):
    write_bag(tmp_path / 'demo_bag', Simulation(wall_ahead()).run().samples())
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[1] / 'docs/python.md').read_text()
    for code in re.findall(r'```python\n(.*?)```', page, re.DOTALL):
        exec(code, {})
        assert ('near_miss' if 'review(' in code else 'ERROR') in capsys.readouterr().out


def test_scans_without_odometry_are_never_ok():
    monitor, scan = ArrayMonitor(robot_radius=0.2), ([2, 3, 4] * 40, 0, math.tau / 120)
    assert monitor.scan(0.0, *scan).reason is Reason.NO_ODOMETRY
    for step in range(10):
        monitor.odometry(step / 10, 0, 0, 0)
        verdict = monitor.scan(step / 10, *scan)
    assert verdict.level is Level.OK
    assert monitor.scan(3.0, *scan).reason is Reason.ODOMETRY_SILENT


def test_a_sonar_gives_its_verdicts_on_the_tick():
    monitor = ArrayMonitor(
        robot_radius=0.2, scan_topics=[], range_topics=['front'], sensor_mounts=['front 0.2 0 0']
    )
    for step in range(38):
        monitor.odometry(step / 10, step / 20, 0, 0, speed=0.5)
        monitor.command(step / 10, 0.5, 0)
        monitor.plan(step / 10, [[0, 0], [5, 0]])
        monitor.sonar(step / 10, 'front', 2 - step / 20, field_of_view=0.5, range_max=4)
        verdict = monitor.tick(step / 10)
    assert verdict.level is Level.ERROR


def test_a_cloud_is_judged_above_the_floor():
    monitor = ArrayMonitor(
        robot_radius=0.2,
        scan_topics=[],
        cloud_topics=['points'],
        sensor_mounts=['points 0 0 0.5 0 0 0'],
    )
    across, up = np.meshgrid(np.linspace(-2, 2, 300), [-0.4, 0.0, 0.4])
    verdicts = []
    for step in range(55):
        monitor.odometry(step / 10, step / 20, 0, 0, speed=0.5)
        wall = np.stack([np.full_like(up, 3 - step / 20), across, up], -1)
        floor = np.stack([0.3 + up**2, across, np.full_like(up, -0.5)], -1)
        verdicts.append(monitor.cloud(step / 10, np.concatenate([wall, floor])))
    assert {x.level for x in verdicts[3:25]} == {Level.OK}
    assert verdicts[-1].level is Level.ERROR


@pytest.mark.parametrize(
    ('mistake', 'remedy'),
    [
        (lambda x: x.scan(0, [[1, 2], [3, 4]], 0, 0.1), 'one scan a call'),
        (lambda x: x.scan(0, [1, 2], 0, 0.1, topic='rear'), 'scan_topics'),
        (lambda x: x.cloud(0, [[1, 2]]), 'x, y and z'),
        (lambda x: x.cloud(0, [[1, 2, 3]]), 'cloud_topics'),
        (lambda x: x.plan(0, [1, 2, 3]), 'rows of x and y'),
        (lambda x: x.sonar(0, 'front', 1, 0.5, 4), 'sensor_mounts'),
    ],
)
def test_a_mistake_names_its_remedy(mistake, remedy):
    with pytest.raises(NavriskError, match=remedy):
        mistake(ArrayMonitor())

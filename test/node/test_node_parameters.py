"""Parameters at start and while the node runs."""

import subprocess
from dataclasses import fields
from pathlib import Path

import pytest
from node_rig import READY, driving
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.demo.child import MONITOR
from navrisk_monitor.sim.scenes import wall_ahead
from navrisk_monitor.sim.simulation import Simulation

CONFIG = Path(__file__).parents[2] / 'config'


def refusal(*words):
    result = subprocess.run([*MONITOR, *words], capture_output=True, text=True, timeout=60)
    (line,) = (result.stdout + result.stderr).splitlines()
    return result.returncode, line


def parameter_file(folder, *lines):
    path = folder / 'robot.yaml'
    path.write_text('/**:\n  ros__parameters:\n' + ''.join(f'    {line}\n' for line in lines))
    return str(path)


def change(rig, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return rig.call(SetParameters, 'set_parameters', parameters=parameters).results[0]


@pytest.mark.parametrize(
    ('setting', 'status', 'remedy'),
    [
        ('robot_radus: 0.2', 2, "Did you mean 'robot_radius'?"),
        ('robot_radius: 220', 2, 'from 0 to 5'),
        ('scan_topics: [front scan]', 2, 'no topic name'),
        ('blind_sectors: [0, 1.5]', 2, '[0.0, 1.5]'),
        ('footprint: [[1, 1], [1, -1], [-1, 0]]', 2, 'quotes'),
        ('use_sim_time: 3', 2, 'true or false'),
        (f'model: {__file__}', 1, 'navrisk train'),
    ],
    ids=lambda value: str(value).partition(':')[0],
)
def test_a_bad_setting_stops_it_with_one_line(ros, tmp_path, setting, status, remedy):
    result = refusal('--ros-args', '--params-file', parameter_file(tmp_path, setting))
    assert result[0] == status
    assert remedy in result[1]


@pytest.mark.parametrize(
    ('words', 'remedy'),
    [
        ('robot_radius:=0.2', '--ros-args -p'),
        ('--ros-args --params-file absent.yaml', 'Check the path'),
        ('--ros-args -p scan_topics:=[a,b] -r a:=b', 'Name it once'),
    ],
)
def test_a_bad_command_line_stops_it_with_one_line(ros, words, remedy):
    status, line = refusal(*words.split())
    assert status == 2
    assert remedy in line


def test_whole_numbers_and_every_spelling_of_an_empty_list_are_accepted(rig, tmp_path):
    lines = ('robot_radius: 1', 'range_topics: []', "plan_topics: ['']", 'blind_sectors: [2, 3]')
    defaults = str(CONFIG / 'monitor.yaml')
    rig.start({}, '--params-file', defaults, '--params-file', parameter_file(tmp_path, *lines))
    assert rig.parameter('robot_radius') == 1.0
    assert list(rig.parameter('blind_sectors')) == [2.0, 3.0]
    assert not rig.subscribers('transformed_global_plan')

    names = [definition.name for definition in fields(Parameters)]
    descriptors = rig.call(DescribeParameters, 'describe_parameters', names=names).descriptors
    assert [(x.description, not x.read_only) for x in descriptors] == [
        (x.metadata['doc'], x.metadata['live']) for x in fields(Parameters)
    ]


def test_only_valid_changes_of_live_parameters_are_taken(rig):
    rig.start(READY | {'warn_threshold': 0.9})
    rig.play(driving())
    rig.ok()
    for name, value in (
        ('odom_topic', 'other'),
        ('footprint', '[[0, 0]]'),
        ('use_sim_time', True),
        ('reaction_time', -1.0),
        ('reaction_time', 99),
        ('reaction_time', 'soon'),
        ('reaction_time', None),
        ('error_threshold', 1.5),
    ):
        result = change(rig, name, value)
        assert not result.successful
        assert name in result.reason
    assert rig.parameter('reaction_time') == Parameters().reaction_time
    assert change(rig, 'robot_radius', 0.3).successful
    assert change(rig, 'hold_time', 1).successful
    assert rig.parameter('hold_time') == 1


def test_a_longer_reaction_time_raises_the_alarm(rig):
    rig.start()
    rig.until(lambda: rig.robot.alerts)
    assert change(rig, 'reaction_time', 5).successful
    assert change(rig, 'max_deceleration', 0.05).successful
    rig.play(Simulation(wall_ahead(5.0)).run().samples())
    assert float(rig.alert(Level.ERROR, 'braking').values['threat_distance']) > 1.5

"""The launch file, under launch_pytest."""

import os
import sys
from pathlib import Path

import pytest

launch_pytest = pytest.importorskip('launch_pytest', reason='launch_pytest comes only with ROS 2')

from geometry_msgs.msg import Twist  # noqa: E402
from launch import LaunchDescription  # noqa: E402
from launch.actions import IncludeLaunchDescription  # noqa: E402
from launch.launch_description_sources import PythonLaunchDescriptionSource  # noqa: E402
from node_rig import parked  # noqa: E402

ROOT = Path(__file__).parents[2]
BURGER = str(ROOT / 'config/turtlebot3_burger.yaml')


@pytest.fixture
def findable(tmp_path, monkeypatch):
    """After pip, unlike colcon, the package is in no ament index. This one comes last."""
    marker = tmp_path / 'share/ament_index/resource_index/packages/navrisk_monitor'
    script = tmp_path / 'lib/navrisk_monitor/navrisk'
    for path in (marker, script):
        path.parent.mkdir(parents=True)
    marker.touch()
    script.symlink_to(Path(sys.executable).with_name('navrisk'))
    prefixes = os.environ.get('AMENT_PREFIX_PATH', '')
    monkeypatch.setenv('AMENT_PREFIX_PATH', f'{prefixes}{os.pathsep}{tmp_path}')


@pytest.fixture
def arguments(request, rig, tmp_path):
    by_name = tmp_path / 'by_name.yaml'
    by_name.write_text('navrisk_monitor:\n  ros__parameters:\n    robot_radius: 0.31\n')
    given = {name: text.format(by_name=by_name) for name, text in request.param.items()}
    return {'namespace': rig.namespace[1:], **given}


@launch_pytest.fixture
def launched(findable, arguments):
    source = PythonLaunchDescriptionSource(str(ROOT / 'launch/monitor.launch.py'))
    include = IncludeLaunchDescription(source, launch_arguments=arguments.items())
    return LaunchDescription([include, launch_pytest.actions.ReadyToTest()])


@pytest.mark.launch(fixture=launched)
@pytest.mark.parametrize(
    ('arguments', 'radius', 'has_footprint'),
    [
        ({}, 0.0, False),
        ({'params_file': BURGER}, 0.0, True),
        ({'params_file': BURGER, 'robot_radius': '1'}, 1.0, False),
        ({'params_file': '{by_name}'}, 0.31, False),
        ({'params_file': '{by_name}', 'robot_radius': '0.2'}, 0.2, False),
    ],
    indirect=['arguments'],
)
def test_launched_node_judges_with_the_size_it_was_given(rig, arguments, radius, has_footprint):
    rig.latch_mounts(parked())
    rig.play(parked())
    rig.ok()
    assert rig.parameter('robot_radius') == radius
    assert bool(rig.parameter('footprint')) == has_footprint


@pytest.mark.launch(fixture=launched)
@pytest.mark.parametrize('arguments', [{'use_sim_time': 'true'}], indirect=True)
def test_launched_node_waits_for_the_simulated_clock(rig, arguments):
    assert '/clock' in rig.stale('clock_stopped').message


@pytest.mark.launch(fixture=launched)
@pytest.mark.parametrize('arguments', [{'shared_tf': 'true'}], indirect=True)
def test_launched_node_can_read_the_shared_tree(rig, arguments):
    rig.latch_mounts(parked(), '/tf_static')
    rig.play(parked())
    assert rig.ok().values['reason'] == 'clear'


@pytest.mark.launch(fixture=launched)
@pytest.mark.parametrize('arguments', [{'upstream_cmd_vel_topic': 'cmd_vel_stack'}], indirect=True)
def test_naming_the_upstream_command_also_starts_the_halt(rig, arguments):
    zeros = rig.listen(Twist, 'navrisk/halt')
    rig.until(lambda: zeros)
    assert rig.parameter('upstream_cmd_vel_topic') == 'cmd_vel_stack'

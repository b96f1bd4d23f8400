"""The launch file, under launch_pytest."""

import os
import signal
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

launch_pytest = pytest.importorskip('launch_pytest', reason='launch_pytest comes only with ROS 2')

from geometry_msgs.msg import Twist  # noqa: E402
from launch import LaunchDescription  # noqa: E402
from launch.actions import (  # noqa: E402
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource  # noqa: E402
from launch_ros.actions import PushRosNamespace  # noqa: E402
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
    nav2 = tmp_path / 'nav2_params.yaml'
    nav2.write_text(
        'local_costmap:\n  local_costmap:\n    ros__parameters:\n      robot_radius: 0.3\n'
    )
    paths = {'by_name': by_name, 'nav2': nav2, 'folder': tmp_path}
    given = {name: text.format(**paths) for name, text in request.param.items()}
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


@pytest.mark.launch(fixture=launched)
@pytest.mark.parametrize('arguments', [{'incident_folder': '{folder}/my incidents'}], indirect=True)
def test_naming_a_folder_turns_the_black_box_on(rig, arguments):
    health = rig.health()
    rig.until(lambda: health().values.get('incident_folder') == arguments['incident_folder'])


@pytest.fixture
def later_includes_saw():
    return {}


@launch_pytest.fixture
def bringup(findable, arguments, later_includes_saw, tmp_path, monkeypatch):
    """As Nav2's does, it has arguments with our names, and pushes its namespace."""
    (tmp_path / 'temporary').mkdir()
    monkeypatch.setattr(tempfile, 'tempdir', str(tmp_path / 'temporary'))
    source = PythonLaunchDescriptionSource(str(ROOT / 'launch/monitor.launch.py'))
    later = OpaqueFunction(function=lambda x: later_includes_saw.update(x.launch_configurations))
    group = [PushRosNamespace(arguments['namespace']), IncludeLaunchDescription(source), later]
    declared = [DeclareLaunchArgument(x, default_value=arguments[x]) for x in arguments]
    return LaunchDescription([*declared, GroupAction(group), launch_pytest.actions.ReadyToTest()])


@pytest.mark.launch(fixture=bringup)
@pytest.mark.parametrize('arguments', [{'params_file': '{nav2}'}], indirect=True)
def test_it_drops_into_a_bringup_and_comes_back_when_killed(
    rig, arguments, later_includes_saw, tmp_path
):
    rig.latch_mounts(parked())
    rig.play(parked())
    assert float(rig.ok().values['threat_distance']) == pytest.approx(0.72 - 0.3, abs=0.02)
    assert 'use_sim_time' not in later_includes_saw and 'params_file' in later_includes_saw
    assert not list((tmp_path / 'temporary').iterdir())
    (node,) = (x for x in psutil.Process().children() if 'monitor' in x.cmdline())
    node.send_signal(signal.SIGKILL)
    rig.playback.play(0.3)
    rig.ok()

"""The black box, the alarm's status and the zones, on the real node."""

import json
import signal
import sys

import pytest
from node_rig import READY, driving, parked
from rosbags.highlevel import AnyReader
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from navrisk_monitor.api import replay, review
from navrisk_monitor.core.samples import MapFix, Pose, Scan, Velocity
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.demo.child import Child, ros_args
from navrisk_monitor.parameter_file import read_parameter_file
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Sensor


def incidents(folder):
    return sorted(folder.glob('[0-9]*'))


def save(rig):
    return rig.call(Trigger, f'{rig.namespace}/navrisk/save_incident')


def localised(samples):
    fixes = [MapFix(x.time, Pose(5 + 7j)) for x in samples if isinstance(x, Scan)]
    return in_order([samples, fixes])


def close_call():
    """It stops just short of a wall after 17 s, and stands."""
    scenario = scenes.wall_ahead(8.7, duration=60.0, sensor=Sensor(noise=0.01, offset=0.1, yaw=1.0))
    simulation, samples = Simulation(scenario), []
    while not simulation.finished:
        samples += simulation.step(Velocity(0.5 * (simulation.pose.position.real < 8.25)))
    return localised(samples)


def test_an_error_and_a_bump_make_one_incident_that_replays_to_the_same_verdicts(rig, tmp_path):
    samples, status = close_call(), rig.health(subject='alarm')
    rig.latch_mounts(samples)
    rig.robot.advertise('base/bumper', Bool)
    rig.start({'robot_radius': 0.22, 'incident_folder': str(tmp_path), 'robot_id': 'anna'})
    rig.stale(None)
    rig.play(samples)
    rig.alert(Level.ERROR)
    rig.robot.publish('base/bumper', Bool(data=True))
    rig.until(lambda: status().values.get('incidents') == '1')
    (incident,) = incidents(tmp_path)
    triggers = json.loads((incident / 'incident.json').read_text())['triggers']
    assert [x['reason'].split('_')[0] for x in triggers] == ['error', 'bumper']
    assert incident.name.endswith(f'Z_{triggers[0]["reason"]}')
    assert list(tmp_path.iterdir()) == [incident]
    assert read_parameter_file(incident / 'navrisk.yaml')['robot_radius'] == 0.22

    with AnyReader([incident]) as reader:
        topics = {name.removeprefix(rig.namespace) for name in reader.topics}
        alerts = [x for x in reader.connections if x.topic.endswith('alert')]
        live = {
            round((time - reader.start_time) / 1e9, 5): reader.deserialize(data, x.msgtype).status[
                0
            ]
            for x, time, data in reader.messages(alerts)
        }
        assert reader.duration / 1e9 == pytest.approx(20, abs=0.5)
    assert topics >= {'/scan', '/odom', '/cmd_vel', '/tf', '/tf_static', '/navrisk/alert'}
    pairs = [(x, live.get(round(x.time, 5))) for x in replay(incident) if x.time > 1.5]
    pairs = [(x, status) for x, status in pairs if status]
    assert len(pairs) > 150
    assert {x.level for x, _ in pairs} == {Level.OK, Level.WARN, Level.ERROR}
    assert [x.level for x, _ in pairs] == [status.level for _, status in pairs]
    assert [x.risk for x, _ in pairs] == pytest.approx(
        [float(status.values[0].value) for _, status in pairs], abs=0.01
    )

    contact = next(x for x in review(incident) if x.kind == 'contact')
    assert (contact.robot, contact.frame) == ('anna', 'map')
    assert (contact.x, contact.y) == pytest.approx((13.2, 7), abs=0.3)
    assert (status().values['alarms'], status().values['errors']) == ('1', '1')
    assert float(status().values['driving_seconds']) == pytest.approx(16.7, abs=1)
    for line in (
        'An alarm starts at WARN',
        'rises to ERROR',
        'The alarm ends after',
        str(incident),
    ):
        assert rig.node.output.count(line) == 1


def test_stale_is_an_incident_under_way_alone_and_ctrl_c_saves_it(new_rig, tmp_path):
    for name, samples in (('parked', parked()), ('driving', driving())):
        rig = new_rig()
        status = rig.health(subject='alarm')
        rig.start(READY | {'incident_folder': str(tmp_path / name)})
        rig.play(samples)
        rig.ok()
        rig.playback.play(1.0)
        rig.send_only(lambda sample: not isinstance(sample, Scan))
        rig.stale(None)
        rig.until(lambda name=name, status=status: (status().level == 3) == (name == 'driving'))
        assert rig.node.stop() == 0
    assert not incidents(tmp_path / 'parked')
    (incident,) = incidents(tmp_path / 'driving')
    assert incident.name.endswith('_stale_sensor_silent')


def test_what_a_killed_node_had_saved_is_found_and_reported(rig, tmp_path):
    health, parameters = rig.health(), READY | {'incident_folder': str(tmp_path)}
    rig.start(parameters)
    rig.play(driving())
    rig.ok()
    rig.playback.play(1.0)
    response = save(rig)
    rig.until(lambda: list(tmp_path.glob('.writing-*/[0-9]*')))
    rig.node.process.send_signal(signal.SIGKILL)
    rig.start(parameters)
    rig.until(lambda: 'was killed during an incident' in health().message)
    assert response.success
    assert list(map(str, tmp_path.iterdir())) == [f'{response.message}_cut']
    assert replay(f'{response.message}_cut')[-1].level is Level.OK


def test_a_disk_that_takes_no_more_is_survived_and_reported(rig, tmp_path):
    limited = (
        'import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)); '
        'import navrisk_monitor.__main__'
    )
    arguments = ros_args(READY | {'incident_folder': str(tmp_path)}, '-r', f'__ns:={rig.namespace}')
    health = rig.health()
    rig.node = rig.enter_context(
        Child([sys.executable, '-B', '-c', limited, 'monitor', *arguments])
    )
    rig.play(driving())
    rig.ok()
    rig.playback.play(1.0)
    save(rig)
    rig.until(lambda: 'Incidents cannot be saved' in health().message)
    assert health().level is Level.WARN
    rig.ok()
    assert rig.node.stop() == 0
    assert not list(tmp_path.iterdir())


def test_the_service_says_when_the_black_box_is_off(rig):
    rig.start()
    response = save(rig)
    assert not response.success
    assert 'Set incident_folder' in response.message


def test_a_zone_holds_while_the_localisation_does(rig):
    rig.start(READY | {'zones': ['dock [[4, 6], [6, 6], [6, 8], [4, 8]]']})
    rig.play(localised(parked()))
    rig.alert(Level.OK, 'zone')
    rig.send_only(lambda sample: not isinstance(sample, MapFix))
    rig.alert(Level.OK, 'clear')

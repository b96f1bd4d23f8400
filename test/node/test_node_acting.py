"""The speed limit, the stop, the halt, the markers and the pause, over DDS."""

import signal
import time

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from node_rig import READY, driving, parked
from std_msgs.msg import Bool
from std_srvs.srv import SetBool
from visualization_msgs.msg import Marker, MarkerArray

from navrisk_monitor.core.samples import Velocity
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.demo.child import MONITOR, Child
from navrisk_monitor.sensing.messages import velocity_of
from navrisk_monitor.sim.episode import delayed
from navrisk_monitor.sim.scenes import wall_ahead
from navrisk_monitor.sim.simulation import Simulation

GUARDED = READY | {'upstream_cmd_vel_topic': 'cmd_vel_stack'}
ALWAYS_BRAKING = READY | {'reaction_time': 5, 'max_deceleration': 0.05}


def start_halt(rig):
    command = [*MONITOR[:-1], 'halt', '--ros-args', '-r', f'__ns:={rig.namespace}']
    return rig.enter_context(Child(command))


class Base:
    """A simulated base behind a mux like config/twist_mux.yaml. It keeps its last command."""

    def __init__(self, rig, scenario):
        self.rig, self.simulation = rig, Simulation(scenario)
        self.stops, self.halts = rig.listen(Bool, 'navrisk/stop'), rig.listen(Twist, 'navrisk/halt')
        self.command, self.start = Velocity(), time.time()

    def drive(self, wish, seconds, until=lambda: False):
        robot = self.rig.robot
        for _ in range(round(10 * seconds)):
            robot.publish('cmd_vel_stack', robot.messages.twist(wish))
            if self.halts:
                self.command = velocity_of(self.halts[-1])
                self.halts.clear()
            elif self.stops and not self.stops[-1].data:
                self.command = wish
            for sample in self.simulation.step(self.command):
                robot.wait(self.start + sample.time - time.time())
                robot.send(delayed(sample, self.start))
            if until():
                return
        assert not self.simulation.collided

    @property
    def x(self):
        return self.simulation.pose.position.real


def test_the_robot_that_crashes_unguarded_stops_short_and_can_back_away(rig):
    scenario, forward = wall_ahead(2.5, duration=120.0), Velocity(0.5 + 0j)
    assert Simulation(scenario).run().collided
    rig.start(GUARDED)
    start_halt(rig)
    base = Base(rig, scenario)
    rig.until(lambda: base.halts and base.stops)
    base.start = time.time()
    base.drive(forward, 30, until=lambda: base.x > 1 and base.stops[-1].data)
    base.drive(forward, 4)
    held_at = base.x
    base.drive(forward, 2)
    assert 1.5 < held_at == pytest.approx(base.x, abs=0.01)
    assert 'held' in rig.robot.alerts[-1].message
    base.drive(Velocity(-0.2 + 0j), 10, until=lambda: base.x < held_at - 0.2)
    assert base.x < held_at - 0.2


@pytest.mark.parametrize('kind', [Twist, TwistStamped])
def test_zeros_come_in_the_muxs_type_once_the_monitor_is_killed(rig, kind):
    zeros = rig.listen(kind, 'navrisk/halt')
    start_halt(rig)
    rig.until(lambda: zeros)
    rig.start()
    rig.play(parked())
    rig.ok()

    def is_quiet():
        zeros.clear()
        rig.playback.play(0.5)
        return not zeros

    assert any(is_quiet() for _ in range(40))
    rig.node.process.send_signal(signal.SIGKILL)
    assert rig.robot.wait(30, lambda: zeros)
    assert velocity_of(zeros[-1]) == Velocity()


def test_stale_slows_nav2_and_a_zones_limit_is_kept_and_restored(rig):
    kind = pytest.importorskip('nav2_msgs.msg').SpeedLimit
    limits = rig.listen(kind, 'speed_limit')
    zone = rig.robot.advertise('navrisk/other_speed_limit', kind)

    def comes(percent):
        rig.until(lambda: limits and limits[-1].speed_limit == percent)
        return limits[-1].percentage

    rig.start(READY | {'speed_limit_topic': 'speed_limit', 'max_speed': 0.5, 'slowest_percent': 20})
    assert comes(20)
    rig.until(zone.get_subscription_count)
    rig.play(driving())
    assert comes(0)
    zone.publish(kind(speed_limit=0.3, percentage=False))
    assert comes(60)
    rig.send_only(lambda sample: False)
    assert comes(20)
    assert rig.node.stop() == 0
    assert rig.robot.wait(30, lambda: limits[-1].speed_limit == 60)


def test_by_default_it_only_advises(rig):
    rig.start()
    rig.alert()
    assert not rig.robot.node.count_publishers(f'{rig.namespace}/speed_limit')
    assert not rig.robot.node.count_publishers(f'{rig.namespace}/cmd_vel')


def test_markers_show_the_threat_and_a_pause_silences_it_for_a_while(rig):
    arrays = rig.listen(MarkerArray, 'navrisk/markers')
    rig.start(ALWAYS_BRAKING | {'pause_time': 1})
    rig.alert()
    lap = Simulation(wall_ahead(2.0)).run().samples()[:100]
    rig.play(delayed(x, number * lap[-1].time) for number in range(60) for x in lap)

    def shown():
        return {x.ns: x for x in arrays[-1].markers} if arrays else {}

    rig.until(lambda: shown() and shown()['reason'].text.startswith('ERROR'))
    markers = shown()
    drawn = {name for name, x in markers.items() if x.action == Marker.ADD}
    assert drawn == {'footprint', 'path', 'threats', 'reason'}
    assert markers['path'].color.r > markers['path'].color.g
    assert min(x.x for x in markers['threats'].points) > max(
        x.x for x in markers['footprint'].points
    )

    name = f'{rig.namespace}/navrisk/pause'
    assert rig.call(SetBool, name, data=True).success
    assert 'paused' in rig.ok(lambda alert: alert.values['reason'] == 'paused').message
    rig.alert(Level.ERROR)

"""Both wirings over DDS, with a base that keeps its last command, and processes that fail."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from node_rig import READY, parked
from std_msgs.msg import Bool

from navrisk_monitor.core.samples import Velocity
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.demo.child import MONITOR, Child, ros_args
from navrisk_monitor.sensing.messages import velocity_of
from navrisk_monitor.sim.episode import delayed
from navrisk_monitor.sim.scenes import corridor, wall_ahead
from navrisk_monitor.sim.simulation import Simulation

LOCK = READY | {'upstream_cmd_vel_topic': 'cmd_vel_stack'}
FILTER = LOCK | {'guarded_cmd_vel_topic': 'cmd_vel'}
FORWARD = Velocity(0.5 + 0j)
wirings = pytest.mark.parametrize('wiring', [FILTER, LOCK], ids=['filter', 'lock'])


def start_halt(rig, parameters):
    words = ros_args(parameters, '-r', f'__ns:={rig.namespace}')
    return rig.enter_context(Child([*MONITOR[:-1], 'halt', *words]))


class Base:
    """It obeys the filter, or a mux like config/twist_mux.yaml."""

    def __init__(self, rig, scenario, wiring):
        self.rig, self.simulation = rig, Simulation(scenario._replace(publishes_command=False))
        self.filtered = wiring is FILTER
        self.stops = rig.listen(Bool, 'navrisk/stop')
        self.orders = rig.listen(Twist, 'cmd_vel' if self.filtered else 'navrisk/halt')
        self.command = Velocity()
        rig.start(wiring)
        self.halt = start_halt(rig, wiring)
        rig.until(lambda: self.stops and 'Watching' in self.halt.output)
        self.start = time.time()

    def drive(self, wish, seconds, until=None):
        robot = self.rig.robot
        for _ in range(round(10 * seconds)):
            if wish:
                robot.publish('cmd_vel_stack', robot.messages.twist(wish))
            if self.orders:
                self.command = velocity_of(self.orders[-1])
                self.orders.clear()
            elif wish and not (self.filtered or self.stops[-1].data):
                self.command = wish
            for sample in self.simulation.step(self.command):
                # It listens even while it is behind time, as after a publisher has blocked.
                robot.wait(max(self.start + sample.time - time.time(), 0.002))
                robot.send(delayed(sample, self.start))
            assert not self.simulation.collided
            if until and until():
                return
        assert not until, self.rig.node.output

    def sets_off(self):
        self.drive(FORWARD, 30, lambda: self.command == FORWARD)

    def halts(self, wish=FORWARD):
        self.drive(wish, 10, lambda: self.command == Velocity())

    @property
    def x(self):
        return self.simulation.pose.position.real


@wirings
def test_the_robot_that_crashes_unguarded_stops_short_and_can_back_away(rig, wiring):
    scenario = wall_ahead(1.5, duration=120.0)
    assert Simulation(scenario).run().collided
    base = Base(rig, scenario, wiring)
    base.drive(FORWARD, 30, lambda: base.x > 0.5 and base.stops[-1].data)
    base.drive(FORWARD, 2.5)
    held_at = base.x
    base.drive(FORWARD, 1)
    assert 0.8 < held_at == pytest.approx(base.x, abs=0.01)
    assert rig.robot.alerts[-1].values.items() >= {'reason': 'held', 'held': 'true'}.items()
    base.drive(Velocity(-0.2 + 0j), 10, lambda: base.x < held_at - 0.1)


@wirings
def test_whichever_process_hangs_or_dies_the_robot_halts_and_health_names_it(rig, wiring):
    base = Base(rig, corridor(duration=120.0), wiring)
    failures = [
        (base.halt.process, rig.health(), 'navrisk halt'),
        (rig.node.process, rig.health('navrisk_halt'), 'monitor is silent'),
    ]
    base.drive(FORWARD, 30, lambda: base.x > 0.7)
    base.halts(wish=None)
    for process, health, words in failures:
        base.sets_off()
        process.send_signal(signal.SIGSTOP)
        try:
            base.halts()
            base.drive(FORWARD, 10, lambda: words in health().message)  # noqa: B023
            assert health().level is Level.STALE
            if not base.filtered:  # a gap in the zeros lets the stack through this mux for a moment
                base.halts()
            assert base.command == Velocity()
        finally:
            process.send_signal(signal.SIGCONT)
    base.sets_off()
    base.halt.process.kill()
    base.halts()


def test_the_watchdog_shares_no_memory_with_what_it_watches(rig):
    # Limited to localhost, Fast DDS always shares memory. So this gets an empty network instead.
    offline = ['unshare', '--map-root-user', '--net']
    if subprocess.run([*offline, 'true'], check=False).returncode:
        pytest.skip('this user may not make a network namespace')
    limits = ('ROS_AUTOMATIC_DISCOVERY_RANGE', 'ROS_LOCALHOST_ONLY')
    environment = {name: value for name, value in os.environ.items() if name not in limits}
    halt = rig.enter_context(Child([*offline, *MONITOR[:-1], 'halt'], environment))
    assert rig.robot.wait(30, lambda: 'monitor is silent' in halt.output), halt.output
    assert '/dev/shm/fast' not in Path(f'/proc/{halt.process.pid}/maps').read_text()


@pytest.mark.parametrize('kind', [Twist, TwistStamped])
def test_the_filter_speaks_the_bases_type_and_falls_silent_with_the_stack(rig, kind):
    orders = rig.listen(kind, 'cmd_vel_guarded')
    rig.start(
        READY | {'upstream_cmd_vel_topic': 'cmd_vel', 'guarded_cmd_vel_topic': 'cmd_vel_guarded'}
    )
    rig.play(parked())
    turn = Velocity(0j, 0.4)

    def passes():
        rig.robot.publish('cmd_vel', rig.robot.messages.twist(turn))
        return orders and velocity_of(orders[-1]) == turn

    rig.until(passes)
    rig.until(lambda: velocity_of(orders[-1]) == Velocity())

    def is_quiet():
        orders.clear()
        rig.playback.play(0.5)
        return not orders

    assert any(is_quiet() for _ in range(20))


@pytest.mark.parametrize('verb', ['monitor', 'halt'])
def test_ctrl_c_during_the_start_still_leaves_a_zero(rig, verb):
    zeros = rig.listen(TwistStamped, 'navrisk/halt')
    words = ros_args(LOCK, '-r', f'__ns:={rig.namespace}')
    child = rig.enter_context(Child([*MONITOR[:-1], verb, *words]))
    status = Path(f'/proc/{child.process.pid}/status')
    # From the moment that it holds SIGTERM back, well before ROS is imported.
    while not int(re.search(r'SigBlk:\s*(\w+)', status.read_text())[1], 16) & 1 << 14:
        assert child.process.poll() is None
    assert child.stop() == 0
    assert rig.robot.wait(30, lambda: zeros)
    assert velocity_of(zeros[-1]) == Velocity()


def test_health_says_what_the_wiring_lacks(rig):
    health = rig.health()
    rig.start(LOCK)
    rig.play(parked())
    rig.until(lambda: 'twist_mux' in health().message and 'halt is not running' in health().message)
    assert health().level is Level.WARN

"""A simulated robot and its monitor. Tests wait for outcomes, so a slow machine only slows them."""

from contextlib import ExitStack
from functools import cache

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import Parameter

from navrisk_monitor.core.samples import Reading
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.demo.child import MONITOR, Child, ros_args
from navrisk_monitor.demo.playback import Playback
from navrisk_monitor.demo.robot import RELIABLE, Alert, Robot
from navrisk_monitor.node.inbox import LATCHED
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.messages import frame_of
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Sensor

PATIENCE = 30.0  # s
LONG = 120.0  # s, more than any test takes
READY = {'robot_radius': 0.22, 'sensor_mounts': [f'{frame_of("scan")} 0 0 0']}


@cache
def parked(**sensor):
    scenario = scenes.parked(0.5, duration=LONG, sensor=Sensor(**sensor), publishes_command=False)
    return Simulation(scenario).run().samples()


@cache
def driving():
    return Simulation(scenes.corridor(speed=0.25, duration=LONG)).run().samples()


class Rig(ExitStack):
    def __init__(self, namespace):
        super().__init__()
        self.namespace = f'/{namespace}'
        self.robot = Robot(namespace)
        self.callback(self.robot.close)
        self.node = self.playback = None
        self._clients = {}

    def start(self, parameters=READY, *words, environment=None):
        arguments = ros_args(parameters, '-r', f'__ns:={self.namespace}', *words)
        self.node = self.enter_context(Child([*MONITOR, *arguments], environment))

    def play(self, samples):
        self.playback = Playback(self.robot, samples)

    def send_only(self, wanted):
        self.playback.send = lambda sample: wanted(sample) and self.robot.send(sample)

    def latch_mounts(self, samples, topic='tf_static'):
        mounts = {x.source: x.mount for x in samples if isinstance(x, Reading)}
        message = self.robot.messages.mounts(0.0, mounts)
        self.robot.advertise(topic, type(message), LATCHED).publish(message)

    def listen(self, kind, topic):
        received = []
        self.robot.node.create_subscription(kind, topic, received.append, RELIABLE)
        return received

    def health(self, node='navrisk_monitor', subject='health'):
        """A function that gives that node's latest status, as level, message and values."""
        reports, name = (
            self.listen(DiagnosticArray, '/diagnostics'),
            f'{self.namespace[1:]}/{node}: {subject}',
        )

        def latest():
            ours = (Alert.of(x) for x in reversed(reports) if x.status[0].name == name)
            return next(ours, Alert(0.0, None, '', {}, name, ''))

        return latest

    def until(self, condition):
        wait = self.playback.play if self.playback else self.robot.wait
        wait(PATIENCE, lambda: condition() or self.has_ended())
        assert condition(), f'{self.robot.alerts[-1:]}\n{self.node and self.node.output}'

    def has_ended(self):
        return self.node and self.node.process.poll() is not None

    def alert(self, level=None, reason=None, where=lambda alert: True):
        """The next alert that fits."""
        seen = len(self.robot.alerts)

        def found():
            for alert in self.robot.alerts[seen:]:
                fits = level in (None, alert.level) and reason in (None, alert.values['reason'])
                if fits and where(alert):
                    return alert
            return None

        self.until(found)
        return found()

    def ok(self, where=lambda alert: True):
        return self.alert(Level.OK, where=where)

    def stale(self, reason):
        return self.alert(Level.STALE, reason)

    def subscribers(self, topic):
        return self.robot.node.get_subscriptions_info_by_topic(topic)

    def call(self, kind, service, **request):
        if service not in self._clients:
            name = service if service.startswith('/') else f'navrisk_monitor/{service}'
            self._clients[service] = self.robot.node.create_client(kind, name)
        client = self._clients[service]
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**request))
        self.until(future.done)
        return future.result()

    def let_node_catch_up(self):
        """The node answers before it reads its topics, so the second answer comes after that."""
        for _ in range(2):
            self.parameter('model')

    def parameter(self, name):
        (value,) = self.call(GetParameters, 'get_parameters', names=[name]).values
        return Parameter.from_parameter_msg(ParameterMessage(name=name, value=value)).value

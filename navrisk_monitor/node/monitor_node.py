"""Connects the adapter to its topics."""

import math
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

import sensor_msgs.msg
from geometry_msgs.msg import PolygonStamped
from nav_msgs.msg import Odometry, Path
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription
from std_srvs.srv import SetBool, Trigger

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Command
from navrisk_monitor.core.verdict import Level, Reason, Verdict
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.node import ros_parameters
from navrisk_monitor.node.acting import Acting
from navrisk_monitor.node.alarms import Alarms
from navrisk_monitor.node.alerts import Alerts
from navrisk_monitor.node.clock import Clock, stamp_of
from navrisk_monitor.node.commands import CommandInput
from navrisk_monitor.node.health import Health, State
from navrisk_monitor.node.inbox import LATCHED, NEWEST, RECENT, SHARED, Inbox, best_effort
from navrisk_monitor.node.markers import Markers
from navrisk_monitor.node.obstacles import Obstacles
from navrisk_monitor.node.paths import read_path
from navrisk_monitor.sensing.adapter import MessageAdapter
from navrisk_monitor.sensing.kinds import KINDS, SensorKind
from navrisk_monitor.sensing.messages import velocity_of
from navrisk_monitor.sensing.transforms import frame_name

if TYPE_CHECKING:
    from navrisk_monitor.node.black_box import BlackBox

try:
    from tf2_msgs.msg import TFMessage
except ImportError:
    TFMessage = None

TICK_PERIOD = 0.1  # s
GRAPH_PERIOD = 0.5  # s between looks for a publisher of cmd_vel
_LATELY = 2.0  # s within which a topic that was heard counts as live
NO_TF = (
    'tf2_msgs is not installed, so tf is not read. Install it, or set sensor_mounts for each '
    'sensor whose frame is not the base frame.'
)


class MonitorNode:
    """The monitor's node. It raises NavriskError for bad parameters or a wrong model."""

    def __init__(self, node: Node, files: list[str]) -> None:
        self._logger = node.get_logger()
        self._parameters = parameters = ros_parameters.declare(node, files)
        self._monitor = Monitor(parameters)
        self._adapter = MessageAdapter(parameters, self._monitor.update)
        ros_parameters.accept_changes(node, parameters, self._configure)
        self._clock = Clock(node, parameters.sensor_timeout)
        node.create_service(SetBool, 'navrisk/pause', self._on_pause)
        node.create_service(Trigger, 'navrisk/save_incident', self._on_save_incident)
        self._inbox = Inbox(node, self._on_fault)
        self._black_box: BlackBox | None = None
        if parameters.incident_folder:
            from navrisk_monitor.node import black_box  # rosbags is loaded only if it is needed

            self._black_box = black_box.BlackBox(node, self._inbox, self._clock, self._monitor)
        self._alarms = Alarms(node, parameters.robot_id)
        self._alerts = Alerts(node, parameters.robot_id)
        self._health = Health(node, parameters.robot_id)
        self._markers = Markers(node, frame_name(parameters.base_frame))
        self._obstacles = Obstacles(node, frame_name(parameters.base_frame))
        self._acting = Acting(node, self._inbox, self._clock, parameters, self._on_guarded)
        self._latest: Verdict | None = None
        self._tick_due = self._graph_due = self._ticked_at = -math.inf
        self._plan_topic = ''  # the last whose path was used
        self._needed: dict[str, Subscription] = {}
        self._sensors: dict[str, str] = {}
        self._commands: CommandInput | None = None
        self._subscribe(node)

    def spin_once(self) -> None:
        """Handle what arrives before the next tick, or that tick."""
        with self._black_box.writing() if self._black_box else nullcontext():
            ready = self._inbox.wait(self._tick_due - time.monotonic())
        self._clock.update()
        # Each scan gets the time anew, as publishing the verdict before it may have blocked.
        self._inbox.dispatch(ready, before_last=self._clock.update)
        # The node's clock counts too, as a simulation may run faster than real time.
        if time.monotonic() >= self._tick_due or self._clock.now >= self._ticked_at + TICK_PERIOD:
            self._tick()

    def close(self) -> None:
        """Send the last messages."""
        self._acting.close()
        if self._black_box:
            self._black_box.close()

    def _configure(self, parameters: Parameters) -> None:
        self._monitor.configure(parameters)
        self._acting.guard.parameters = parameters
        self._adapter.localises = bool(parameters.zones)

    def _subscribe(self, node: Node) -> None:
        parameters, adapter, inbox = self._parameters, self._adapter, self._inbox
        if parameters.odom_topic:
            on_odometry = partial(self._feed, adapter.on_odometry)
            inbox.subscribe(Odometry, parameters.odom_topic, on_odometry, RECENT)
        for kind in KINDS:
            message_type = getattr(sensor_msgs.msg, kind.type.rpartition('/')[2])
            qos = best_effort(kind.queue)
            for topic in getattr(parameters, kind.parameter):
                name = inbox.resolve(topic)
                if name in self._sensors:
                    raise ParameterError(f'Two sensor topics are both {name}. Name it once.')
                self._sensors[name] = topic
                inbox.subscribe(
                    message_type, topic, partial(self._judge, kind, topic), qos, last=True
                )
        for topic in parameters.plan_topics:
            inbox.subscribe(Path, topic, partial(self._on_plan, topic), NEWEST, raw=True)
        if parameters.cmd_vel_topic and not self._acting.feeds_commands:
            on_command = partial(self._feed, self._on_command)
            self._commands = CommandInput(node, inbox, parameters.cmd_vel_topic, on_command)
        if parameters.footprint_topic:
            inbox.resolve(parameters.footprint_topic)
        if TFMessage is None:
            self._logger.warning(NO_TF)
        else:
            inbox.subscribe(TFMessage, self._tf_topic('tf_static'), self._on_static_tf, LATCHED)
        self._tf = self._tf_topic('tf')

    def _tf_topic(self, name: str) -> str:
        """Relative, so that robots do not mix, unless the usual remapping of `/tf` is given."""
        return name if self._inbox.resolve(f'/{name}') == f'/{name}' else f'/{name}'

    def _judge(self, kind: SensorKind, topic: str, message: Any) -> None:
        if self._clock.stopped:
            return
        if assessment := self._adapter.on_reading(kind, topic, message, self._clock.now):
            self._publish(assessment, message.header.stamp)

    def _feed(self, receive: Callable[[Any, float], None], message: Any) -> None:
        if not self._clock.stopped:
            receive(message, self._clock.now)

    def _on_tf(self, data: bytes) -> None:
        if self._black_box:
            self._black_box.keep(self._tf, TFMessage, data)
        if not self._clock.stopped and self._adapter.wants_tf(data, self._clock.now):
            self._adapter.on_tf(deserialize_message(data, TFMessage), self._clock.now, False)

    def _on_static_tf(self, message: Any) -> None:
        # It comes once, so it is kept even before the clock runs.
        self._adapter.on_tf(message, self._clock.now, True)

    def _on_footprint(self, message: Any) -> None:
        self._feed(self._adapter.on_footprint, message)

    def _on_plan(self, topic: str, message: bytes) -> None:
        if self._clock.stopped or not self._adapter.wants_plan(topic, self._clock.now):
            return
        if self._black_box:
            self._black_box.keep(topic, Path, message)
        if self._adapter.on_plan(read_path(message), self._clock.now):
            self._plan_topic = topic

    def _on_command(self, message: Any, now: float) -> None:
        self._adapter.on_command(message, now)
        self._acting.hear(Command(now, velocity_of(message)))

    def _on_guarded(self, command: Command) -> None:
        self._monitor.update(command)
        if self._black_box:
            self._black_box.keep_command(command)

    def _on_save_incident(self, request: Any, response: Any) -> Any:
        response.success = self._black_box is not None
        response.message = 'The black box is off. Set incident_folder, and restart the node.'
        if self._black_box:
            self._clock.update()
            response.message = str(self._black_box.trigger('requested', 'The service was called.'))
        return response

    def _on_pause(self, request: Any, response: Any) -> Any:
        seconds = self._monitor.parameters.pause_time if request.data else 0.0
        self._monitor.pause(self._clock.now, seconds)
        response.success = True
        response.message = f'Alarms are paused for {seconds:g} s.' if seconds else 'Alarms are on.'
        return response

    def _on_fault(self, topic: str, error: Exception) -> None:
        detail = f'{type(error).__name__}: {error}'
        self._logger.error(f'A message on {topic} was dropped: {detail}', throttle_duration_sec=5.0)
        if topic in self._sensors:
            self._publish(self._stale(Reason.SENSOR_MALFORMED, self._sensors[topic], detail))

    def _tick(self) -> None:
        steady, monitor = time.monotonic(), self._monitor
        self._tick_due, self._ticked_at = steady + TICK_PERIOD, self._clock.now
        if self._clock.stopped:
            self._publish(self._stale(Reason.CLOCK_STOPPED, self._clock.topic))
        elif assessment := monitor.tick(self._clock.now):
            self._publish(assessment)
        self._acting.tick()
        warnings = self._acting.warnings() + monitor.measured.warnings(monitor.parameters.brakes())
        if self._black_box:
            self._black_box.tick()
            self._alarms.incidents = self._black_box.saved
            warnings += self._black_box.warnings
        if self._latest:
            self._health.report(State.of(self._latest, warnings), self._clock.now, self._facts)
        self._follow_tf()
        topic, unsized = self._parameters.footprint_topic, not monitor.parameters.gives_size()
        self._listen_while(unsized, PolygonStamped, topic, self._on_footprint, NEWEST)
        if steady >= self._graph_due:
            self._graph_due = steady + GRAPH_PERIOD
            self._acting.follow_graph()
            if self._commands:
                self._commands.follow_graph()

    def _follow_tf(self) -> None:
        """Where only the black box wants it, tf is not worth waking for."""
        needed, kept = self._adapter.needs_tf(self._clock.now), self._black_box is not None
        self._listen_while(needed or kept, TFMessage, self._tf, self._on_tf, SHARED, raw=True)
        subscription = self._needed.get(self._tf)
        self._inbox.polled = [subscription] if subscription and not needed else []

    def _facts(self) -> dict[str, str]:
        """The values of the health status."""
        parameters, heard, measured = self._parameters, self._inbox.heard, self._monitor.measured
        live = {topic for topic, then in heard.items() if time.monotonic() < then + _LATELY}
        on_tf = 'tf' if self._tf in live else ''
        command = parameters.cmd_vel_topic if parameters.cmd_vel_topic in heard else ''
        inputs = {
            'sensors': ', '.join(topic for topic in self._sensors.values() if topic in live),
            'odometry': parameters.odom_topic if parameters.odom_topic in live else on_tf,
            'command': parameters.guarded_cmd_vel_topic if self._acting.feeds_commands else command,
            'plan': self._plan_topic,
            **(self._black_box.facts() if self._black_box else {'incident_folder': ''}),
        }
        return {name: topics or 'none' for name, topics in inputs.items()} | {
            'size_from': self._monitor.size_source,
            'acting': self._acting.wiring,
            'measured_latency': f'{measured.latency:.2f}',
            'measured_deceleration': f'{measured.deceleration:.2f}',
        }

    def _listen_while(
        self,
        needed: bool,
        kind: type | None,
        topic: str,
        callback: Callable[[Any], None],
        qos: QoSProfile,
        raw: bool = False,
    ) -> None:
        if needed and kind and topic and topic not in self._needed:
            self._needed[topic] = self._inbox.subscribe(kind, topic, callback, qos, raw)
        elif not needed and topic in self._needed:
            self._inbox.unsubscribe(self._needed.pop(topic))

    def _stale(self, reason: Reason, subject: str, detail: str = '') -> Assessment:
        now = self._clock.now
        return Assessment(Verdict(now, Level.STALE, reason, subject=subject, detail=detail))

    def _publish(self, assessment: Assessment, stamp: Any = None) -> None:
        stamp = stamp or stamp_of(self._clock.now)
        self._latest = verdict = self._acting.see(assessment)
        alert, place = self._alerts.publish(verdict, stamp), assessment.whereabouts
        self._alarms.see(verdict, bool(place and place.velocity and place.under_way))
        if self._black_box:
            self._black_box.see(assessment, verdict, alert)
        refusal = self._acting.guard.refusal
        self._markers.publish(verdict, assessment.forecast)
        self._obstacles.publish(assessment, refusal.obstacle if refusal else None, stamp)

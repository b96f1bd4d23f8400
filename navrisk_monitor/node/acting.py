"""Connects the guard to the robot: as a filter of its command, a mux's lock, or a speed limit."""

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Bool, Empty

from navrisk_monitor.acting.guard import Action, Guard
from navrisk_monitor.acting.marking import marked
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Command, Velocity
from navrisk_monitor.core.verdict import WARN_RISK, Level, Reason, Verdict
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.node import halt
from navrisk_monitor.node.clock import Clock
from navrisk_monitor.node.commands import CommandInput, CommandOutput
from navrisk_monitor.node.inbox import NEWEST, RELIABLE, Inbox
from navrisk_monitor.node.speed_limit import SpeedLimitOutput
from navrisk_monitor.sensing.messages import velocity_of
from navrisk_monitor.sensing.transforms import frame_name

_HALT_TIMEOUT = 1.0  # s without the halt node's heartbeat, after which the robot is held
_START = 5.0  # s in which the other nodes are to come up
_REPEAT = 0.15  # s after which the stop is sent again, for those who time it
_ZEROS = 0.5  # s for which zeros follow the last command of a stack that falls silent
_NO_HALT = 'navrisk halt is not running, so nothing halts the robot if the monitor dies. Start it.'


class Acting:
    """Publishes `navrisk/stop` always, and the rest as the parameters ask.

    `obeyed` hears of the base's commands, where the monitor itself is their source.
    """

    def __init__(
        self,
        node: Node,
        inbox: Inbox,
        clock: Clock,
        parameters: Parameters,
        obeyed: Callable[[Command], object],
    ) -> None:
        upstream, guarded = parameters.upstream_cmd_vel_topic, parameters.guarded_cmd_vel_topic
        self._inbox, self._clock, self._obeyed = inbox, clock, obeyed
        self._filters, self._started = bool(guarded), time.monotonic()
        self._stops, self._stop = node.create_publisher(Bool, 'navrisk/stop', RELIABLE), Bool()
        self._stop_sent = self._drove = -math.inf
        self._sent = Velocity()
        self.guard = Guard(parameters, self._filters, bool(parameters.upstream_cmd_vel_topic))
        self._limit = (
            SpeedLimitOutput(node, inbox, parameters) if parameters.speed_limit_topic else None
        )
        self._input: CommandInput | None = None
        self._output: CommandOutput | None = None
        self.feeds_commands = False
        if upstream:
            ends = {inbox.resolve(upstream), inbox.resolve(guarded or halt.TOPIC)}
            if len(ends) == 1:
                raise ParameterError(
                    f'The guard would hear itself on {ends.pop()}. Give the stack another topic.'
                )
            base = parameters.cmd_vel_topic
            self.feeds_commands = self._filters and (not base or inbox.resolve(base) in ends)
            self._input = CommandInput(node, inbox, upstream, self._on_upstream)
            frame = frame_name(parameters.base_frame)
            self._output = CommandOutput(node, clock, guarded or halt.TOPIC, frame)
            inbox.subscribe(Empty, halt.HEARTBEAT, lambda _: None, NEWEST)

    @property
    def wiring(self) -> str:
        """How it acts, in words."""
        ways = ['speed limit'] if self._limit else []
        if self._output:
            ways.append(f'filter to {self._output.topic}' if self._filters else 'twist_mux lock')
        return ', '.join(ways) or 'none'

    def warnings(self) -> list[str]:
        """What is missing from the wiring."""
        if not self._output or time.monotonic() < self._started + _START:
            return []
        deaf = f'Nothing listens on {self._output.topic}, so the robot cannot be halted. Check '
        deaf += "the base's driver." if self._filters else 'twist_mux.'
        unheard, no_halt = not self._output.is_heard, halt.HEARTBEAT not in self._inbox.heard
        return [text for text, applies in ((deaf, unheard), (_NO_HALT, no_halt)) if applies]

    def hear(self, command: Command) -> None:
        """Take the base's command, which a speed limit goes by if there is no upstream one."""
        if self._limit and not self._input:
            self.guard.take(command)

    def see(self, assessment: Assessment) -> Verdict:
        """Act on an assessment. Returns its verdict, with what was done."""
        verdict = assessment.verdict
        if self._output or self._limit:
            self.guard.see(assessment)
            action = self._decide()
            if self._limit:
                self._limit.update(self.guard.limit)
        if not self._output:
            self._send_stop(verdict.level >= Level.ERROR)
            return verdict
        self._carry_out(action, asked=False)
        self._send_stop(action.stop)
        verdict = marked(assessment, action, self.guard.refusal, self.guard.wish(self._clock.now))
        if (silence := self._halt_silence()) and verdict.level is not Level.STALE:
            level, risk = max(verdict.level, Level.WARN), max(verdict.risk, WARN_RISK)
            return verdict._replace(
                level=level, risk=risk, reason=Reason.HALT_SILENT, detail=f'{silence:.0f}'
            )
        return verdict

    def tick(self) -> None:
        """Keep the robot in hand between verdicts, as a sensor may be slow or dying."""
        if not self._output or not self._input:
            return
        if not self._input.kind:
            self._input.follow_graph()
        self._output.follow_graph(self._input.kind if self._filters else None)
        if time.monotonic() > self._stop_sent + _REPEAT:
            action = self._decide()
            self._carry_out(action, asked=False)
            self._send_stop(action.stop)

    def follow_graph(self) -> None:
        """Look for the stack."""
        if self._input:
            self._input.follow_graph()

    def close(self) -> None:
        """Nobody watches from now on, so the robot is stopped. Our speed limit is taken back."""
        self._send_stop(True)
        if self._output:
            self._output.send(Velocity())
        if self._limit:
            self._limit.close()
        if self._output:
            self._output.close()

    def _on_upstream(self, message: Any) -> None:
        self.guard.take(Command(self._clock.now, velocity_of(message)))
        action = self._decide()
        self._carry_out(action, asked=True)
        if action.stop != self._stop.data:
            self._send_stop(action.stop)

    def _decide(self) -> Action:
        return self.guard.decide(self._clock.now, halted=bool(self._halt_silence()))

    def _carry_out(self, action: Action, asked: bool) -> None:
        """A filter answers each command. Through a mux only zeros go, as they outrank its locks."""
        assert self._output
        steady, silent = time.monotonic(), self.guard.wish(self._clock.now) is None
        if action.command != Velocity():
            self._drove = steady
        due = (asked or action.command != self._sent) if self._filters else action.stop
        if due or (silent and steady < self._drove + _ZEROS):
            self._output.send(action.command)
            if self.feeds_commands:
                self._obeyed(Command(self._clock.now, action.command))
        self._sent = action.command

    def _send_stop(self, stop: bool) -> None:
        self._stop.data, self._stop_sent = stop, time.monotonic()
        self._stops.publish(self._stop)

    def _halt_silence(self) -> float:
        """For how long a halt node that was heard has been silent, if that is too long; or 0."""
        silence = time.monotonic() - self._inbox.heard.get(halt.HEARTBEAT, math.inf)
        return silence if silence > _HALT_TIMEOUT else 0.0

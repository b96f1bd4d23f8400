"""What the robot means to do: its command and its plan, for as long as they can be believed."""

import math

import numpy as np

from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.samples import Array, Command, Plan, Pose, Velocity
from navrisk_monitor.core.scene import PLAN_SPACING

COMMAND_TIMEOUT = 0.57  # s
PLAN_TIMEOUT = 2.47  # s
_PLAN_LENGTH = 10.0  # m ahead of the robot
_DISOBEDIENCE = 1.23  # s; a base that outruns a command for longer listens to another topic
_FASTEST = 20.0  # m/s or rad/s
_JITTER = 0.05  # s


def is_velocity(command: Velocity) -> bool:
    """Whether any robot could be meant to take it."""
    return abs(command.linear.real) + abs(command.linear.imag) + abs(command.angular) < _FASTEST


class Intent:
    """The latest command and plan."""

    def __init__(self) -> None:
        self._command = Command(-math.inf, Velocity())
        self._interval = COMMAND_TIMEOUT  # near the longest of the last ones between commands
        self._obeyed = -math.inf
        self._plan_time = -math.inf
        self._new_plan: tuple[Pose, Array] | None = None
        self._plan: Array | None = None

    def take_command(self, command: Command) -> None:
        """Take a command, unless it is no velocity."""
        if is_velocity(command.velocity):
            interval = min(command.time - self._command.time, COMMAND_TIMEOUT)
            self._command, self._interval = command, max(interval, 0.8 * self._interval)

    def take_plan(self, plan: Plan, motion: Odometer) -> None:
        """Take a plan. It is resampled only if a verdict needs it."""
        self._plan_time, self._new_plan = plan.time, (motion.odom_frame(), plan.points)

    def command(self, now: float, measured: Velocity) -> Velocity | None:
        """The command in force."""
        time, command = self._command
        speed = abs(measured.linear)
        along = (command.linear * measured.linear.conjugate()).real
        if along >= speed * (0.4 * speed - 0.02) or self._obeyed == -math.inf:
            self._obeyed = now
        believed = now - time < COMMAND_TIMEOUT and now - self._obeyed < _DISOBEDIENCE
        return command if believed else None

    def overdue(self, now: float) -> float:
        """For how long the next command has been expected. A stalled controller sends none."""
        return max(now - self._command.time - self._interval - _JITTER, 0.0)

    def plan(self, now: float, pose: Pose) -> Array | None:
        """The plan from its point nearest the robot on, evenly spaced, in the base frame."""
        if now - self._plan_time > PLAN_TIMEOUT:
            return None
        if self._new_plan is not None:
            frame, points = self._new_plan
            self._plan, self._new_plan = _resampled(frame, points, pose.position), None
        if self._plan is None:
            return None
        points = pose.inward(self._plan)
        ahead: Array = points[np.abs(points).argmin() :]
        return ahead


def _resampled(frame: Pose, points: Array, robot: complex) -> Array | None:
    if len(points) < 2 or not np.abs(points).max() < 1e8:
        return None
    points = frame.outward(points)
    lengths = np.concatenate([[0.0], np.abs(np.diff(points)).cumsum()])
    nearest = int(np.abs(points - robot).argmin())
    start = max(lengths[max(nearest - 1, 0)], lengths[nearest] - 5 * _PLAN_LENGTH)
    end = min(lengths[-1], lengths[nearest] + _PLAN_LENGTH)
    even: Array = np.interp(np.arange(start, end + PLAN_SPACING / 2, PLAN_SPACING), lengths, points)
    return even

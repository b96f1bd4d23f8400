"""The robot's own motion, from odometry that may jump, spike or carry useless stamps.

Poses here are in a smooth frame that takes no part in the odometry's jumps. Times are on the
motion clock, which follows the odometry's stamps while they advance, so that a burst of delayed
messages or a slow simulator does not distort speeds.
"""

import cmath
import math
from collections import deque

from navrisk_monitor.core.samples import (
    DRIVING_SPEED,
    DRIVING_TURN,
    Odom,
    Pose,
    Velocity,
    is_driving,
)

_HISTORY = 6.0  # s; late scans are tried against it
_SLOW_BASELINE = 0.6  # s over which creeping and sideways motion are told from jitter
_CRAB = 0.025  # m/s; less to the side, from the poses alone, is jitter
_ASKEW = 0.15  # rad between a twist and the poses' motion
_DOUBTED = 0.5  # of the recent twists
_BASELINE = 0.19  # s over which poses are differenced
_LONGEST_GAP = 2.0  # s; after more, the poses before tell nothing of the speed
_LONGEST_GUESS = 0.7  # s of dead reckoning
_JUMP_BACK = 0.5  # s; a smaller step back is a message out of order
_FASTEST = Velocity(10.0, 20.0)


def displacement(velocity: Velocity, duration: float) -> Pose:
    """Where a constant velocity leads, for turns well under a radian."""
    turn = velocity.angular * duration
    return Pose(velocity.linear * cmath.rect(duration, turn / 2), turn)


class Odometer:
    """Recent poses and the present velocity."""

    def __init__(self, restarts: int = 0) -> None:
        self.heard = -math.inf  # arrival of the last message that could be believed
        self.restarts = restarts
        self._poses: deque[tuple[float, complex, float]] = deque()
        self._last = self._before = self._stamped = Odom(0.0, Pose())
        self._stamped_time = 0.0
        self._rate = self._raw_rate = Velocity()
        self._period = 0.1
        self._now = self._doubt = self._turn_doubt = 0.0
        self._velocity: Velocity | None = None

    @property
    def ready(self) -> bool:
        """Whether there is a velocity yet."""
        return len(self._poses) > 1

    @property
    def reported(self) -> Pose:
        """The latest pose, in the odometry's own frame."""
        return self._last.pose

    def update(self, odom: Odom) -> None:
        """Take one odometry sample. One that cannot be believed is left out."""
        if not math.isfinite(odom.pose.position.real + odom.pose.position.imag + odom.pose.yaw):
            return
        advance = odom.stamp - self._stamped.stamp
        jumped_back = advance < -_JUMP_BACK and odom.stamp > 0
        if not self._poses or odom.time - self.heard > _LONGEST_GAP or jumped_back:
            self._restart(odom)
            return
        if -_JUMP_BACK <= advance < 0 and odom.time - self.heard < 3 * self._period:
            return
        then, position, yaw = self._poses[-1]
        time = self._stamped_time + advance
        if not (then < time and advance < 1.0 + 4 * (odom.time - self._stamped.time)):
            time = then + max(odom.time - self._last.time, 1e-4)
        if advance:
            self._stamped, self._stamped_time = odom, time
        shift, turn = self._step(odom, time - then)
        self._poses.append((time, position + shift * cmath.rect(1.0, yaw), yaw + turn))
        while len(self._poses) > 3 and self._poses[1][0] < time - _HISTORY:
            self._poses.popleft()
        self._before, self._last, self._velocity = self._last, odom, None

    def now(self, arrival: float) -> float:
        """The motion clock's reading at a time on the receiver's clock."""
        elapsed = min(arrival - self._last.time, _LONGEST_GUESS)
        self._now = max(self._now, self._poses[-1][0] + elapsed)
        return self._now

    def stamp_at(self, time: float) -> float | None:
        """What the odometry would stamp at this time, if its stamps advance."""
        if self._last.time - self._stamped.time > _JUMP_BACK or not self._stamped.stamp:
            return None
        return self._stamped.stamp + (time - self._stamped_time)

    def pose_at(self, time: float) -> Pose:
        """The pose at a time near the present."""
        later = self._poses[-1]
        if time >= later[0]:
            last = Pose(later[1], later[2])
            return last.then(displacement(self.velocity(), time - later[0]))
        return self._past(time)

    def _past(self, time: float) -> Pose:
        later = self._poses[-1]
        if time >= later[0]:
            return Pose(later[1], later[2])
        for earlier in reversed(self._poses):
            if earlier[0] <= time:
                share = (time - earlier[0]) / (later[0] - earlier[0])
                return Pose(
                    earlier[1] + share * (later[1] - earlier[1]),
                    earlier[2] + share * (later[2] - earlier[2]),
                )
            later = earlier
        return Pose(later[1], later[2])

    def odom_frame(self) -> Pose:
        """Where the odometry's own frame stands in the smooth one."""
        return Pose(*self._poses[-1][1:]).then(self._last.pose.inverse())

    def velocity(self) -> Velocity:
        """The reported twist, which lags least, as far as the poses bear it out."""
        if self._velocity is None:
            linear, angular = self._pose_velocity()
            new, old = self._last.velocity, self._before.velocity
            self._weigh(new, linear, angular)
            if self._doubt > _DOUBTED:
                new = new._replace(linear=0j)
            if self._turn_doubt > _DOUBTED:
                new = new._replace(angular=0.0)
            forward = _borne_out(new.linear.real, old.linear.real, linear.real, 0.04)
            left = _borne_out(new.linear.imag, old.linear.imag, linear.imag, 0.04)
            turn = _borne_out(new.angular, old.angular, angular, 0.25)
            if left and not new.linear.imag:
                left = self._lasting(left)
            self._velocity = Velocity(complex(forward, left), turn)
            if not is_driving(self._velocity):
                self._velocity = self._creeping()
        return self._velocity

    def _weigh(self, twist: Velocity, linear: complex, angular: float) -> None:
        """A twist that points elsewhere than the poses go is unsigned, or in another frame."""
        if abs(linear) > 2 * DRIVING_SPEED and 0 < abs(twist.linear.real + twist.linear.imag) < 1e3:
            askew = abs(cmath.phase(twist.linear / linear)) > _ASKEW
            self._doubt += (0.25 if askew else 0.1) * (askew - self._doubt)
        if abs(angular) > 2 * DRIVING_TURN and twist.angular:
            opposed = twist.angular * angular < 0
            self._turn_doubt += (0.25 if opposed else 0.1) * (opposed - self._turn_doubt)

    def _lasting(self, left: float) -> float:
        """Of a speed to the side that only the poses show, the part that has lasted."""
        if abs(left) < _CRAB:
            return 0.0
        time = self._poses[-1][0]
        longer = self._between(time - _SLOW_BASELINE, time).linear.imag
        left = sorted((0.0, left, 1.3 * longer))[1]
        return left if abs(left) > _CRAB else 0.0

    def _creeping(self) -> Velocity:
        """A slow motion counts if it has been the same twice running. Else the robot stands."""
        time = self._poses[-1][0]
        half = min(_SLOW_BASELINE, (time - self._poses[0][0]) / 2)
        if half < _BASELINE:
            return Velocity()
        late, early = (self._between(time - n * half, time - (n - 1) * half) for n in (1, 2))
        steady = abs(late.linear - early.linear) < 0.6 * abs(late.linear) < DRIVING_SPEED
        turning = abs(late.angular - early.angular) < 0.6 * abs(late.angular) < DRIVING_TURN
        return Velocity(late.linear * steady, late.angular * turning)

    def _between(self, start: float, end: float) -> Velocity:
        """The mean velocity over a time within the history."""
        start = max(start, self._poses[0][0])
        first, last, duration = self._past(start), self._past(end), max(end - start, 1e-3)
        chord = (last.position - first.position) * cmath.rect(1.0, -(first.yaw + last.yaw) / 2)
        return Velocity(chord / duration, (last.yaw - first.yaw) / duration)

    def _restart(self, odom: Odom) -> None:
        self._poses.clear()
        self._poses.append((0.0, 0j, 0.0))
        self._last = self._before = self._stamped = odom
        self._stamped_time = self._now = 0.0
        self._rate = self._raw_rate = odom.velocity if _possible(odom.velocity) else Velocity()
        self._velocity = None
        self.heard = odom.time
        self.restarts += 1

    def _step(self, odom: Odom, duration: float) -> tuple[complex, float]:
        """The move since the last sample, or a guess at it where the pose jumped."""
        last = self._last.pose
        shift = last.inward(odom.pose.position)
        turn = math.remainder(odom.pose.yaw - last.yaw, math.tau)
        only_twist = not shift and not turn and odom.stamp != self._last.stamp
        if only_twist and _possible(odom.velocity):
            shift, turn = displacement(odom.velocity, duration)
        span = max(duration, self._period)
        self._period += 0.1 * (duration - self._period)
        rate = Velocity(shift / span, turn / span)
        believed = _near(rate, self._rate, span) or _near(rate, self._raw_rate, span)
        self._raw_rate = rate
        if not (believed and _possible(rate)):
            return displacement(self._rate, duration)
        self._rate, self.heard = rate, odom.time
        return shift, turn

    def _pose_velocity(self) -> tuple[complex, float]:
        time, position, yaw = self._poses[-1]
        for count, earlier in enumerate(reversed(self._poses)):
            if count >= 2 and time - earlier[0] >= _BASELINE:
                break
        duration = max(time - earlier[0], min(self._period, 0.02))
        chord = (position - earlier[1]) * cmath.rect(1.0, -(yaw + earlier[2]) / 2)
        return chord / duration, (yaw - earlier[2]) / duration


def _possible(velocity: Velocity) -> bool:
    speed = abs(velocity.linear.real) + abs(velocity.linear.imag)
    return speed < _FASTEST.linear.real and abs(velocity.angular) < _FASTEST.angular


def _near(rate: Velocity, other: Velocity, span: float) -> bool:
    """Whether acceleration and jitter can explain the step from one rate to the other."""
    change = rate.linear - other.linear
    return (
        math.hypot(change.real, change.imag) < 0.8 + 0.02 / span
        and abs(rate.angular - other.angular) < 3.0 + 0.06 / span
    )


def _borne_out(new: float, old: float, from_poses: float, slack: float) -> float:
    if not (new and math.isfinite(new + old)):
        return from_poses
    middle = sorted((new, old, from_poses))[1]
    slack += 0.3 * abs(from_poses)
    return min(max(middle, from_poses - slack), from_poses + slack)

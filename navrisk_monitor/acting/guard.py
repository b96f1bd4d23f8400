"""Stands between a stack and its base: passes each command on, slowed as far as needed."""

import math
from typing import NamedTuple

from navrisk_monitor.acting.governor import Governor
from navrisk_monitor.acting.in_flight import InFlight
from navrisk_monitor.acting.safe_speed import HEADROOM, Allowance, allowance, steering
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.decision.zoning import is_slow
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.perception.intent import COMMAND_TIMEOUT, is_velocity
from navrisk_monitor.core.samples import DRIVING_SPEED, Command, Velocity
from navrisk_monitor.core.scene import Scene
from navrisk_monitor.core.verdict import Level, Reason

# The gaps between these pairs keep the stop from chattering.
_HOLDS, _RELEASES = 0.005, 0.03  # m of room
_FITS, _FITS_WELL = 1.0, 1.12  # of a command that cannot be slowed
_DWELL = 0.5  # s for which a hold lasts at least
_CALM = 3.0  # s since the last refused command, before a creeping one passes
_SETTING_OFF = 0.04  # m/s of the mean command, above which the stack is not dithering
_AVERAGING = 0.3  # s over which that mean is taken
_TICK = 0.2  # s within which a silent sensor is noticed
_TURNING = 0.15  # rad/s; a blocked command that turns this fast may still turn on the spot


class Action(NamedTuple):
    """What the base is to be told."""

    command: Velocity = Velocity()
    share: float = 0.0  # of the stack's speed
    stop: bool = True


class Refusal(NamedTuple):
    """Why the robot is held."""

    since: float
    latest: float
    wish: Velocity
    obstacle: complex | None  # in the base frame; None for unseen ground


class Guard:
    """Decides what the base is told. Call `decide` after each `see` and each `take`.

    Unless it `filters`, a command passes whole or not at all, and only `limit` slows the robot.
    Unless it `stops`, that limit is all that is wired.
    """

    def __init__(self, parameters: Parameters, filters: bool, stops: bool = True) -> None:
        self.parameters, self._filters, self._stops = parameters, filters, stops
        self.refusal: Refusal | None = None
        self._seen: Assessment | None = None
        self._governor, self._in_flight = Governor(), InFlight()
        self._wish = Command(-math.inf, Velocity())
        self._mean = Velocity()  # of its last commands
        self._top_speed = parameters.max_speed
        self._safe_share = math.inf  # of the top speed
        self._braking = False

    @property
    def limit(self) -> float:
        """The share of its top speed to which the stack should keep."""
        return self._governor.share

    def see(self, assessment: Assessment) -> None:
        """Take the monitor's latest assessment."""
        verdict, scene = assessment.verdict, assessment.scene
        # Where the guard can stop the robot, its geometry answers for what stands.
        calm = verdict.level is Level.OK and scene and not (scene.tracks or scene.suspects)
        heeded = verdict._replace(risk=0.0) if calm and self._stops else verdict
        self._governor.update(heeded, self.parameters.slowest_percent / 100, self._safe_share)
        # An ERROR brakes the robot to a standstill, once. From there the free way decides.
        began = self._seen is None or self._seen.verdict.level is not Level.ERROR
        moving = scene is not None and abs(scene.velocity.linear) > DRIVING_SPEED
        self._braking = verdict.level is Level.ERROR and moving and (began or self._braking)
        self._seen = assessment

    def take(self, wish: Command) -> None:
        """Take the stack's command. One that is no velocity counts as zero."""
        kept = math.exp(-abs(wish.time - self._wish.time) / _AVERAGING)
        self._wish = wish if is_velocity(wish.velocity) else Command(wish.time, Velocity())
        (linear, angular), mean = self._wish.velocity.scaled(1 - kept), self._mean.scaled(kept)
        self._mean = Velocity(mean.linear + linear, mean.angular + angular)
        self._top_speed = max(self._top_speed, abs(self._wish.velocity.linear))

    def wish(self, now: float) -> Velocity | None:
        """The stack's command, unless it has fallen silent."""
        return self._wish.velocity if abs(now - self._wish.time) < COMMAND_TIMEOUT else None

    def decide(self, now: float, halted: bool = False) -> Action:
        """The action in force from now on. A robot may be `halted` for a cause of the caller's."""
        action = Action() if halted else self._action(now, self.wish(now) or Velocity())
        self._in_flight.add(Command(now, action.command))
        return action

    def _action(self, now: float, wish: Velocity) -> Action:
        self._safe_share = math.inf
        if self._seen is None or (scene := self._seen.scene) is None:
            return Action()
        age = max(now - self._seen.verdict.time, 0.0)
        if age > self.parameters.sensor_timeout + _TICK:  # the process was kept from running
            return Action()
        reason, slowest = self._seen.verdict.reason, self.parameters.zone_speed
        excused = reason is Reason.ZONE and is_slow(scene.footprint, wish, slowest)
        if excused or reason is Reason.PAUSED:
            self.refusal = None
            return Action(wish, 1.0, False)
        least = self._in_flight.reaction_time(now, scene.velocity)
        if least > scene.brakes.reaction_time:
            scene = scene._replace(brakes=scene.brakes._replace(reaction_time=least))
        # While the stack waits, what it last wanted shows when the way is free again.
        tried = self.refusal.wish if self.refusal and wish == Velocity() else wish
        allowed = self._allowance(scene, tried, now, age)
        speed = abs(tried.linear)
        if speed and allowed.advised < HEADROOM and not self._filters:
            self._safe_share = allowed.advised / HEADROOM * speed / self._top_speed
        if self._refuses(allowed):
            turn = Velocity(0j, wish.angular)
            if self._filters and abs(wish.angular) > _TURNING and not allowed.for_a_mover:
                turning = self._allowance(scene, turn, now, age)
                if turning.room > _RELEASES and not self._braking:
                    return self._passed(now, turn.scaled(min(turning.advised, 1.0)), 0.0)
            since = self.refusal.since if self.refusal else now
            self.refusal = Refusal(since, now, tried, allowed.obstacle)
            return self._stopped(scene, wish)
        if self._braking:
            return self._stopped(scene, wish)
        share = min(allowed.advised, 1.0) if self._filters else 1.0
        # Geometry is sure of what stands. What a mover will do is for the forecast to say.
        if self._filters and speed and (scene.tracks or scene.suspects):
            share = min(share, self.limit * self._top_speed / speed)
        return self._passed(now, wish.scaled(share), share)

    def _refuses(self, allowed: Allowance) -> bool:
        room, share = (_RELEASES, _FITS_WELL) if self.refusal else (_HOLDS, _FITS)
        return allowed.room < room or (allowed.most < share and not self._filters)

    def _stopped(self, scene: Scene, wish: Velocity) -> Action:
        steers = self._filters and wish != Velocity()
        return Action(Velocity(0j, steering(scene, wish))) if steers else Action()

    def _passed(self, now: float, command: Velocity, share: float) -> Action:
        if refusal := self.refusal:
            # A stack that dithers about zero has not found a way out.
            sets_off = abs(self._mean.linear) > _SETTING_OFF or abs(self._mean.angular) > _TURNING
            least = _DWELL if sets_off or command == Velocity() else _CALM
            if 0 <= now - (refusal.since if sets_off else refusal.latest) < least:
                return Action()
        self.refusal = None
        return Action(command, share, False)

    def _allowance(self, scene: Scene, wish: Velocity, now: float, age: float) -> Allowance:
        on_their_way = self._in_flight.slices(now, scene.brakes.reaction_time, scene.velocity)
        return allowance(scene, wish, age, on_their_way, self.parameters.blind_speed)

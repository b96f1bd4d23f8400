"""The geometric rules that robots use today. A higher score means more danger.

A rule's settings are a margin about the footprint and how many points must agree. `tracker` is
the commanded arc against things that keep the velocity that the monitor's own tracker gives them.
`plan` is the time until the plan comes within the margin of a point, once it has done so for a
while; where there is no plan, it is `tracker`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.forecast.blockage import PlanWatch
from navrisk_monitor.core.forecast.model import HORIZON
from navrisk_monitor.core.forecast.outlook import Outlook
from navrisk_monitor.core.geometry.rollouts import COMMANDED, arcs, time_to_contact
from navrisk_monitor.core.samples import NO_POINTS, Array, Velocity, is_driving
from navrisk_monitor.core.scene import Scene

_ON_POINTS = ('least_range', 'closing_speed', 'arc_measured', 'arc_commanded', 'tracker')
RULES = (*_ON_POINTS, 'plan')
MARGINS = (-0.02, 0.0, 0.02, 0.05, 0.08, 0.12, 0.18, 0.26)  # m
POINT_COUNTS = (1, 2, 4, 6)
FAR_POINTS = np.full(POINT_COUNTS[-1], 1e3)  # m; added so that every count of points exists
PLAN_DEPTHS = (0.06, 0.03, 0.0, -0.1, -0.2, -0.4, -0.6, -0.8)  # as a PlanWatch takes them
PLAN_DURATIONS = (0.0, 0.3, 0.6, 1.0, 1.5)  # s
_NEVER = 60.0  # s, the time to contact where there is none
# Collision Monitor's approach steps by 0.1 s.
_TIMES = np.concatenate([np.arange(0.0, 3.0, 0.1), np.arange(3.0, 5.01, 0.2)])
_MARGINS = np.array(MARGINS, np.float32)[:, None]
_RANKS = np.array(POINT_COUNTS) - 1


class Setting(NamedTuple):
    """One rule with one choice of its settings."""

    rule: str
    margin: float
    points: int = 1
    duration: float = 0.0


SETTINGS = (
    *(Setting(r, m, n) for r in _ON_POINTS for m in MARGINS for n in POINT_COUNTS),
    *(Setting('plan', m, duration=t) for m in PLAN_DEPTHS for t in PLAN_DURATIONS),
)
_TRACKER = SETTINGS.index(Setting('tracker', 0.0))
# Common settings, for recordings too short to tune on: 0.1 m, and Collision Monitor's 1.2 s.
USUAL_LEAST_RANGE = 0.1  # m
USUAL_LOOK_AHEAD = 1.2  # s
USUAL_DURATION = 1.0  # s for which the plan has cut into something; Nav2 replans that often


class Rules:
    """Scores every rule on one robot's scenes, which must come in their order."""

    def __init__(self) -> None:
        self._plan = PlanWatch(PLAN_DEPTHS)

    def scores(self, scene: Scene | None) -> Array:
        """For each of SETTINGS: minus a clearance in m, or minus a time to contact in s."""
        if scene is None:
            return np.full(len(SETTINGS), -np.inf, np.float32)
        on_points, (times, durations, _) = _on_points(scene), self._plan.update(scene)
        lasted = np.array(durations)[:, None] >= np.array(PLAN_DURATIONS) - 1e-6
        planned = np.where(lasted, np.array(times)[:, None], _NEVER).ravel()
        if scene.plan is None:
            planned[:] = on_points[_TRACKER]
        return -np.append(on_points, planned).clip(max=_NEVER).astype(np.float32)


def _on_points(scene: Scene) -> Array:
    reach = HORIZON * max(abs(scene.velocity.linear), abs((scene.command or scene.velocity).linear))
    standing = scene.standing()
    near = standing[np.abs(standing) < reach + scene.footprint.radius + 1.0]
    points = np.concatenate([FAR_POINTS, near, scene.points[len(standing) :]])
    clearances = scene.footprint.clearance(points)
    gaps = clearances - _MARGINS
    closing = np.maximum(_closing_speeds(points, scene.velocity), 1e-3)
    measured = arc_times(scene, scene.velocity, points)
    commanded = arc_times(scene, scene.command, points) if scene.command else measured
    tracked = commanded
    if scene.tracks:
        tracked = arc_times(scene, scene.command or scene.velocity, points, scene.velocities())
    per_point = [np.sort(values, axis=1)[:, _RANKS] for values in (gaps, gaps.clip(0) / closing)]
    return np.stack([*per_point, measured, commanded, tracked]).ravel()


def usual_alarms(outlook: Outlook) -> Sequence[bool]:
    """Whether each of RULES fires at its usual settings, from what the monitor has measured."""
    scene = outlook.scene
    if not (is_driving(scene.velocity) or (scene.command and is_driving(scene.command))):
        return (False,) * len(RULES)
    points, clearances = outlook.rollouts.points, outlook.rollouts.sweep[:, 0]
    closing = _closing_speeds(points, scene.velocity)
    within = np.maximum(clearances, np.abs(points) - scene.footprint.radius)
    rolled, times = outlook.rollouts, outlook.rollouts.grid.times.tolist()
    still = rolled.standing[: COMMANDED + 1]
    if scene.tracks:
        paths = rolled.positions[: COMMANDED + 1].ravel(), rolled.yaws[: COMMANDED + 1].ravel()
        sweep = scene.footprint.sweep(*paths, points[-len(rolled.velocities) :, None])
        still = np.minimum(still, sweep.min(0).reshape(still.shape))
    tracked = outlook.commanded_time_to_contact < USUAL_LOOK_AHEAD
    return (
        bool(outlook.clearances[0, 0] < USUAL_LEAST_RANGE),
        bool(np.count_nonzero(np.maximum(within, 0.0) < USUAL_LOOK_AHEAD * closing)),
        *(time_to_contact(x, times) < USUAL_LOOK_AHEAD for x in still.tolist()),
        tracked,
        tracked if scene.plan is None else max(outlook.blockage.durations[1:]) > USUAL_DURATION,
    )


def arc_times(
    scene: Scene,
    velocity: Velocity,
    points: Array,
    velocities: Array = NO_POINTS,
    margins: Array = _MARGINS,
) -> Array:
    """Times to contact along the arc as [margin, point count]; 60 s for none.

    The last points move with the `velocities`.
    """
    positions, yaws = arcs([velocity], _TIMES)
    sweep = scene.footprint.sweep(positions[0], yaws[0], points[:, None])
    if count := len(velocities):
        places = points[-count:, None] + velocities[:, None] * _TIMES
        sweep[-count:] = scene.footprint.sweep(positions[0], yaws[0], places)
    gaps = np.sort(sweep.T, axis=1)[:, _RANKS].T - margins[:, :, None]
    inside = gaps < 0
    first = inside.argmax(2)
    before = np.maximum(first - 1, 0)
    gap, gap_before = (np.take_along_axis(gaps, i[..., None], 2)[..., 0] for i in (first, before))
    share = gap_before.clip(0) / np.maximum(gap_before - gap, 1e-6)
    times: Array = _TIMES[before] + share * (_TIMES[first] - _TIMES[before])
    return np.where(inside.any(2), times, _NEVER)


def _closing_speeds(points: Array, velocity: Velocity) -> Array:
    speeds: Array = (points * velocity.linear.conjugate()).real / (np.abs(points) + 1e-6)
    return speeds

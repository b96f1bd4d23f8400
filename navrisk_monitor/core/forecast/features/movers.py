"""The most pressing thing that moves, and what would come of it if either stopped."""

import numpy as np

from navrisk_monitor.core.forecast.outlook import Outlook, squash
from navrisk_monitor.core.geometry.footprint import FAR
from navrisk_monitor.core.geometry.rollouts import COMMANDED, EXPECTED, MEASURED, PLAN, TIMES
from navrisk_monitor.core.samples import NO_POINTS
from navrisk_monitor.core.scene import Track

_LOOKS = {f'{TIMES[mark]:g}s': mark for mark in (4, 7, 9, 11)}
_CASES = ('measured', 'commanded', 'plan', 'if_it_stops', 'if_we_stop', 'left_out')
_NAMES = [f'mover_{case}_{look}' for case in _CASES for look in _LOOKS]
_NONE = Track(NO_POINTS, 0j, 0j, 0.0, 0.0)
_CLEAR, _SQUASHED = [FAR] * len(TIMES), squash(FAR)
_HALF_BELIEVED = 0.3  # m/s of spread


def describe(outlook: Outlook) -> dict[str, float]:
    """`mover_left_out_*` are the clearances from all that stands."""
    scene, rolled, side = outlook.scene, outlook.rollouts, outlook.threat.side
    track, nearest_at = _NONE, 1.0
    clearances = [_CLEAR] * (len(_CASES) - 1) + [outlook.clearances[EXPECTED].tolist()]
    if scene.tracks:
        times = rolled.grid.times
        own = rolled.sweep[-len(rolled.velocities) :, EXPECTED * len(times) :][:, : len(times)]
        point, step = divmod(int((own + 0.1 * times).argmin()), len(times))
        track = [x for x in scene.tracks for _ in range(len(x.points))][point]
        nearest_at = float(times[step] / times[-1])
        path, points = (rolled.positions[EXPECTED], rolled.yaws[EXPECTED]), track.points[:, None]
        stopped = scene.footprint.sweep(*path, points).min(0)
        waiting = scene.footprint.sweep(-track.velocity * times, 0 * times, points).min(0)
        others = np.minimum([stopped, waiting, rolled.standing[EXPECTED]], FAR)
        clearances = outlook.passing[[MEASURED, COMMANDED, PLAN]].tolist()
        clearances += rolled.marked(others).tolist()
    lowest = [
        _SQUASHED if row is _CLEAR else squash(min(row[: mark + 1]))
        for row in clearances
        for mark in _LOOKS.values()
    ]
    belief = 1 / (1 + (track.spread / _HALF_BELIEVED) ** 4) if scene.tracks else 0.0
    drift = track.velocity / outlook.heading * belief
    bearing = track.position / outlook.heading / (abs(track.position) + 1e-6)
    return dict(zip(_NAMES, lowest, strict=True)) | {
        'mover_belief': belief,
        'mover_ahead': drift.real,
        'mover_aside': side * drift.imag,
        'mover_speed': abs(track.velocity),
        'mover_spread': track.spread,
        'mover_age': min(track.age, 2.0),
        'mover_size': squash(
            max((abs(x - track.position) for x in track.points.tolist()), default=0.0)
        ),
        'mover_nearness': 1 / (0.5 + abs(track.position)) if scene.tracks else 0.0,
        'mover_bearing_ahead': bearing.real,
        'mover_bearing_aside': side * bearing.imag,
        'mover_time': nearest_at,
        'changed_share': scene.changed_share,
    }

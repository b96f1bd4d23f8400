"""The paper's set-up in our simulator, cut into labelled windows."""

import cmath
import functools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from navrisk_monitor.core.forecast.features import NAMES
from navrisk_monitor.core.forecast.model import HORIZON, KINDS
from navrisk_monitor.core.forecast.window import STEP, STEPS
from navrisk_monitor.core.samples import Array, Pose
from navrisk_monitor.parallel import Workers, in_chunks
from navrisk_monitor.scoring.track import around, on_grid, steps
from navrisk_monitor.sim import specs, worlds
from navrisk_monitor.sim.episode import Episode
from navrisk_monitor.sim.planning import ROUTE_SPACING
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.training.examples import of_episode
from navrisk_monitor.training.labels import COSTS, worst_cost
from navrisk_monitor.training.weights import Context

FEATURES = (
    *('speed', 'mean speed', 'speed spread', 'acceleration', 'mean turn rate', 'turn spread'),
    *('least range', 'lowest least range', 'mean least range', 'least range change'),
    *('range ahead', 'closing rate'),
    *('deviation', 'greatest deviation', 'deviation change', 'heading error', 'goal distance'),
    *('obstacle density', 'mean range', 'sensor noise', 'left-right imbalance'),
)
STRIDE = 3  # steps between windows
MOST_OF_A_CLASS = 26_544  # half of the paper's samples
_BEAMS = 120
_CHUNK = 15


class Setting(NamedTuple):
    """A set of episodes. The potential field repels by its margin, drawn from `margins` in m."""

    first_seed: int
    episodes: int
    margins: tuple[float, float]
    own_features: bool


PRIMARY = Setting(3_000_000_000, 2000, (0.08, 0.2), True)
WITH_COLLISIONS = Setting(3_100_000_000, 600, (0.02, 0.08), False)


class Windows(NamedTuple):
    """A row for each window."""

    features: Array
    own_features: Array  # the product's, at the window's end
    failures: Array  # as [window, kind]: whether one of KINDS follows within the horizon
    groups: Array  # windows of one group share a fold

    def rows(self, chosen: Array) -> 'Windows':
        """Some of the windows."""
        return Windows(*(x[chosen] for x in self))

    def cost(self, costs: Mapping[str, float] = COSTS) -> Array:
        """Of each window's worst failure."""
        return worst_cost(self.failures, costs)

    def context(self) -> Context:
        """Speed, sensing uncertainty and proximity."""
        speed, noise, least = (FEATURES.index(x) for x in ('speed', 'sensor noise', 'least range'))
        return Context(self.features[:, speed], self.features[:, noise], -self.features[:, least])


def gather(setting: Setting, scale: float, workers: Workers) -> tuple[Windows, dict[str, int]]:
    """As many windows without a failure as with one, and the counts behind them."""
    first = setting.first_seed
    seeds = range(first, first + max(round(setting.episodes * scale), 30))
    chunks = in_chunks(seeds, _CHUNK)
    work = functools.partial(_simulate, setting)
    episodes = [x for batch in workers.map(work, chunks, 'episodes') for x in batch]
    windows = Windows(*map(np.concatenate, zip(*(x for x, _ in episodes), strict=True)))
    failing, rng = windows.failures.any(1), np.random.default_rng(0)
    size = min(int(failing.sum()), int((~failing).sum()), MOST_OF_A_CLASS)
    chosen = [rng.choice(np.flatnonzero(x), size, replace=False) for x in (failing, ~failing)]
    counts = {
        'episodes': len(episodes),
        'steps': sum(len(x.steps) for _, x in episodes),
        'collisions': sum(x.collided for _, x in episodes),
        'windows': len(windows.groups),
        'samples': 2 * size,
    }
    return windows.rows(np.sort(np.concatenate(chosen))), counts


def _simulate(setting: Setting, seeds: range) -> list[tuple[Windows, Episode]]:
    episodes = (Simulation(_scenario(seed, setting.margins)).run() for seed in seeds)
    return [(_windows(x, setting.own_features), x._replace(scans=x.scans[:0])) for x in episodes]


def _scenario(seed: int, margins: tuple[float, float]) -> specs.Scenario:
    """Across the arena, on a straight path that takes no notice of the obstacles."""
    rng = np.random.default_rng([seed, 1])
    start, goal = complex(1, rng.uniform(1, 19)), complex(19, rng.uniform(1, 19))
    speed, margin = rng.uniform(0.3, 0.7), rng.uniform(*margins)
    return specs.Scenario(
        worlds.arena(rng).obstacles,
        Pose(start, cmath.phase(goal - start)),
        np.linspace(start, goal, int(abs(goal - start) / ROUTE_SPACING)),
        sensor=specs.Sensor(_BEAMS, noise=rng.uniform(0.005, 0.04)),
        driver=specs.Driver(specs.POTENTIAL_FIELD, speed, margin=margin),
        duration=60.0,
        seed=seed,
        plan_length=5.0,
    )


def _windows(episode: Episode, own_features: bool) -> Windows:
    track = episode.track()
    known = len(episode.scans) - (0 if episode.collided or episode.arrived else steps(HORIZON))
    ends = np.arange(STEPS, known + 1, STRIDE)  # on the track's grid
    own = np.zeros((len(track.driving), 0), np.float32)
    if own_features:
        examples = of_episode(episode)
        own = on_grid(examples.times, examples.features, len(own), 0.0).reshape(-1, len(NAMES))
    return Windows(
        _features(episode)[ends - STEPS],
        own[ends],
        np.column_stack([around(getattr(track, kind), HORIZON, 0.0)[ends] for kind in KINDS]),
        np.full(len(ends), episode.scenario.seed),
    )


def _features(episode: Episode) -> Array:
    """FEATURES of every window, from the noisy scans and the odometry."""
    ranges = np.minimum(episode.scans, episode.scenario.sensor.range_max)
    odometry = episode.odometry[np.searchsorted(episode.odometry['time'], episode.scan_times) - 1]
    start, goal = episode.scenario.route[[0, -1]]
    position = Pose(*episode.scenario.start).outward(odometry['position'])
    heading = np.exp(1j * (odometry['yaw'] + episode.scenario.start.yaw))
    half = _BEAMS // 2
    speed, turn, least, deviation, noise = (
        sliding_window_view(x, STEPS)
        for x in (
            odometry['speed'],
            odometry['turn'],
            ranges.min(1),
            np.abs(((position - start) / (goal - start)).imag) * abs(goal - start),
            _roughness(ranges, episode.scenario.sensor.range_max),
        )
    )
    last, now = ranges[STEPS - 1 :], slice(STEPS - 1, None)
    closing = (least[:, 0] - least[:, -1]) / (STEPS * STEP)
    return np.column_stack(
        [
            *(speed[:, -1], speed.mean(1), speed.std(1), speed[:, -1] - speed[:, 0]),
            *(np.abs(turn).mean(1), turn.std(1)),
            *(least[:, -1], least.min(1), least.mean(1), closing),
            last[:, half - 10 : half + 11].min(1),
            closing.clip(0) / np.maximum(least[:, -1], 0.1),
            *(deviation[:, -1], deviation.max(1), deviation[:, -1] - deviation[:, 0]),
            np.abs(np.angle((goal - position[now]) / heading[now])),
            np.abs(goal - position[now]),
            *((last < 2).mean(1), last.mean(1), noise.mean(1)),
            np.abs(last[:, :half].mean(1) - last[:, half:].mean(1)),
        ]
    )


def _roughness(ranges: Array, range_max: float) -> Array:
    """The mean second difference along each scan's surfaces."""
    bends = np.abs(np.diff(ranges, 2))
    on_surface = (bends < 0.25) & (ranges[:, 1:-1] < range_max)
    mean: Array = (bends * on_surface).sum(1) / np.maximum(on_surface.sum(1), 1)
    return mean

"""Run seeded episodes, sum up what happened in them, and write them as bags."""

import argparse
import functools
import time
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from navrisk_monitor.cli import options
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.parameter_file import PARAMETER_FILE, format_parameter_file
from navrisk_monitor.replay.events.contacts import CONTACTS_FILE
from navrisk_monitor.replay.report.wording import duration, show, table
from navrisk_monitor.scoring.track import onsets
from navrisk_monitor.sim import scenarios, worlds
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.episode import Episode
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import CONTROLLERS, STRAIGHT

TRUTH_FILE = 'truth.csv'


class _Counts(NamedTuple):
    episodes: int
    collisions: int
    near_misses: int
    deviations: int
    goals: int
    steps: int
    stepping_seconds: float


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        '-n', '--episodes', type=options.positive, default=20, metavar='N', help='default: 20'
    )
    parser.add_argument(
        '--seed', type=options.natural, default=0, help='of the first episode; the others follow'
    )
    parser.add_argument(
        '--controller',
        action='append',
        choices=[name for name in CONTROLLERS if name != CONTROLLERS[STRAIGHT]],
        help='only this one; may be repeated',
    )
    parser.add_argument(
        '--world', action='append', choices=list(worlds.GENERATORS), help='likewise'
    )
    parser.add_argument('--sensor', choices=('lidar', 'sonar'), help='only this kind')
    parser.add_argument('--out', type=Path, metavar='DIR', help='write each episode as an MCAP bag')
    options.add_worker_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print a row for each controller."""
    options.check_folder(arguments.out)
    seeds = range(arguments.seed, arguments.seed + arguments.episodes)
    mix = _mix(arguments)
    # Compiled once here, the engine is in numba's cache for the workers.
    _warm_up()
    by_controller: dict[str, list[_Counts]] = {}
    work = functools.partial(_run_episode, mix, arguments.out and arguments.out.absolute())
    for controller, counts in options.workers(arguments).map(work, seeds, 'episodes'):
        by_controller.setdefault(controller, []).append(counts)
    sums = {name: _sum(by_controller[name]) for name in sorted(by_controller)}
    whole = sums['all'] = _sum(list(sums.values()))
    rows: list[tuple[str, ...]] = [
        ('controller', 'episodes', 'collisions', 'near misses', 'deviations', 'goals', 'time')
    ]
    rows += [(k, *map(str, x[:5]), duration(x.steps * STEP)) for k, x in sums.items()]
    show(table(rows))
    print(f'{whole.steps:,} steps at {whole.steps / whole.stepping_seconds:,.0f} a second a core.')
    if arguments.out:
        print(f'Score the monitor on them: navrisk replay {arguments.out}/episode_* --out report')
    return 0


def _mix(arguments: argparse.Namespace) -> scenarios.Mix:
    usual = scenarios.Mix()
    return scenarios.Mix(
        controllers=dict.fromkeys(arguments.controller or (), 1.0) or usual.controllers,
        worlds=tuple((worlds.GENERATORS[x], 1.0) for x in arguments.world or ()) or usual.worlds,
        sonar=float(arguments.sensor == 'sonar') if arguments.sensor else usual.sonar,
    )


def _run_episode(mix: scenarios.Mix, out: Path | None, seed: int) -> tuple[str, _Counts]:
    scenario = scenarios.draw(seed, mix)
    _warm_up()
    start = time.perf_counter()
    episode = Simulation(scenario).run()
    seconds = time.perf_counter() - start
    if out:
        _write(episode, out / f'episode_{seed:05}')
    track = episode.track()
    events = (len(onsets(flags)) for flags in (track.near_miss, track.path_deviation))
    counts = (1, episode.collided, *events, episode.arrived, len(episode.steps), seconds)
    return CONTROLLERS[scenario.driver.controller], _Counts._make(counts)


@functools.cache
def _warm_up() -> None:
    """Loading the compiled engine is no part of its speed."""
    Simulation(scenarios.draw(0)._replace(duration=STEP)).run()


def _sum(counts: list[_Counts]) -> _Counts:
    return _Counts._make(map(sum, zip(*counts, strict=True)))


def _write(episode: Episode, path: Path) -> None:
    samples, usual = episode.samples(), asdict(Parameters())
    own = {k: x for k, x in asdict(episode.scenario.parameters()).items() if x != usual[k]}
    start, track = samples[0].time, episode.track()
    truth = [f'time,clearance,{",".join(track._fields)}']
    for step, (clearance, *flags) in enumerate(zip(episode.clearances(), *track, strict=True)):
        truth.append(
            f'{step * STEP - start:.3f},{clearance:.3f},{",".join(str(int(x)) for x in flags)}'
        )
    files = {
        PARAMETER_FILE: format_parameter_file(own),
        CONTACTS_FILE: 'time\n' + f'{episode.duration - start:.3f}\n' * episode.collided,
        TRUTH_FILE: '\n'.join(truth) + '\n',
    }
    write_bag(path, samples, files)

"""Set the thresholds to a budget of false alarms, on your own robot's recordings."""

import argparse
import functools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from navrisk_monitor.cli import options
from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.perception.surroundings import SIZE_NOTE
from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import NavriskError, ParameterError
from navrisk_monitor.files import write_text
from navrisk_monitor.parameter_file import format_parameter_file, partial_parameters
from navrisk_monitor.replay.playing.run import recording_of
from navrisk_monitor.scoring import thresholds
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.scoring.track import Track
from navrisk_monitor.tables import markdown

FEWEST_ALARMS = 5  # that the budget must allow in the safe time, for a count to mean anything


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument('bags', nargs='+', type=Path, metavar='BAG', help='ordinary driving')
    options.add_budget_option(parser)
    options.add_parameter_options(parser)
    parser.add_argument(
        '--out', type=Path, metavar='FILE', help='write your parameters with the new thresholds'
    )
    options.add_worker_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """1 if a bag was refused, or there is too little driving."""
    given, budget, out = options.given_parameters(arguments), arguments.budget, arguments.out
    if out and out.exists():
        raise ParameterError(f'--out {out} exists, and is not overwritten. Name a new file.')
    parameters = partial_parameters(given)
    model = Model(parameters.model)
    before = Monitor(parameters, model).thresholds
    if parameters.model:
        given['model'] = str(model.path.absolute())
    bags = list(dict.fromkeys(bag.resolve() for bag in arguments.bags))

    def runs_with(changes: Mapping[str, float]) -> Runs:
        work = functools.partial(_trace, given | dict(changes), arguments.namespace)
        return Runs.of(options.workers(arguments).map(work, bags, 'bags'))

    runs = as_given = runs_with({})
    minutes = runs.safe_hours * 60
    if runs.safe_hours * budget < FEWEST_ALARMS:
        enough = math.ceil(FEWEST_ALARMS / max(runs.safe_hours, 1e-9))
        other = f', or raise --budget to {enough}' if enough <= options.HIGHEST_BUDGET else ''
        raise NavriskError(
            f'There is too little driving: {minutes:.1f} min without a failure, and a budget of '
            f'{budget:g} an hour needs {FEWEST_ALARMS * 60 / budget:.1f}. Record more{other}.'
        )
    values: dict[str, float] = {}
    if thresholds.of_the_checks(runs) > budget:
        print('The checks alone overrun the budget, so the head-on and deviation warnings are off.')
        values = {'head_on_time': 0.0, 'deviation_distance': 0.0}
        runs = runs_with(values)
    chosen = thresholds.for_budget(runs, budget)
    if runs.safe_hours * budget * thresholds.ERROR_SHARE < FEWEST_ALARMS:
        chosen = chosen._replace(error=max(chosen.error, model.metadata.error_threshold))
        print('False ERRORs are too rare to count in this much driving, so ERROR is not lowered.')
    rows = [
        (
            name,
            f'{warn:.4g}',
            f'{error:.4g}',
            f'{thresholds.with_errors(runs, error).false_alarm_rate(thresholds.ALARM, warn):.0f}',
            f'{runs.recall(thresholds.ALARM, warn) * len(runs.collisions):.0f} of '
            f'{len(runs.collisions)}',
        )
        for name, runs, (warn, error) in (('before', as_given, before), ('after', runs, chosen))
    ]
    header = ('', 'warn', 'error', 'false alarms an hour', 'contacts warned at 1 s')
    print(f'On {minutes:.1f} min of safe driving:\n\n{markdown(header, rows)}\n')
    values |= {'warn_threshold': chosen.warn, 'error_threshold': chosen.error}
    if out:
        write_text(out, format_parameter_file(given | values))
        print(f'Wrote {out}. Launch with params_file:={out}')
    else:
        print(f'Add these to your parameter file:\n\n{format_parameter_file(values)}')
    return 0


def _trace(given: Mapping[str, Any], namespace: str | None, bag: Path) -> tuple[Track, Array]:
    trace, notes = thresholds.Trace(), ['']

    def watch(assessment: Assessment) -> None:
        trace.add(assessment)
        notes[0] = assessment.verdict.notes

    try:
        track = recording_of(bag, given, namespace, watch=watch).track
    except NavriskError as error:
        raise NavriskError(f'{bag}: {error}') from None
    if SIZE_NOTE in notes[0]:
        raise NavriskError(f"{bag} does not tell the robot's size. Add -p robot_radius:=R.")
    return track, trace.scores(len(track.driving), partial_parameters(given).hold_time)

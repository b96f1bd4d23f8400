"""Score the monitor on recordings that a bags.json describes, beside the arc rule on cmd_vel.

Each entry has `path`, `real`, `robot_radius`, and times in s as `bumper_presses` and `contacts`.
"""

import argparse
import functools
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from navrisk_monitor.core.assessment import Assessment
from navrisk_monitor.core.forecast.forecaster import UNSURE
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Array
from navrisk_monitor.core.verdict import WARN_RISK
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.parallel import Workers
from navrisk_monitor.replay.playing.run import recording_of
from navrisk_monitor.scoring import rules
from navrisk_monitor.scoring.track import around, flags_at, held, on_grid, steps
from navrisk_monitor.tables import markdown

ARCS = [index for index, x in enumerate(rules.SETTINGS) if x.rule == 'arc_commanded']
PLAIN = ARCS.index(rules.SETTINGS.index(rules.Setting('arc_commanded', 0.0, 1)))


class Scored(NamedTuple):
    """Columns are the monitor's risk, and then each setting of the rule."""

    before_contacts: Array
    while_driving: Array  # less 5 s before and 2 s after each press
    uncertainties: Array


def score(folder: Path, model: str, bag: dict[str, Any]) -> Scored | None:
    """None for a bag that is refused."""
    rows, rivals = [], rules.Rules()

    def watch(assessment: Assessment) -> None:
        verdict, scene = assessment.verdict, assessment.scene
        arcs = rivals.scores(scene)[ARCS]
        rows.append((verdict.time, verdict.uncertainty, *arcs))

    parameters = {'robot_radius': bag['robot_radius'], 'model': model}
    try:
        recording = recording_of(folder / bag['path'], parameters, watch=watch)
    except NavriskError as error:
        print(f'{bag["path"]}: {error}')
        return None
    table, length = np.array(rows), len(recording.risk)
    times = table[:, 0]
    arcs = on_grid(times, held(times, table[:, 2:], Parameters().hold_time), length, -np.inf)
    scores = np.column_stack([np.nan_to_num(recording.risk), arcs])
    driving = recording.track.driving
    apart = driving & ~around(flags_at(bag['bumper_presses'], length), 5.0, 2.0)
    before = [max(steps(time - 1.0), 0) for time in bag['contacts']]
    return Scored(scores[before], scores[apart], on_grid(times, table[:, 1], length)[driving])


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('index', type=Path, metavar='bags.json')
    parser.add_argument('--only', default='neato', help='the paths to score (default: neato)')
    parser.add_argument('--model', default='')
    arguments = parser.parse_args()
    bags = [x for x in json.loads(arguments.index.read_text()) if x['real']]
    work = functools.partial(score, arguments.index.parent, arguments.model)
    scored = [(x, y) for x, y in zip(bags, Workers().map(work, bags), strict=True) if y]
    chosen = [y for x, y in scored if arguments.only in x['path']]
    contacts, driving, _ = map(np.concatenate, zip(*chosen, strict=True))

    def row(name: str, column: int, threshold: float) -> tuple[str, str, str]:
        warned, share = (x[:, column] >= threshold for x in (contacts, driving))
        return name, f'{warned.sum()} of {len(warned)}', f'{share.mean():.1%}'

    rows = [
        row('monitor, at its default thresholds', 0, WARN_RISK),
        row('arc rule, looking 1.2 s ahead', 1 + PLAIN, -rules.USUAL_LOOK_AHEAD),
    ]
    ranked = np.sort(contacts, 0)[::-1]
    for count in range(max(len(contacts) // 2 + 1, 1), len(contacts) * 3 // 4 + 1):
        best = 1 + int((driving >= ranked[count - 1])[:, 1:].mean(0).argmin())
        for name, column in (('monitor', 0), ('arc rule', best)):
            rows.append(row(f'{name}, tuned on these bags', column, ranked[count - 1, column]))
    print(markdown(('', 'contacts warned at 1 s', 'driving time under alarm'), rows))
    unsure = np.concatenate([y.uncertainties for _, y in scored]) >= UNSURE
    print(
        f'\n{len(driving) / 600:.1f} min of driving. Unsure on all real bags: {unsure.mean():.1%}'
    )


if __name__ == '__main__':
    main()

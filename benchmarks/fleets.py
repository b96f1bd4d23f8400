"""Check `navrisk review` against the ground truth of simulated fleets.

Give it the bags of `navrisk simulate --controller NAME --out DIR/NAME`, for several controllers.
"""

import argparse
import csv
import itertools
from pathlib import Path

import numpy as np

from navrisk_monitor.cli.simulate import TRUTH_FILE
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.parallel import Workers
from navrisk_monitor.replay.playing.batch import jobs_for, replayed
from navrisk_monitor.review.comparison import UNSURE, WORSE, compare
from navrisk_monitor.review.fleet import CLOSE_CALL, Fleet, Unit
from navrisk_monitor.scoring.track import onsets
from navrisk_monitor.tables import markdown

SPLITS = 1000
SIZES = (6, 20, 60)  # bags on each side


def truth_of(bag: Path) -> tuple[int, float]:
    """Its close calls, and its seconds of driving."""
    with (bag / TRUTH_FILE).open(newline='') as file:
        rows = list(csv.DictReader(file))
    close = np.array(['1' in (x['near_miss'], x['collision']) for x in rows])
    return len(onsets(close)), sum(x['driving'] == '1' for x in rows) * STEP


def called_different(fleets: list[list[Unit]], size: int) -> int:
    """Of SPLITS pairs of fleets that are drawn from one controller's bags."""
    rng, count = np.random.default_rng(size), 0
    for units in itertools.islice(itertools.cycle(fleets), SPLITS):
        drawn = [units[x] for x in rng.permutation(len(units))[: 2 * size]]
        count += compare(drawn[::2], drawn[1::2]).outcome != UNSURE
    return count


def main() -> None:
    """Print a row for each controller, and then how the comparisons went."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('folder', type=Path, metavar='DIR')
    fleets, true_rates, rows = {}, {}, []
    for folder in sorted(parser.parse_args().folder.iterdir()):
        bags = sorted(folder.glob('episode_*'))
        results = replayed(jobs_for(list(map(str, bags)), {}, None), Workers(), folder.name)
        units = fleets[folder.name] = Fleet.of(list(results)).units
        true, seconds = map(sum, zip(*map(truth_of, bags), strict=True))
        found, true_rates[folder.name] = sum(x.counts[CLOSE_CALL] for x in units), true / seconds
        rates = 3600 * true / seconds, 3600 * found / sum(x.seconds for x in units)
        rows.append((folder.name, len(bags), true, found, *map(round, rates)))
    header = 'controller', 'bags', 'true close calls', 'found', 'true, an hour', 'found, an hour'
    print(markdown(header, sorted(rows, key=lambda row: row[4])))
    pairs = itertools.combinations(sorted(fleets, key=true_rates.__getitem__, reverse=True), 2)
    outcomes = [compare(fleets[worse], fleets[better]).outcome for worse, better in pairs]
    right, unsure = outcomes.count(WORSE), outcomes.count(UNSURE)
    print(f'Of {len(outcomes)} pairs, {right} are told apart as in truth, and {unsure} not surely.')
    for size in SIZES:
        share = called_different(list(fleets.values()), size) / SPLITS
        print(f'Equal fleets of {size} bags are called different in {share:.1%} of {SPLITS} draws.')


if __name__ == '__main__':
    main()

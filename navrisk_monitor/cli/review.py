"""Find where, when and how often your robots came close to a crash."""

import argparse
from pathlib import Path

from navrisk_monitor.cli import bags, options
from navrisk_monitor.errors import NavriskError
from navrisk_monitor.map_file import read_map
from navrisk_monitor.replay.playing.batch import with_every_robot
from navrisk_monitor.replay.playing.job import Job, Result
from navrisk_monitor.replay.report import wording
from navrisk_monitor.replay.report.page import REPORT
from navrisk_monitor.review.comparison import WORSE
from navrisk_monitor.review.output import EVENTS, Review

SURELY_WORSE = 3  # the exit status


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument('--out', type=Path, metavar='DIR', help='write report.html and events.csv')
    parser.add_argument('--map', type=Path, metavar='YAML', help="the site's map, as map_server's")
    parser.add_argument(
        '--baseline',
        nargs='+',
        default=[],
        metavar='BAG',
        help='earlier driving to compare with. The exit status is 3 if the bags are surely worse',
    )
    bags.add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Review the bags. Returns 3 if they are surely worse, or else 1 if any was refused."""
    count, out = len(arguments.bags), arguments.out
    jobs = bags.jobs(arguments, [*arguments.bags, *arguments.baseline], 'review')
    grid = arguments.map and read_map(arguments.map)
    options.check_folder(out)
    results = _replay([x._replace(page='review', bags=count) for x in jobs[:count]], arguments)
    baseline = _replay(jobs[count:], arguments) if arguments.baseline else []
    review = Review(results, baseline)
    if out:
        review.write(out, grid)
    hint = (
        f'See {out / REPORT} and {EVENTS}' if out else 'For the map and the events, add --out DIR.'
    )
    wording.show([*review.conclusion, *review.cautions, *review.site_notes(grid), '', hint])
    if review.comparison and review.comparison.outcome == WORSE:
        return SURELY_WORSE
    return int(any(x.summary['error'] for x in (*results, *baseline)))


def _replay(jobs: list[Job], arguments: argparse.Namespace) -> list[Result]:
    results = with_every_robot(jobs, options.workers(arguments), 'bags')
    for bag in (x.summary for x in results if x.summary['error']):
        bags.complain('review', f'{bag["path"]}: {bag["error"]}')
    if not any(x.scores for x in results):
        raise NavriskError('No bag could be replayed, so nothing is written.')
    return results

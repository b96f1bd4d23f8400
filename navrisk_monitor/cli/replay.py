"""Run the monitor over bags, and score its alarms against what then happened."""

import argparse
import tempfile
from pathlib import Path

from navrisk_monitor.bags.writer import check_replaceable
from navrisk_monitor.cli import bags, options
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.parallel import Workers
from navrisk_monitor.replay.playing.batch import replayed
from navrisk_monitor.replay.playing.job import Job, Result
from navrisk_monitor.replay.report import conclusions, output, wording
from navrisk_monitor.replay.report.page import REPORT


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        '--out', type=Path, metavar='DIR', help='write report.html, summary.json and the timelines'
    )
    parser.add_argument(
        '--alerts-bag',
        action='store_true',
        help="also write each bag's alerts and markers there, as MCAP",
    )
    bags.add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Replay the bags. Returns 1 if any was refused."""
    jobs, out, workers = _jobs(arguments), arguments.out, options.workers(arguments)
    if out is None:
        summary = output.summarize(_replay_all(jobs, workers))
    else:
        options.check_folder(out)
        with tempfile.TemporaryDirectory(prefix='.partial-', dir=out.absolute()) as scratch:
            results = _replay_all([job._replace(folder=Path(scratch)) for job in jobs], workers)
            summary = output.summarize(results)
            output.publish(summary, results, Path(scratch), out)
    if summary['total']['replayed']:
        hint = f'See {out / REPORT}' if out else 'For a report with pictures, add --out DIR.'
        lines = [*wording.total_lines(summary['total']), '', *conclusions.cautions(summary)]
        wording.show([*lines, hint])
    return int(summary['total']['refused'] > 0)


def _jobs(arguments: argparse.Namespace) -> list[Job]:
    out = arguments.out
    if arguments.alerts_bag and out is None:
        raise ParameterError('--alerts-bag needs a folder to write to. Add --out DIR.')
    jobs = bags.jobs(arguments, arguments.bags, 'replay')
    for index, stem in enumerate(output.file_stems(arguments.bags) if out else ()):
        jobs[index] = jobs[index]._replace(timeline=f'{stem}.timeline.csv', page='replay')
        if arguments.alerts_bag:
            check_replaceable(out / f'{stem}.alerts')
            jobs[index] = jobs[index]._replace(alerts=f'{stem}.alerts')
    return jobs


def _replay_all(jobs: list[Job], workers: Workers) -> list[Result]:
    results = []
    for result in replayed(jobs, workers):
        results.append(result)
        if error := result.summary['error']:
            bags.complain('replay', f'{result.summary["path"]}: {error}')
        else:
            wording.show([*wording.bag_lines(result.summary), ''])
    return results

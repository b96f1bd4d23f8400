"""Run the monitor over bags, and score its alarms against what then happened."""

import argparse
import sys
import tempfile
from pathlib import Path

from navrisk_monitor.bags.writer import check_replaceable
from navrisk_monitor.cli import options
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.parallel import KILLED, Workers
from navrisk_monitor.parameter_file import partial_parameters
from navrisk_monitor.replay.events.contacts import read_contacts
from navrisk_monitor.replay.playing.job import Job, Result, refused, replay
from navrisk_monitor.replay.report import output, wording


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        'bags', nargs='+', metavar='BAG', help='a bag folder, or a .db3, .mcap or .bag file'
    )
    options.add_parameter_options(parser)
    parser.add_argument(
        '--out', type=Path, metavar='DIR', help='write report.html, summary.json and the timelines'
    )
    parser.add_argument(
        '--alerts-bag', action='store_true', help="also write each bag's alerts there, as MCAP"
    )
    parser.add_argument(
        '--contacts', type=Path, metavar='CSV', help="times of contacts: columns 'time' and 'bag'"
    )
    parser.add_argument(
        '--bumper-topic', metavar='TOPIC', help="the bumper, if it is not found; '' for none"
    )
    options.add_worker_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """0 if every bag was replayed, and 1 if any was refused."""
    jobs, out, workers = _jobs(arguments), arguments.out, options.workers(arguments)
    if out is None:
        summary = output.summarize(_replay_all(jobs, workers))
    else:
        options.check_folder(out)
        with tempfile.TemporaryDirectory(prefix='.partial-', dir=out.absolute()) as scratch:
            jobs = [job._replace(folder=Path(scratch)) for job in jobs]
            results = _replay_all(jobs, workers)
            summary = output.summarize(results)
            output.publish(summary, results, Path(scratch), out)
    if summary['total']['replayed']:
        hint = 'For a report with pictures, add --out DIR.'
        wording.show(
            [
                *wording.total_lines(summary['total']),
                '',
                f'See {out / output.REPORT}' if out else hint,
            ]
        )
    return int(summary['total']['refused'] > 0)


def _jobs(arguments: argparse.Namespace) -> list[Job]:
    """A mistake in the options is found here, before any bag is read."""
    bags, out = arguments.bags, arguments.out
    if arguments.alerts_bag and out is None:
        raise ParameterError('--alerts-bag needs a folder to write to. Add --out DIR.')
    given = options.given_parameters(arguments)
    parameters = partial_parameters(given)
    Model(parameters.model)
    contacts = read_contacts(arguments.contacts, bags) if arguments.contacts else [None] * len(bags)
    if parameters.model:
        given['model'] = str(Path(parameters.model).expanduser().absolute())
    jobs = []
    for path, stem, times in zip(bags, output.file_stems(bags), contacts, strict=True):
        job = Job(path, given, arguments.namespace, times, arguments.bumper_topic, bags=len(bags))
        job = job._replace(base=Path.cwd())
        if out:
            job = job._replace(timeline=f'{stem}.timeline.csv')
        if arguments.alerts_bag:
            check_replaceable(out / f'{stem}.alerts')
            job = job._replace(alerts=f'{stem}.alerts')
        jobs.append(job)
    return jobs


def _replay_all(jobs: list[Job], workers: Workers) -> list[Result]:
    results = []
    for result in workers.map(replay, jobs, lost=lambda job: refused(job, KILLED)):
        results.append(result)
        bag = result.summary
        if bag['error']:
            print(
                wording.printable(f'navrisk replay: {bag["path"]}: {bag["error"]}'), file=sys.stderr
            )
        else:
            wording.show([*wording.bag_lines(bag), ''])
    return results

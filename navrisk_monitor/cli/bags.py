"""What the verbs that play many bags share."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from navrisk_monitor.cli import options
from navrisk_monitor.replay.events.contacts import read_contacts
from navrisk_monitor.replay.playing.batch import jobs_for
from navrisk_monitor.replay.playing.job import Job
from navrisk_monitor.replay.report.wording import printable


def add_options(parser: argparse.ArgumentParser) -> None:
    """Declare the bags, and the options that `jobs` reads."""
    parser.add_argument(
        'bags', nargs='+', metavar='BAG', help='a bag folder, or a .db3, .mcap or .bag file'
    )
    options.add_parameter_options(parser)
    parser.add_argument(
        '--contacts', type=Path, metavar='CSV', help="times of contacts: columns 'time' and 'bag'"
    )
    parser.add_argument(
        '--bumper-topic', metavar='TOPIC', help="the bumper, if it is not found; '' for none"
    )
    options.add_worker_options(parser)


def jobs(arguments: argparse.Namespace, bags: Sequence[str], verb: str) -> list[Job]:
    """A job for each bag. A mistake in the options is found here, before any bag is read."""
    plain = jobs_for(bags, options.given_parameters(arguments), arguments.namespace)
    contacts: list[list[float] | None] = [None] * len(bags)
    if arguments.contacts:
        contacts = read_contacts(arguments.contacts, bags, lambda text: complain(verb, text))
    return [
        job._replace(contacts=times, bumper_topic=arguments.bumper_topic)
        for job, times in zip(plain, contacts, strict=True)
    ]


def complain(verb: str, text: str) -> None:
    """One line on stderr."""
    print(printable(f'navrisk {verb}: {text}'), file=sys.stderr)

"""List a bag's topics, check its mountings, self-hits and clocks, and write a parameter file."""

import argparse
import shlex
from pathlib import Path

from navrisk_monitor.bags.bag import Bag, open_bag
from navrisk_monitor.bags.storage.records import BagError
from navrisk_monitor.cli import options
from navrisk_monitor.errors import NavriskError, ParameterError
from navrisk_monitor.files import first_free, write_text
from navrisk_monitor.parameter_file import PARAMETER_FILE
from navrisk_monitor.replay.report.wording import printable, show
from navrisk_monitor.replay.setup.inspection import Inspection, topic_lines
from navrisk_monitor.replay.setup.setup import Setup


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        'bag', type=Path, metavar='BAG', help='a bag folder, or a .db3, .mcap or .bag file'
    )
    options.add_parameter_options(parser)
    parser.add_argument(
        '--out',
        type=Path,
        metavar='FILE',
        help=f'the parameter file (default: {PARAMETER_FILE}, or a numbered name if that exists)',
    )


def run(arguments: argparse.Namespace) -> int:
    """Print the findings, and write the parameter file."""
    given, out = options.given_parameters(arguments), _output(arguments.out)
    try:
        with open_bag(arguments.bag) as bag:
            setup = _set_up(bag, given, arguments.namespace)
            inspection = Inspection(setup)
    except BagError as error:
        raise NavriskError(printable(f'{arguments.bag}: {error}')) from None
    for heading, findings in inspection.findings.items():
        if findings:
            show([heading, *(f'  {finding}' for finding in findings)])
    write_text(out, inspection.parameter_file())
    launch = f'ros2 launch navrisk_monitor monitor.launch.py params_file:={shlex.quote(str(out))}'
    if namespace := setup.inputs.namespace.lstrip('/'):
        launch += f' namespace:={namespace}'
    show(['', f'Wrote {out}. On the robot:', f'  {launch}'])
    return 0


def _set_up(bag: Bag, given: dict[str, object], namespace: str | None) -> Setup:
    """Find the set-up and list the topics, even for a bag that is refused."""
    setup = None
    try:
        setup = Setup(bag, given, namespace)
    finally:
        show(topic_lines(bag, setup))
    return setup


def _output(out: Path | None) -> Path:
    if out is None or out.is_dir():
        # The user may have edited an earlier file.
        usual = (out or Path()) / PARAMETER_FILE
        return usual.with_stem(first_free(usual.stem, lambda x: usual.with_stem(x).exists()))
    if out.exists() and (out.suffix not in ('.yaml', '.yml') or out.name == 'metadata.yaml'):
        raise ParameterError(f'--out {out} exists and is no parameter file. Name another.')
    return out

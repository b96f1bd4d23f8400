"""Fit the monitor to your robot and to a budget of false alarms, from its ordinary driving."""

import argparse
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

from navrisk_monitor.calibration import summary, survey
from navrisk_monitor.calibration.basis import Basis
from navrisk_monitor.calibration.choosing import Choice, Evidence
from navrisk_monitor.calibration.stretches import leniency
from navrisk_monitor.cli import options
from navrisk_monitor.core.forecast.features import NAMES
from navrisk_monitor.core.forecast.model import Metadata, Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.errors import ParameterError
from navrisk_monitor.files import write_text
from navrisk_monitor.networks import chance, write_model
from navrisk_monitor.parameter_file import format_parameter_file, partial_parameters
from navrisk_monitor.scoring.thresholds import rounded_up

_BUDGET = 50.0  # false alarms an hour
_HIGHEST = 0.99  # that warn_threshold takes


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument('bags', nargs='+', type=Path, metavar='BAG', help='ordinary driving')
    options.add_budget_option(parser, _BUDGET)
    options.add_parameter_options(parser)
    parser.add_argument(
        '--out',
        type=Path,
        metavar='FILE',
        help='write your parameters with the result, and the fitted model beside them. '
        'Without it, only thresholds are found',
    )
    options.add_worker_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print the tables and the result, and with --out write it."""
    given, budget, out = options.given_parameters(arguments), arguments.budget, arguments.out
    fitted = out and _model_path(out)
    model = Model(partial_parameters(given).model)
    basis = Basis(model)
    job = survey.Job(given | {'model': str(model.path.absolute())}, arguments.namespace)
    surveys, common = survey.of_bags(arguments.bags, job, options.workers(arguments))
    evidence, parameters = Evidence(surveys, basis), partial_parameters(common)
    thresholds = Monitor(parameters, model).thresholds
    before, choice = evidence.as_it_is(thresholds), evidence.choose(thresholds, budget, bool(out))
    warn = min(rounded_up(chance(choice.trials[0].threshold)), _HIGHEST)
    values: dict[str, Any] = leniency(parameters) if choice.setting.lenient else {}
    values |= {'warn_threshold': warn, 'error_threshold': choice.setting.error_threshold}
    if out:
        write_model(basis.layers(choice.score), _described(model, choice, warn, budget), fitted)
        write_text(out, format_parameter_file(common | values | {'model': str(fitted)}))
    print(summary.table(evidence, before, choice.trials), end='\n\n')
    for remark in summary.remarks(evidence, choice, before[1], budget):
        print(textwrap.fill(remark, 100), end='\n\n')
    if out:
        print(
            f'Wrote {out} and {fitted.name}. Keep them together, and launch with params_file:={out}'
        )
    else:
        print(f'Add these to your parameter file:\n\n{format_parameter_file(values)}')
        print('With --out FILE the model is fitted too, which warns earlier.')
    return 0


def _model_path(out: Path) -> Path:
    if out.suffix == '.onnx' or not out.name:
        raise ParameterError('--out names the parameter file, as robot.yaml.')
    fitted = out.absolute().with_suffix('.onnx')
    for path in (out, fitted):
        if path.exists():
            raise ParameterError(f'{path} exists, and is not overwritten. Give --out another name.')
    options.check_folder(out.parent)
    return fitted


def _described(model: Model, choice: Choice, warn: float, budget: float) -> Metadata:
    hours = round(choice.trials[0].drives.safe_hours, 3)
    calibration = {'score': choice.name, 'budget_per_hour': budget, 'safe_hours': hours}
    return replace(
        model.metadata,
        warn_threshold=warn,
        error_threshold=choice.setting.error_threshold,
        features=list(NAMES),
        training=model.metadata.training | {'calibration': calibration},
    )

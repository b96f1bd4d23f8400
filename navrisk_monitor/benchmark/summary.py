"""The open-loop results as a table and as trade-off plots."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from navrisk_monitor.benchmark.suites import TITLES
from navrisk_monitor.plots import figure
from navrisk_monitor.scoring.rules import RULES
from navrisk_monitor.tables import markdown, with_interval

_HUES = 'gray', 'olive', 'orange', 'red', 'purple', 'green'
_COLOURS = {rule: f'tab:{hue}' for rule, hue in zip(RULES, _HUES, strict=True)}
_DASHES = {'monitor_without_plan': '--', 'monitor_without_intent': ':'}


def table(results: Mapping[str, Any]) -> str:
    """The monitor beside the best rule of each suite: as it ships, and tuned."""
    return f'At the default thresholds:\n\n{_shipped(results)}\n\nTuned:\n\n{_tuned(results)}'


def _shipped(results: Mapping[str, Any]) -> str:
    rows = []
    for name, suite in results.items():
        whole, alone = (suite['at_equal_recall'][x] for x in ('defaults', 'without_its_checks'))
        rows.append(
            [
                f'{name}. {TITLES[name]}',
                f'{whole["monitor"]["warned"]["1"][0]:.0%}',
                *(f'{whole[x]["false_alarms_per_hour"][0]:.0f}' for x in ('monitor', 'rule')),
                *(with_interval(x['false_alarm_ratio'], '.2f') for x in (whole, alone)),
            ]
        )
    header = 'suite', 'warned at 1 s', 'false alarms an hour', 'of a rule that warns of as many'
    return markdown((*header, 'ratio', 'ratio without the checks'), rows)


def _tuned(results: Mapping[str, Any]) -> str:
    rows = []
    for name, suite in results.items():
        size = f'{suite["collisions"]}, {suite["safe_hours"]:.1f} h'
        lead = [f'{name}. {TITLES[name]}', size]
        for contender in ('monitor', suite['best_rule']):
            report = suite['at_80_percent'][contender]
            rows.append(
                [
                    *lead,
                    contender.replace('_', ' '),
                    with_interval(report['warned']['1'], '.0%'),
                    with_interval(report['false_alarms_per_hour'], '.0f'),
                    f'{report["safe_share_under_alarm"][0]:.1%}',
                    with_interval(suite['false_alarm_ratio'], '.2f') if lead[0] else '',
                ]
            )
            lead = ['', '']
    header = ('suite', 'collisions, safe time', '', 'warned at 1 s', 'false alarms an hour')
    return markdown((*header, 'under alarm', 'ratio'), rows)


def plot(results: Mapping[str, Any], path: Path) -> None:
    """False alarms against collisions warned, one panel a suite."""
    with figure(path, len(results)) as axes:
        for panel, (name, suite) in zip(axes, results.items(), strict=True):
            for contender, curve in suite['curves'].items():
                panel.plot(
                    [100 * warned for warned, _ in curve],
                    [alarms for _, alarms in curve],
                    _DASHES.get(contender, '-'),
                    color=_COLOURS.get(contender, 'tab:blue'),
                    label=contender.replace('_', ' '),
                )
            default = suite['at_default_thresholds']
            point = 100 * default['warned']['1'][0], default['false_alarms_per_hour'][0]
            panel.plot(*point, 'o', color='tab:blue', label='default thresholds')
            panel.set_yscale('symlog', linthresh=10, linscale=0.5)
            panel.set(title=f'{name}. {TITLES[name]}', xlim=(30, 100), ylim=(0, 2000))
            panel.set(xlabel='collisions warned at 1 s (%)', ylabel='false alarms an hour')
        entries = axes[0].get_legend_handles_labels()
        axes[0].figure.legend(*entries, loc='outside lower center', ncols=4, fontsize='small')

"""A model's figures on episodes that chose nothing, and its model card."""

from typing import Any

import numpy as np

from navrisk_monitor.core.forecast.model import Metadata
from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.verdict import ERROR_RISK, WARN_RISK
from navrisk_monitor.scoring import intervals
from navrisk_monitor.scoring.metrics import LEADS
from navrisk_monitor.scoring.runs import Runs
from navrisk_monitor.tables import and_interval, markdown

HEADING = '# Model card: '


def figures(test: Runs, risk: int) -> dict[str, Any]:
    """As a model's metadata holds them. `risk` is the column that has the monitor's."""
    result: dict[str, Any] = {
        'collisions': len(test.collisions),
        'safe_hours': round(test.safe_hours, 4),
    }
    for name, level in (('alarm', (risk, WARN_RISK)), ('error', (risk, ERROR_RISK))):
        seconds = np.count_nonzero(test.alarm(*level)) * STEP
        result[name] = {
            'warned': [round(test.recall(*level, lead), 3) for lead in LEADS],
            'false_alarms_per_hour': round(test.false_alarm_rate(*level), 1),
            'collisions_warned': [test.warned(*level, lead) for lead in LEADS],
            'false_alarms': test.false_alarms(*level),
            'safe_share': round(seconds / 3600 / max(test.safe_hours, 1e-9), 4),
        }
    return result


def table(metadata: Metadata) -> str:
    """The whole monitor on the test episodes."""
    test = metadata.training['test']
    hours, collisions = test['safe_hours'], test['collisions']

    def cells(threshold: float, x: dict[str, Any]) -> dict[str, tuple[object, str]]:
        warned = {
            f'warned at {lead:g} s': and_interval(intervals.share(count, collisions), '.0%')
            for lead, count in zip(LEADS, x['collisions_warned'], strict=True)
        }
        return {
            'threshold': (threshold, ''),
            **warned,
            'false alarms': (x['false_alarms'], ''),
            'false alarms an hour': and_interval(intervals.rate(x['false_alarms'], hours), '.0f'),
            'safe time under alarm': (f'{x["safe_share"]:.2%}', ''),
        }

    alarm = cells(metadata.warn_threshold, test['alarm'])
    error = cells(metadata.error_threshold, test['error'])
    header = '', 'WARN or ERROR', '95% interval', 'ERROR', '95% interval'
    return (
        f'On simulated test episodes, with {collisions} collisions and {hours:.2f} h of safe '
        f'driving:\n\n{markdown(header, [(x, *alarm[x], *error[x]) for x in alarm])}'
    )


def text(name: str, metadata: Metadata, command: str) -> str:
    """The card, in Markdown."""
    training = metadata.training
    weighting = training['weighting']
    recorded = training['recorded_rows']
    source = f'and {recorded:,} from recordings' if recorded else 'and no real recording'
    costs = ', '.join(f'{kind.replace("_", " ")} {x:g}' for kind, x in metadata.costs.items())
    return f"""{HEADING}{name}

It forecasts a ground robot's collisions, near misses and path deviations, up to 5 s ahead, for
navrisk_monitor. It advises, and is no certified safety device.

- **Made by** `{command}`
- **Network:** {len(metadata.features)} features, ReLU layers of \
{' and '.join(map(str, training['hidden_layers']))}, Platt-scaled probabilities and a score.
- **Data:** {training['rows']:,} moments from {training['episodes']:,} simulated episodes, {source}.
- **Weighting:** {weighting['scheme']}, with λ = {weighting['strength']:g} and the costs {costs}.
- **Thresholds:** set to add {training['budget_per_hour']:g} false alarms an hour to the checks', \
on episodes of their own.

{table(metadata)}

These episodes are harder than ordinary driving, and come from the simulator that trained the
model. It cannot warn of what no sensor sees: glass, drops, and things above or below the scan.
"""

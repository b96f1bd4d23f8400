"""Compare the simulator's Nav2 with recordings of the real one, by the model's features.

Each entry of the nav2.json has `bag`, `controller` and `cause`, and the bags lie in nav2/. The
figure is the greatest gap between two distributions (Kolmogorov-Smirnov): 0 for the same, and 1 for
no overlap.
"""

import argparse
import functools
import json
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp

from navrisk_monitor.core.forecast.features import NAMES
from navrisk_monitor.core.samples import Array
from navrisk_monitor.parallel import Workers
from navrisk_monitor.sim.maps import MapWorlds
from navrisk_monitor.sim.nav2.rigs import stock_driver
from navrisk_monitor.sim.scenarios import Mix, Rig
from navrisk_monitor.sim.specs import CONTROLLERS, NAV2, Robot, Sensor
from navrisk_monitor.tables import markdown
from navrisk_monitor.training import examples, recordings

ROBOT = Robot(acceleration=1.5, turn_acceleration=4.0, odometry_error=0.01)
EPISODES = 40


def simulated(maps: list[Path], controller: int) -> Array:
    """The stock controller on the recordings' robot."""
    rig = Rig(ROBOT, Sensor(noise=0.01), stock_driver(ROBOT, controller), 0.0, True, 1.7, 4)
    worlds = tuple((MapWorlds(path).draw, 1.0) for path in maps)
    mix = Mix(worlds=worlds, causes={'none': 1.0}, rig=rig)
    return examples.Rows.of(examples.simulated(mix, 1, range(EPISODES))).features


def recorded(bag: Path) -> Array:
    """Its moments under way."""
    return examples.Rows.of([recordings.examples_of(recordings.Part(bag, {}))]).features


def gaps(first: Array, second: Array) -> Array:
    """For each feature."""
    statistics: Array = ks_2samp(first, second, method='asymp').statistic
    return statistics


def main() -> None:
    """Print a row for each controller."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('index', type=Path, metavar='nav2.json')
    parser.add_argument('maps', type=Path, nargs='+', metavar='MAP.yaml')
    arguments, workers, rows = parser.parse_args(), Workers(), []
    runs = [x for x in json.loads(arguments.index.read_text()) if x['cause'] == 'healthy']
    ours = workers.map(functools.partial(simulated, arguments.maps), NAV2)
    for name, own in zip((CONTROLLERS[x] for x in NAV2), ours, strict=True):
        bags = [arguments.index.with_suffix('') / x['bag'] for x in runs if x['controller'] == name]
        real = list(workers.map(recorded, bags))
        apart = gaps(own, np.concatenate(real))
        among = gaps(np.concatenate(real[::2]), np.concatenate(real[1::2]))
        figures = np.median(apart), np.median(among), apart.max()
        rows.append((name, *(f'{x:.2f}' for x in figures), NAMES[apart.argmax()]))
    header = 'median gap', 'between halves of the recordings', 'greatest gap', 'its feature'
    print(markdown(('controller', *header), rows))


if __name__ == '__main__':
    main()

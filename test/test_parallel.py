"""Work over cores, and over a real Dask scheduler with two worker processes on loopback."""

import json
import os
import signal

import pytest

from navrisk_monitor.parallel import Workers
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.scenes import wall_ahead
from navrisk_monitor.sim.simulation import Simulation


@pytest.fixture(scope='module')
def scheduler():
    distributed = pytest.importorskip('distributed')
    options = {'threads_per_worker': 1, 'host': '127.0.0.1', 'dashboard_address': '127.0.0.1:0'}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(params=['cores', 'dask'])
def workers(request):
    return Workers(2, request.getfixturevalue('scheduler') if request.param == 'dask' else '')


def test_a_killed_worker_loses_nothing_else(workers, tmp_path):
    def work(item):
        first_time = item == 5 and not (tmp_path / 'killed').exists()
        if item == 2 or first_time:
            if first_time:
                (tmp_path / 'killed').touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return item * item

    results = workers.map(work, range(8), lost=lambda item: 'lost')
    assert list(results) == [0, 1, 'lost', 9, 16, 25, 36, 49]


def test_a_fleets_results_equal_the_local_ones(workers, tmp_path, navrisk):
    for index in range(3):
        write_bag(tmp_path / f'bag{index}', Simulation(wall_ahead(2.0 + index)).run().samples())
    bags, outputs = [tmp_path / f'bag{index}' for index in (0, 9, 1, 2)], []
    for out, options in (
        ('local', ['-j', 1]),
        ('spread', ['-j', 2, '--scheduler', workers.scheduler]),
    ):
        assert navrisk('replay', *bags, '--out', tmp_path / out, *options)[0] == 1
        outputs.append({path.name: path.read_bytes() for path in (tmp_path / out).iterdir()})
        outputs[-1]['simulated'] = navrisk('simulate', '-n', 6, *options)[1].splitlines()[:-1]
    assert outputs[0] == outputs[1]
    assert json.loads(outputs[1]['summary.json'])['total']['replayed'] == 3

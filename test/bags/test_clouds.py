"""Messages of several MB are sampled like any input, in little memory."""

import tracemalloc

import numpy as np
import pytest
from raw_bags import KINDS, drive, read, record

from navrisk_monitor.bags.bag import open_bag
from navrisk_monitor.bags.decoding import CLOUD, standard_types
from navrisk_monitor.bags.storage.storage import open_storage

SIZE = 2 * 10**6  # bytes


def cloud(kind):
    types = standard_types('ros1' if kind == 'ros1' else 'cdr')
    stamp = types.types['builtin_interfaces/msg/Time'](1, 0)
    sequence = [0] if kind == 'ros1' else []
    header = types.types['std_msgs/msg/Header'](*sequence, stamp, 'lidar')
    data = np.ones(SIZE, np.uint8)
    message = types.types[CLOUD](header, 1, SIZE // 16, [], False, 16, SIZE, data, True)
    return (types.serialize_ros1 if kind == 'ros1' else types.serialize_cdr)(message, CLOUD)


@pytest.mark.parametrize(
    ('kind', 'compression'),
    [('mcap', 'STORAGE'), ('sqlite3', None), ('sqlite3', 'MESSAGE'), ('ros1', 'LZ4')],
)
def test_a_few_clouds_from_all_over_the_bag_are_kept(tmp_path, kind, compression):
    data = cloud(kind)
    rows = [(time, data) for time, _ in drive(60, 0)]
    file = record(tmp_path / 'bag', rows, kind, compression, CLOUD)
    tracemalloc.start()
    with open_bag(file) as bag:
        (topic,) = bag.topics
        times = [time for time, _ in topic.examples]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * SIZE
    assert times[0] == rows[0][0]
    assert times[-1] > rows[40][0]
    assert {len(message.data) for _, message in topic.examples} == {SIZE}
    assert (topic.count, topic.frame, topic.usual_gap) == (60, 'lidar', 0.1)


def test_sqlite_loads_a_large_message_only_if_it_is_wanted(tmp_path):
    rows = drive(3, SIZE)
    storage = open_storage(record(tmp_path / 'bag', rows, 'sqlite3'), tmp_path)
    answers = iter([False, True, False])
    records = storage.records(lambda channel: next(answers))
    assert [data for _, _, data in records] == [b'', rows[1][1], b'']


@pytest.mark.parametrize('kind', KINDS)
def test_a_cloud_that_goes_back_in_time_is_a_clock_reset(tmp_path, kind):
    rows = drive(50, 10) + drive(50, 20)
    assert read(record(tmp_path / 'bag', rows, kind, type_name=CLOUD)) == (rows, False)

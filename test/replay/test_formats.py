"""One drive gives the same verdicts from any container, whole or cut off."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from bags import RADIUS, crash, levels, records, replayed, risks, tour, write
from hypothesis import given, settings
from hypothesis import strategies as st

from navrisk_monitor.api import NavriskError, replay

FORMATS = [
    ('mcap', 'STORAGE'),
    ('mcap', 'FILE'),
    ('sqlite3', None),
    ('sqlite3', 'FILE'),
    ('sqlite3', 'MESSAGE'),
    ('humble', None),
    ('ros1', None),
    ('ros1', 'BZ2'),
    ('ros1', 'LZ4'),
]


@pytest.fixture(scope='module')
def plain(tmp_path_factory):
    bag = write(tmp_path_factory.mktemp('plain') / 'bag', records(crash().samples()))
    return risks(replayed(bag, *RADIUS)[1])


@pytest.fixture(scope='module')
def long_files(tmp_path_factory):
    folder, samples = tmp_path_factory.mktemp('long'), tour().samples()
    bags = {x: write(folder / x, records(samples, x), x) for x in ('mcap', 'sqlite3', 'ros1')}
    return {kind: x if x.is_file() else next(x.glob(f'{kind}*')) for kind, x in bags.items()}


def agrees(bag, plain):
    entry, rows = replayed(bag, *RADIUS)
    assert entry['error'] is None
    assert not entry['cut']
    np.testing.assert_allclose(risks(rows), plain, atol=1e-4)


@pytest.mark.parametrize(('kind', 'compression'), FORMATS)
def test_every_format_gives_the_same_verdicts(tmp_path, plain, kind, compression):
    agrees(write(tmp_path / 'x.bag', records(crash().samples(), kind), kind, compression), plain)


@pytest.mark.parametrize(
    'damage', ['no metadata', 'renamed file', 'no definitions', 'unknown type']
)
def test_a_bag_that_lacks_what_is_not_needed_is_replayed(tmp_path, plain, damage):
    bag = write(tmp_path / 'bag', records(crash().samples()), 'sqlite3')
    with closing(sqlite3.connect(bag / 'bag.db3')) as database, database:
        if damage == 'no definitions':
            database.execute('DROP TABLE message_definitions')
        if damage == 'unknown type':
            database.execute("INSERT INTO topics VALUES (99, '/odd', 'my/msg/Odd', 'cdr', '', '')")
            database.execute(
                "INSERT INTO messages SELECT NULL, 99, max(timestamp), x'01' FROM messages"
            )
    if damage == 'no metadata':
        (bag / 'metadata.yaml').unlink()
    if damage == 'renamed file':
        (bag / 'bag.db3').rename(bag / 'other.db3')
    agrees(bag, plain)


def test_a_split_bag_is_one_drive(tmp_path, plain):
    rows, bag = records(crash().samples()), tmp_path / 'split'
    bag.mkdir()
    for number, start in enumerate(range(0, len(rows), 20)):
        part = write(tmp_path / f'part{number}', rows[start : start + 20])
        shutil.move(next(part.glob('*.mcap')), bag / f'split_{number}.mcap')
    assert number >= 10
    agrees(bag, plain)


def test_topics_written_one_after_another_are_merged(tmp_path):
    rows = records(tour().samples())
    by_topic = write(tmp_path / 'by_topic', sorted(rows, key=lambda row: row[0]), sort=False)
    entry, verdicts = replayed(by_topic, *RADIUS)
    assert 'STALE' not in levels(verdicts)
    assert entry['seconds'] == pytest.approx(tour().duration, abs=0.2)


def test_a_sonar_bag_from_humble_has_no_variance_field(tmp_path):
    samples = crash(beams=12, cone=0.5, yaw=0.26).samples()
    entry, rows = replayed(write(tmp_path / 'bag', records(samples, 'humble'), 'humble'), *RADIUS)
    assert len(entry['topics']['range']) == 12
    assert rows[-1]['level'] == 'ERROR'


def test_the_bag_is_left_untouched(tmp_path):
    bag = write(tmp_path / 'bag', records(crash().samples()), 'sqlite3', 'FILE')
    before = (
        {x: (x.read_bytes(), x.stat().st_mtime_ns) for x in bag.iterdir()},
        bag.stat().st_mtime_ns,
    )
    replayed(bag, *RADIUS)
    after = (
        {x: (x.read_bytes(), x.stat().st_mtime_ns) for x in bag.iterdir()},
        bag.stat().st_mtime_ns,
    )
    assert after == before


@pytest.mark.parametrize('kind', ['mcap', 'sqlite3', 'ros1'])
def test_a_bag_cut_off_is_replayed_as_far_as_it_goes(tmp_path, long_files, kind):
    content, cut = long_files[kind].read_bytes(), tmp_path / 'cut'
    cut.write_bytes(content[: len(content) * 3 // 5])
    entry, rows = replayed(cut, *RADIUS)
    assert entry['cut']
    assert any('cut off' in note for note in entry['notes'])
    assert 0.4 < entry['seconds'] / tour().duration < 0.7
    assert 'STALE' not in levels(rows, end=entry['seconds'] - 1)


@settings(max_examples=30)
@given(st.sampled_from(['mcap', 'sqlite3', 'ros1']), st.integers(0, 2**32))
def test_a_damaged_file_is_replayed_or_refused_with_a_cause(
    tmp_path_factory, long_files, kind, seed
):
    rng = np.random.default_rng(seed)
    content = np.fromfile(long_files[kind], np.uint8)[: rng.integers(1, 120_000)]
    content[rng.integers(len(content), size=10)] = rng.integers(256, size=10)
    path = tmp_path_factory.mktemp('damaged') / 'bag'
    content.tofile(path)
    try:
        times = [verdict.time for verdict in replay(path, robot_radius=0.22)]
    except NavriskError as error:
        assert str(error).count('.') >= 2
    else:
        assert times == sorted(times)

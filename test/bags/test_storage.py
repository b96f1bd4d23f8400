"""Each container gives its messages as they were written, from the file itself or a repair."""

import shutil
import sqlite3
import tracemalloc
from contextlib import closing

import pytest
from raw_bags import KINDS, drive, read, record

from navrisk_monitor.bags.bag import Bag, open_bag

PACKED = [('mcap', 'STORAGE'), ('mcap', 'FILE'), ('ros1', 'LZ4')]


@pytest.mark.parametrize('kind', KINDS)
def test_an_intact_file_is_read_where_it_lies(tmp_path, kind):
    file = record(tmp_path / 'bag', drive(), kind).rename(tmp_path / 'run #1? 100%25')
    scratch = tmp_path / 'scratch'
    scratch.mkdir()
    bag = Bag(file, scratch)
    assert [(time, data) for _, _, time, data in bag.messages(bag.topics)] == drive()
    assert not bag.cut
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize('kind', KINDS)
def test_the_runs_around_a_clock_reset_stay_apart(tmp_path, kind):
    rows = drive(500) + drive(500, 2000)
    assert read(record(tmp_path / 'bag', rows, kind)) == (rows, False)


@pytest.mark.parametrize(('kind', 'compression'), [*((x, None) for x in KINDS), *PACKED])
def test_a_cut_loses_little_of_what_came_before_it(tmp_path, kind, compression):
    file = record(tmp_path / 'bag', drive(), kind, compression)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    rows, cut = read(file)
    assert cut
    assert len(rows) > 450
    assert rows == drive()[: len(rows)]


@pytest.mark.parametrize('kind', KINDS)
def test_damage_in_the_middle_spares_the_end_and_repeats_nothing(tmp_path, kind):
    file = record(tmp_path / 'bag', drive(), kind)
    with file.open('r+b') as damaged:
        damaged.seek(3 * 2**19)
        damaged.write(bytes(5 * 4096))
    rows, cut = read(file)
    times = [time for time, _ in rows]
    assert cut
    assert times == sorted(set(times))
    assert rows[:300] == drive()[:300]
    assert rows[-200:] == drive()[-200:]


def test_every_leaf_after_a_damaged_one_is_salvaged(tmp_path):
    file = record(tmp_path / 'bag', drive(), 'sqlite3')
    content = bytearray(file.read_bytes())
    page = content.index(drive()[100][1]) // 4096 * 4096
    content[page + 3 : page + 5] = b'\xff\xff'  # its number of rows
    file.write_bytes(content)
    assert read(file) == (drive()[:100] + drive()[101:], True)


@pytest.mark.parametrize('kind', ['mcap', 'sqlite3'])
def test_a_definition_that_the_recorder_did_not_find_is_no_cut(tmp_path, kind):
    file = record(tmp_path / 'bag', drive(), kind)
    file.write_bytes(file.read_bytes().replace(b'ros2msg', b'unknown'))
    assert read(file) == (drive(), False)


def test_rows_in_a_journal_are_read_and_the_journal_is_left(tmp_path):
    file, crashed = record(tmp_path / 'bag', drive()[:900], 'sqlite3'), tmp_path / 'crashed'
    with closing(sqlite3.connect(file)) as database:
        database.execute('PRAGMA journal_mode = WAL')
        database.executemany('INSERT INTO messages VALUES (NULL, 1, ?, ?)', drive()[900:])
        database.commit()
        shutil.copytree(file.parent, crashed)
    before = {x: x.read_bytes() for x in crashed.iterdir()}
    assert read(crashed) == (drive(), True)
    assert {x: x.read_bytes() for x in crashed.iterdir()} == before


def test_a_ros1_bag_that_was_never_closed_is_read(tmp_path):
    content = bytearray(record(tmp_path / 'bag', drive(100), 'ros1').read_bytes())
    index, size = content.index(b'index_pos=') + 10, content.index(b'size=') + 5
    content[index : index + 8] = content[size : size + 8] = bytes(8)
    active = tmp_path / 'run.bag.active'
    active.write_bytes(content[: content.index(drive(100)[-1][1]) + 3000])
    assert read(active) == (drive(100), True)


@pytest.mark.parametrize('kind', KINDS)
def test_memory_does_not_grow_with_the_bag(tmp_path, kind):
    def peak(count):
        file = record(tmp_path / str(count), drive(count, 300), kind)
        tracemalloc.start()
        with open_bag(file) as bag:
            assert sum(1 for _ in bag.messages(bag.topics)) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(30_000) < peak(10_000) + 500_000

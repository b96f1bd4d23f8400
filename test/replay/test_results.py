"""What `navrisk replay` scores and writes."""

import json
import tracemalloc

import numpy as np
import pytest
from bags import RADIUS, crash, extra, records, replayed, tour, write
from rosbags.highlevel import AnyReader

from navrisk_monitor.core.samples import Odom, Scan
from navrisk_monitor.replay.events import recording
from navrisk_monitor.replay.playing.job import Job, replay
from navrisk_monitor.replay.playing.run import recording_of
from navrisk_monitor.replay.report import output


@pytest.fixture
def bag(tmp_path):
    return write(tmp_path / 'bag', records(crash().samples()))


def test_a_bad_bag_gets_one_line_and_the_others_go_on(tmp_path, bag, navrisk):
    (tmp_path / 'notes.db3').write_text('no bag')
    bags = [tmp_path / 'absent', bag, tmp_path / 'notes.db3']
    status, printed = navrisk('replay', *bags, *RADIUS, '--out', tmp_path / 'out', '-j', 1)
    entries = json.loads((tmp_path / 'out/summary.json').read_text())['bags']
    assert status == 1
    assert [x['path'] for x in entries] == list(map(str, bags))
    assert [(x['timeline'] is None, x['error'] is None) for x in entries] == [
        (True, False),
        (False, True),
        (True, False),
    ]
    assert sum(line.startswith('navrisk replay:') for line in printed.splitlines()) == 2


@pytest.mark.parametrize(
    ('words', 'remedy'),
    [
        (['-p', 'robot_radus:=1'], "Did you mean 'robot_radius'"),
        (['-p', 'robot_radius=1'], 'NAME:=VALUE'),
        (['--alerts-bag'], '--out'),
        (['--contacts', 'absent.csv'], 'Check the path'),
    ],
)
def test_wrong_usage_is_status_2(bag, navrisk, words, remedy):
    status, printed = navrisk('replay', bag, *words)
    assert status == 2
    assert remedy in printed


def test_a_bumper_press_is_a_contact_only_under_way(tmp_path):
    rows, end = records(crash().samples()), crash().duration
    rows += extra('bumper', [0.5, 1.0, end - 0.2], 'std_msgs/msg/Bool', data=False)
    rows += extra('bumper', [0.03, end], 'std_msgs/msg/Bool', data=True)
    entry, _ = replayed(write(tmp_path / 'bag', rows), *RADIUS)
    contact = entry['scores']['monitor']['contact']
    assert len(entry['bumper_presses']) == 2
    assert entry['events'][-1]['kind'] == 'contact'
    assert entry['events'][-1]['lead_time'] >= 1.0
    assert (contact['warned']['1'], contact['warned']['3']) == (1, 0)
    assert entry['scores']['least_range']['contact']['warned']['1'] == 0


def test_a_near_miss_is_measured_from_the_scans(bag):
    entry, _ = replayed(bag, *RADIUS)
    (event,) = entry['events']
    assert event['kind'] == 'near_miss'
    assert event['time'] == pytest.approx(crash().duration - 0.1 / 0.5, abs=0.15)


@pytest.mark.parametrize(
    'text',
    [
        'time\n5.8\n',
        '5.8',
        '\ufeffBag;Time (s)\r\nbag;5,8\r\n\r\n',
        'Contacts of today\nnote,time\n"hit, hard",0:05.8\n',
        'timestamp\n1700000005.825\n',
    ],
)
def test_contacts_are_read_as_people_write_them(tmp_path, bag, text):
    (tmp_path / 'contacts.csv').write_text(text, encoding='utf-8')
    entry, _ = replayed(bag, *RADIUS, '--contacts', tmp_path / 'contacts.csv')
    assert [x['time'] for x in entry['events'] if x['kind'] == 'contact'] == [5.8]


@pytest.mark.parametrize(
    ('text', 'cause'), [('time\nsoon\n', 'line 2'), ('time\n5,8\n', 'line 2'), ('', 'is empty')]
)
def test_a_doubtful_contacts_file_is_refused(tmp_path, bag, navrisk, text, cause):
    (tmp_path / 'contacts.csv').write_text(text)
    status, printed = navrisk('replay', bag, '--contacts', tmp_path / 'contacts.csv')
    assert status == 2
    assert cause in printed


def test_names_stay_text(tmp_path):
    name = '=<img src=x onerror=alert(1)>'
    rows = [(name if x[0] == 'scan' else x[0], *x[1:]) for x in records(crash().samples())]
    rows = [x for x in rows if x[0] != name or x[1] < 0.15 or x[1] > 3]
    bag = write(tmp_path / '<b>bag', rows)
    entry, verdicts = replayed(bag, *RADIUS, out=tmp_path / 'out')
    page = (tmp_path / 'out/report.html').read_text()
    assert entry['topics']['scan'] == [f'/{name}']
    assert '<img' not in page
    assert '<b>bag' not in page
    assert not any(cell.startswith('=') for row in verdicts for cell in row.values())


def test_the_alerts_can_be_written_as_a_bag(tmp_path, bag):
    entry, rows = replayed(bag, *RADIUS, '--alerts-bag', out=tmp_path / 'out')
    with (
        AnyReader([tmp_path / 'out' / entry['alerts_bag']]) as reader,
        AnyReader([bag]) as original,
    ):
        alerts = [x for x in reader.connections if x.topic == '/navrisk/alert']
        read = [reader.deserialize(data, x.msgtype) for x, _, data in reader.messages(alerts)]
        assert reader.start_time == original.start_time
        markers = [x for x in reader.connections if x.topic == '/navrisk/markers']
        *_, (_, _, data) = reader.messages(markers)
        drawn = {x.ns: x for x in reader.deserialize(data, markers[0].msgtype).markers}
    assert drawn['reason'].text.startswith('ERROR')
    assert drawn['threats'].header.frame_id == 'base_link'
    assert drawn['threats'].points[0].x == pytest.approx(0.25, abs=0.15)
    assert [x.status[0].message for x in read] == [row['message'] for row in rows]


def test_written_alerts_follow_a_reset_of_the_recorders_clock(tmp_path):
    rows = records(crash().samples())
    bag = write(tmp_path / 'bag', rows + rows, sort=False)
    entry, _ = replayed(bag, *RADIUS, '--alerts-bag', out=tmp_path / 'out')
    with AnyReader([tmp_path / 'out' / entry['alerts_bag']]) as alerts, AnyReader([bag]) as given:
        assert alerts.start_time == pytest.approx(given.start_time, abs=0.2e9)
        assert alerts.end_time == pytest.approx(given.end_time, abs=0.2e9)


def test_a_long_bag_is_scored_as_if_in_one_piece(tmp_path, monkeypatch):
    rows = [x for x in records(tour().samples()) if not (x[0] == 'scan' and 5 < x[1] < 7)]
    bag = write(tmp_path / 'bag', rows)
    whole = recording_of(bag, {'robot_radius': 0.4})
    monkeypatch.setattr(recording, '_BLOCK', 17)
    pieces = recording_of(bag, {'robot_radius': 0.4})
    assert whole.rule_alarms.any()
    np.testing.assert_equal(pieces[:9], whole[:9])


def test_an_interrupted_replay_leaves_the_earlier_output(tmp_path, bag, navrisk, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    out = tmp_path / 'out'
    replayed(bag, *RADIUS, out=out)
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    monkeypatch.setattr(output, 'render', interrupt)
    assert navrisk('replay', bag, '--out', out)[0] == 130
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before


def test_memory_does_not_follow_the_length_of_the_bag(tmp_path):
    # Dense scans outweigh the megabyte that a table of Python's own now and then adds to a run.
    def dense(scan):
        return scan._replace(
            ranges=scan.ranges.repeat(20), angle_increment=scan.angle_increment / 20
        )

    kept = (x for x in tour().samples() if isinstance(x, Scan | Odom) and x.time < 20)
    lap, peaks = [dense(x) if isinstance(x, Scan) else x for x in kept], []
    for laps in (1, 2, 5):
        shifts = [lap[-1].time * index for index in range(laps)]
        samples = [x._replace(time=x.time + s, stamp=x.stamp + s) for s in shifts for x in lap]
        bag = write(tmp_path / f'bag{len(peaks)}', records(samples), 'sqlite3')
        tracemalloc.start()
        result = replay(Job(str(bag), {'robot_radius': 0.22}))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert result.summary['error'] is None
    further_ranges = 3 * sum(x.ranges.nbytes for x in lap if isinstance(x, Scan))
    assert peaks[2] - peaks[1] < 0.2 * further_ranges

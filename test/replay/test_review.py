"""`navrisk review`."""

import csv
from datetime import date, datetime, timezone

import numpy as np
import pytest
from bags import EPOCH, RADIUS, crash, records, replayed, write
from sites import eventful, localised, passing, site_bag, site_map

from navrisk_monitor.api import NavriskError, review
from navrisk_monitor.calibration import survey
from navrisk_monitor.parallel import Workers
from navrisk_monitor.review.comparison import BETTER, UNSURE, WORSE, compare
from navrisk_monitor.review.fleet import CLOSE_CALL, Unit
from navrisk_monitor.scoring.intervals import bunched_rate

SIZE = {'robot_radius': 0.22}
DOOR = ['door [[9, 20.1], [11, 20.1], [11, 23], [9, 23]]']


def rows_in(out):
    with (out / 'events.csv').open(newline='') as file:
        return list(csv.DictReader(file))


def test_each_event_has_its_robot_time_place_speed_and_clearance(tmp_path, navrisk):
    bag = site_bag(tmp_path / 'anna/monday', eventful())
    (bag / 'contacts.csv').write_text('time\n19\n')
    status, printed = navrisk(
        'review', bag, *RADIUS, '--map', site_map(tmp_path), '--out', tmp_path
    )
    near, blind, stop, contact = rows = rows_in(tmp_path)
    assert status == 0
    assert '1 contact, 1 near miss, 1 stop, 1 blind spell' in printed
    assert [x['kind'] for x in rows] == ['near_miss', 'blind_spell', 'stop', 'contact']
    assert {(x['robot'], x['bag'], x['frame']) for x in rows} == {('anna', str(bag), 'map')}
    places = [complex(float(x['x']), float(x['y'])) for x in rows]
    assert places == pytest.approx([10 + 21.85j, 10 + 23.3j, 10 + 26.6j, 10 + 26.6j], abs=0.2)
    assert [float(x['speed']) for x in rows] == pytest.approx([0.5, 0.5, 0.5, 0], abs=0.03)
    assert float(near['least_clearance']) == pytest.approx(0.05, abs=0.015)
    assert float(blind['duration']) == pytest.approx(2.2, abs=0.3)
    assert 0.1 < float(stop['least_clearance']) < 0.3
    assert datetime.fromisoformat(contact['utc']).timestamp() == pytest.approx(EPOCH + 19, abs=0.05)


def test_python_gets_the_same_events(tmp_path, navrisk):
    bag = site_bag(tmp_path / 'bag', eventful())
    navrisk('review', bag, *RADIUS, '--out', tmp_path)
    events, rows = review(bag, **SIZE), rows_in(tmp_path)
    assert list(events[0]._fields) == list(rows[0])
    assert [(x.kind, x.y) for x in events] == [(x['kind'], float(x['y'])) for x in rows]
    assert events[0].utc.tzinfo is timezone.utc
    with pytest.raises(NavriskError, match='absent'):
        review([bag, tmp_path / 'absent'], **SIZE)


def test_without_a_localisation_places_are_the_odometrys_and_it_says_so(tmp_path, navrisk):
    bags = [write(tmp_path / name, records(crash().samples())) for name in 'ab']
    printed = navrisk('review', *bags, bags[0], *RADIUS, '--out', tmp_path, '-j', 1)[1]
    assert [(x['frame'], round(float(x['x']))) for x in rows_in(tmp_path)] == [('odom', 3)] * 2
    assert '2 events cannot be placed on the map' in printed


def test_each_robot_of_one_bag_is_reviewed_and_names_stay_text(tmp_path, navrisk):
    rows = [x for name in ('=a/', 'b/') for x in records(localised(passing(0.05)), prefix=name)]
    printed = navrisk('review', write(tmp_path / 'bag', rows), *RADIUS, '--out', tmp_path)[1]
    assert [x['robot'] for x in rows_in(tmp_path)] == ["'=a", 'b']
    assert 'The worst place is at 10.0, 21.' in printed


def test_a_zone_excuses_a_slow_pass_in_review_replay_and_calibration(tmp_path):
    slow = site_bag(tmp_path / 'slow', passing(0.02, 0.2, 20.0))
    fast = site_bag(tmp_path / 'fast', passing(0.02))
    assert len(review([slow, fast], **SIZE)) == 2
    assert [(x.bag, x.zone) for x in review([slow, fast], **SIZE, zones=DOOR)] == [
        (str(fast), 'door')
    ]
    assert replayed(slow, *RADIUS)[0]['alarms']
    assert not replayed(slow, *RADIUS, '-p', f'zones:={DOOR}')[0]['alarms']
    ((drive, painted),), _ = survey.of_bags(
        [slow], survey.Job(SIZE | {'zones': DOOR}, None), Workers(1)
    )
    assert not drive.track.near_miss.any()
    assert drive.facts['floor'].max() < 0.5
    assert min(x.time for x in painted) > 13


@pytest.mark.parametrize(
    ('gaps', 'status', 'said'),
    [
        ((0.05, 0.5), 3, 'Surely worse'),
        ((0.5, 0.05), 0, 'Surely better'),
        ((0.05, 0.05), 0, 'Not surely'),
    ],
)
def test_the_baseline_decides_the_exit_status(tmp_path, navrisk, gaps, status, said):
    new, old = (
        [site_bag(tmp_path / f'{side}/{x}', passing(gap)) for x in range(5)]
        for side, gap in enumerate(gaps)
    )
    result = navrisk('review', *new, '--baseline', *old, *RADIUS, '--out', tmp_path, '-j', 1)
    assert result[0] == status
    assert said in result[1]
    assert said in (tmp_path / 'report.html').read_text()
    assert {x['robot'] for x in rows_in(tmp_path)} <= {'0'}


def fleet(rng, bags, hourly):
    """Bags differ widely in length and in how hard they are, and events come in bunches."""
    seconds = rng.uniform(10, 300, bags)
    counts = rng.poisson(rng.gamma(0.7, hourly / 0.7, bags) * seconds / 3600)
    return [
        Unit('', date.min, time, time / 2, {CLOSE_CALL: count, 'near_miss': count})
        for time, count in zip(seconds, counts, strict=True)
    ]


@pytest.mark.parametrize(('bags', 'others'), [(6, 6), (5, 30)])
def test_equal_fleets_are_seldom_called_different(bags, others):
    rng = np.random.default_rng(1)
    outcomes = [compare(fleet(rng, bags, 60), fleet(rng, others, 60)).outcome for _ in range(300)]
    assert outcomes.count(UNSURE) >= 0.95 * len(outcomes)


def test_a_true_change_is_found():
    rng = np.random.default_rng(2)
    pairs = [(fleet(rng, 40, 90), fleet(rng, 40, 30)) for _ in range(20)]
    assert [compare(*x).outcome for x in pairs].count(WORSE) >= 16
    assert BETTER not in [compare(*x).outcome for x in pairs]


def test_intervals_cover_the_rate_of_events_that_come_in_bunches():
    rng, covered = np.random.default_rng(3), 0
    for _ in range(300):
        counts, hours = np.array([(x.counts['near_miss'], x.seconds) for x in fleet(rng, 40, 60)]).T
        _, low, high = bunched_rate(counts, hours / 3600)
        covered += low <= 60 <= high
    assert covered >= 0.92 * 300


def test_a_bad_bag_is_named_and_a_bad_map_is_refused_first(tmp_path, navrisk):
    bag = site_bag(tmp_path / 'bag', passing(0.05))
    status, printed = navrisk(
        'review', bag, tmp_path / 'absent', *RADIUS, '--out', tmp_path, '-j', 1
    )
    assert (status, len(rows_in(tmp_path))) == (1, 1)
    assert 'absent: There is no such' in printed
    status, printed = navrisk('review', bag, '--map', bag / 'metadata.yaml')
    assert status == 1
    assert "has no 'resolution'" in printed

"""The speed limit never speeds the robot up, and does not oscillate."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from navrisk_monitor.acting.governor import Governor
from navrisk_monitor.acting.speed_limits import NO_LIMIT, Limit, SpeedLimits
from navrisk_monitor.core.verdict import Level, Reason, Verdict, level_of


def verdict(step, risk):
    return Verdict(step / 10, level_of(risk), Reason.CLEAR, risk)


def test_the_limit_falls_at_once_and_lifts_smoothly():
    governor = Governor()
    shares = [governor.update(verdict(*x), 0.25) for x in enumerate([0.1, 0.9, *[0.0] * 40])]
    assert (shares[0], shares[1], shares[-1]) == (1, 0.25, 1)
    assert 0 <= np.diff(shares[1:]).min() <= np.diff(shares[1:]).max() < 0.1


def test_stale_slows_the_robot():
    assert Governor().update(Verdict(0.0, Level.STALE, Reason.NO_SENSOR), 0.25) == 0.25


@pytest.mark.parametrize('risk_at_full_speed', [0.55, 0.7, 0.9])
def test_a_risk_that_follows_the_speed_settles(risk_at_full_speed):
    governor, shares = Governor(), [1.0] * 4
    for step in range(300):
        shares.append(governor.update(verdict(step, risk_at_full_speed * shares[-4]), 0.25))
    assert np.ptp(shares[-200:]) == 0
    assert shares[-1] < 1


def test_nothing_is_sent_until_there_is_a_limit_and_then_it_is_repeated():
    limits = SpeedLimits(0.5)
    assert (limits.due(1.0, 0.0), limits.parting()) == (None, None)
    assert [limits.due(0.5, now) for now in (1.0, 1.1, 1.6)] == [Limit(50), None, Limit(50)]
    assert [limits.due(1.0, now) for now in (2.0, 9.0)] == [NO_LIMIT, None]


@pytest.mark.parametrize(('theirs', 'percent'), [(Limit(40.0), 40), (Limit(0.2, False), 40)])
def test_the_lesser_limit_holds_and_theirs_is_restored(theirs, percent):
    limits = SpeedLimits(0.5)
    limits.take(theirs)
    sent = [limits.due(share, now) for now, share in enumerate((0.8, 0.3, 1.0, 0.3))]
    assert [x.value for x in sent] == [percent, 30, percent, 30]
    assert limits.parting() == Limit(percent)


@given(st.floats(0.01, 1), st.floats(0.01, 150), st.booleans())
def test_no_limit_is_above_theirs_or_ours(share, value, percentage):
    limits, top = SpeedLimits(0.5), 0.5
    limits.take(Limit(value, percentage))
    sent = limits.due(share, 0.0) or NO_LIMIT
    theirs = top * value / 100 if percentage else value
    assert sent.percentage
    assert top * (sent.value or 100) / 100 <= min(theirs + 1e-9, top * (share + 0.005))


def test_a_limit_in_metres_a_second_is_never_raised_when_the_top_speed_is_unknown():
    limits = SpeedLimits(0.0)
    limits.take(Limit(0.2, False))
    sent = itertools.starmap(limits.due, [(1.0, 0.0), (0.5, 1.0)])
    assert list(sent) == [Limit(0.2, False), Limit(0.1, False)]

"""A recording is assessed in batches, and a live robot one scan at a time."""

from collections import deque

import numpy as np
import pytest
from drives import model

from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.stream import in_step, play, ticked
from navrisk_monitor.core.verdict import Level
from navrisk_monitor.sim.scenarios import draw
from navrisk_monitor.sim.simulation import Simulation


@pytest.mark.parametrize('seed', range(4))
def test_batches_give_the_verdicts_of_single_scans(seed):
    episode = Simulation(draw(seed)).run()
    drive = [x for x in episode.samples() if x.time < 12 and not 3 < x.time < 4.5]
    live, offline = (Monitor(episode.scenario.parameters(), model()) for _ in range(2))
    twice = drive * 2  # the clock jumps back between them
    single = [x.verdict for x in ticked(twice, live.update, live.tick)]
    batched = [x.verdict for x in play(offline, twice)]
    assert {x.level is Level.STALE for x in single} == {True, False}
    assert [x[:3] for x in batched] == [x[:3] for x in single]
    np.testing.assert_allclose([x[3:10] for x in batched], [x[3:10] for x in single], atol=1e-4)


def test_a_listener_hears_each_sample_just_before_its_verdict():
    episode = Simulation(draw(1)).run()
    samples, heard = episode.samples(), []
    assessments = play(Monitor(episode.scenario.parameters(), model()), samples)
    for assessment in in_step(assessments, deque(samples), heard.append):
        assert len(heard) == sum(x.time <= assessment.verdict.time for x in samples)
    assert len(heard) > 100

"""A simulated robot under the guard, whose stack wishes what the test says."""

import itertools
from dataclasses import replace
from functools import cache

from navrisk_monitor.acting.guard import Guard
from navrisk_monitor.acting.marking import marked
from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.samples import Command, Velocity
from navrisk_monitor.sim.simulation import Simulation

model = cache(Model)


class Guarded:
    """`through` may change each sample, or split it into several."""

    def __init__(self, scenario, filters=True, **parameters):
        self.simulation = Simulation(scenario._replace(duration=200.0))
        parameters = replace(scenario.parameters(), **parameters)
        self.monitor, self.guard = Monitor(parameters, model()), Guard(parameters, filters)
        self.through = lambda sample: [sample]
        self.actions, self.seen, self.verdict = [], None, None

    def drive(self, speed, seconds, turn=0.0, obeys_limit=False):
        """Returns the actions. A speed of None is a silent stack."""
        first, simulation, guard = len(self.actions), self.simulation, self.guard
        for _ in range(round(10 * seconds)):
            now = simulation.time
            if speed is not None:
                wish = Velocity(complex(speed), turn)
                guard.take(Command(now, wish.scaled(guard.limit) if obeys_limit else wish))
            self.actions.append(action := guard.decide(now))
            if self.seen:
                self.verdict = marked(self.seen, action, guard.refusal, guard.wish(now))
            samples = [y for x in simulation.step(action.command) for y in self.through(x)]
            for seen in [*map(self.monitor.update, samples), self.monitor.tick(simulation.time)]:
                if seen:
                    self.seen = seen
                    guard.see(seen)
            assert not simulation.collided
        return self.actions[first:]

    @property
    def x(self):
        return self.simulation.pose.position.real


def closings(actions):
    return sum(b.stop and not a.stop for a, b in itertools.pairwise(actions))

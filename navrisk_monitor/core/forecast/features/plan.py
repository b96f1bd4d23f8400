"""How the robot lies and moves against its plan."""

import math

from navrisk_monitor.core.forecast.outlook import Outlook, squash
from navrisk_monitor.core.geometry.rollouts import COMMANDED, PLAN
from navrisk_monitor.core.scene import PLAN_SPACING


def describe(outlook: Outlook) -> dict[str, float]:
    """All are 0 without a plan."""
    plan, heading, side = outlook.scene.plan, outlook.heading, outlook.threat.side
    nearest = carrot = divergence = 0j
    urgency = 0.0
    if plan is not None:
        speed, place = abs(outlook.scene.velocity.linear), outlook.rollouts.place
        nearest = complex(plan[0]) / heading
        carrot = complex(plan[min(int((0.3 + speed) / PLAN_SPACING), len(plan) - 1)]) / heading
        carrot /= abs(carrot) + 0.01
        divergence = (place(PLAN, 8)[0] - place(COMMANDED, 8)[0]) / heading
        urgency = 1 / (0.5 + (len(plan) - 1) * PLAN_SPACING / (speed + 0.05))
    return {
        'has_plan': plan is not None,
        'plan_offset': squash(side * math.copysign(abs(nearest), nearest.imag)),
        'plan_ahead': carrot.real,
        'plan_aside': side * carrot.imag,
        'plan_time': urgency,
        'plan_divergence': squash(side * divergence.imag),
    }

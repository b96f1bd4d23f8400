"""Bags of robots that are localised on a map."""

import functools

import numpy as np
from bags import records, write
from PIL import Image

from navrisk_monitor.core.samples import MapFix, Pose, Scan, Velocity
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Sensor
from navrisk_monitor.sim.worlds import box, disc

ODOM_FRAME = Pose(10 + 20j, np.pi / 2)  # so the robot drives along the map's y
HALL = box(4 + 0j, 10 + 4j)
SENSOR = Sensor(180, noise=0.005)


def localised(samples):
    times = np.arange(0.03, samples[-1].time, 0.2).tolist()
    return in_order([samples, [MapFix(time, ODOM_FRAME) for time in times]])


@functools.cache
def passing(gap, speed=0.5, seconds=5.0):
    """A post, 2 m along."""
    world = HALL + disc(complex(2, 0.22 + gap + 0.1), 0.1)
    return (
        Simulation(scenes.scripted(world, speed, duration=seconds, sensor=SENSOR)).run().samples()
    )


@functools.cache
def eventful():
    """It grazes a post, drives blind, and stops hard before a box, where it stands."""
    world = HALL + disc(2 + 0.37j, 0.1) + box(7.2 + 0j, 0.4 + 1j)
    simulation, samples = Simulation(scenes.scripted(world, duration=21.0, sensor=SENSOR)), []
    while not simulation.finished:
        samples += simulation.step(Velocity(0.5 * (simulation.pose.position.real < 6.48)))
    return [x for x in samples if not (isinstance(x, Scan) and 6 < x.time < 9)]


def site_bag(path, samples, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write(path, records(localised(samples), **options))


def site_map(folder):
    """The hall, with x from 7 to 13 and y from 18 to 30."""
    pixels = np.full((240, 120), 205, np.uint8)
    pixels[19:221, 19:101], pixels[20:220, 20:100] = 0, 254
    Image.fromarray(pixels).save(folder / 'site.pgm')
    (folder / 'site.yaml').write_text(
        'image: site.pgm\nresolution: 0.05\norigin: [7.0, 18.0, 0]\nnegate: 0\n'
        'occupied_thresh: 0.65\nfree_thresh: 0.196\n'
    )
    return folder / 'site.yaml'

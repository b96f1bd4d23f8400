"""The base's latency and braking, from a bag's commands and odometry."""

from navrisk_monitor.bags.decoding import decoder_of
from navrisk_monitor.core.perception.response import Measured
from navrisk_monitor.core.perception.surroundings import Surroundings
from navrisk_monitor.core.samples import Sample
from navrisk_monitor.replay.playing.player import Player
from navrisk_monitor.replay.setup.setup import Setup


def measure_base(setup: Setup) -> Measured:
    """The latency and braking that the node would have measured by the bag's end."""
    surroundings = Surroundings(setup.parameters)

    def take(sample: Sample) -> None:
        surroundings.take(sample)

    if topic := setup.inputs.command:
        player: Player[None] = setup.player(take)
        decode = decoder_of(topic.channel)
        for now, data in player.along_the_drive(topic):
            if message := decode(data):
                player.adapter.on_command(message, now)
    return surroundings.measured

"""Keeps a simulated robot's messages away from every real one."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.signals import SignalHandlerOptions

from navrisk_monitor.errors import NavriskError

DOMAINS = range(215, 233)  # the highest that DDS allows, above Linux's ephemeral ports
FIRST_CLAIM_PORT = 22400
# Each of these can send traffic off the machine, whatever the discovery range.
WAYS_OUT = (
    'CYCLONEDDS_URI',
    'FASTDDS_DEFAULT_PROFILES_FILE',
    'FASTRTPS_DEFAULT_PROFILES_FILE',
    'RMW_IMPLEMENTATION',
    'ROS_DISCOVERY_SERVER',
    'ROS_LOCALHOST_ONLY',
    'ROS_STATIC_PEERS',
)


@contextmanager
def private_ros() -> Iterator[None]:
    """Run rclpy, and the processes started meanwhile, on loopback in a domain of their own."""
    with socket.socket() as claim:
        domain = _claim_domain(claim)
        for name in WAYS_OUT:
            os.environ.pop(name, None)
        os.environ.update(ROS_DOMAIN_ID=str(domain), ROS_AUTOMATIC_DISCOVERY_RANGE='LOCALHOST')
        if os.environ.get('ROS_DISTRO') == 'humble':
            os.environ['ROS_LOCALHOST_ONLY'] = '1'
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        try:
            yield
        finally:
            rclpy.try_shutdown()


def _claim_domain(claim: socket.socket) -> int:
    """A bound port marks a domain as taken for as long as this process lives."""
    for index, domain in enumerate(DOMAINS):
        if str(domain) == os.environ.get('ROS_DOMAIN_ID'):
            continue
        try:
            claim.bind(('127.0.0.1', FIRST_CLAIM_PORT + index))
        except OSError:
            continue
        return domain
    raise NavriskError('Every private ROS domain is in use. End some other demos or tests.')

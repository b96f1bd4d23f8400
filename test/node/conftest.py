"""Each test gets a namespace, a simulated robot in it, and the real `navrisk monitor`."""

import importlib.util
import itertools
from contextlib import ExitStack

import pytest

_numbers = itertools.count()


class _WithoutRos(pytest.Module):
    def collect(self):
        pytest.skip('rclpy is absent. Source ROS 2, or run: make setup', allow_module_level=True)


def pytest_pycollect_makemodule(module_path, parent):
    if importlib.util.find_spec('rclpy') is None:
        return _WithoutRos.from_parent(parent, path=module_path)
    return None


@pytest.fixture(scope='session')
def ros():
    from navrisk_monitor.demo.network import private_ros

    with private_ros():
        yield


@pytest.fixture
def new_rig(ros):
    from node_rig import Rig

    with ExitStack() as stack:
        yield lambda: stack.enter_context(Rig(f'robot_{next(_numbers)}'))


@pytest.fixture
def rig(new_rig):
    return new_rig()

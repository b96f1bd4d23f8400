"""What a user installs holds all that it needs, and the generated files are current."""

import os
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.parameter_file import read_parameter_file

ROOT = Path(__file__).parent.parent
CONFIGS = sorted(ROOT.glob('config/*.yaml'))
ROBOTS = [x for x in CONFIGS if not x.stem.startswith(('monitor', 'nav2', 'twist_mux'))]
NOT_SOURCE = shutil.ignore_patterns('.*', '__pycache__', '*.egg-info', 'build', 'install', 'log')


@pytest.fixture(scope='module')
def installed(tmp_path_factory):
    """The files of a wheel that was built from the source archive."""
    folder = tmp_path_factory.mktemp('packaging')
    source = shutil.copytree(ROOT, folder / 'source', symlinks=True, ignore=NOT_SOURCE)
    command = [sys.executable, '-m', 'build', '--no-isolation', '--outdir', folder, source]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    with zipfile.ZipFile(next(folder.glob('*.whl'))) as wheel:
        wheel.extractall(folder / 'installed')
    return folder / 'installed'


def test_wheel_holds_every_file_of_the_package(installed):
    wanted = {
        Path(folder, name).relative_to(ROOT)
        for folder, _, names in os.walk(ROOT / 'navrisk_monitor', followlinks=True)
        for name in names
        if '__pycache__' not in folder and not name.startswith('.')
    }
    assert Path('navrisk_monitor/models/navrisk.onnx') in wanted
    assert {path for path in wanted if not (installed / path).is_file()} == set()


def test_wheel_holds_what_ros2_launch_looks_for(installed):
    share = next(installed.glob('*.data')) / 'data/share'
    assert (share / 'ament_index/resource_index/packages/navrisk_monitor').is_file()
    for path in (ROOT / 'package.xml', ROOT / 'launch/monitor.launch.py', *CONFIGS):
        assert (share / 'navrisk_monitor' / path.relative_to(ROOT)).is_file()


def test_installed_package_loads_its_own_model(installed):
    code = 'from navrisk_monitor.core.forecast.model import Model; print(Model().path)'
    printed = subprocess.check_output(
        [sys.executable, '-c', code], cwd=installed, text=True
    ).strip()
    assert Path(printed).resolve() == installed.resolve() / 'navrisk_monitor/models/navrisk.onnx'


def test_pip_and_ros_agree_on_the_version(installed):
    version = ElementTree.parse(ROOT / 'package.xml').findtext('version')
    assert (installed / f'navrisk_monitor-{version}.dist-info').is_dir()


def test_generated_files_are_current():
    files = runpy.run_path(str(ROOT / 'tools/write_parameter_docs.py'))['FILES']
    outdated = [path.name for path, text in files.items() if path.read_text('utf-8') != text()]
    assert not outdated, 'Run: make docs'


def test_default_config_changes_nothing():
    assert Parameters().updated(read_parameter_file(ROOT / 'config/monitor.yaml')) == Parameters()


@pytest.mark.parametrize('path', ROBOTS, ids=lambda x: x.stem)
def test_robot_config_gives_a_size_in_any_namespace(path):
    parameters = Parameters().updated(read_parameter_file(path, 'fleet/robot_7'))
    assert parameters.robot_radius or parameters.footprint

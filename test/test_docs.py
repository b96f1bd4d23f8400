"""The manual's commands, examples and links, taken from its pages as they are written."""

import argparse
import ast
import glob
import importlib
import importlib.util
import itertools
import re
import shlex
import shutil
import textwrap
from dataclasses import fields
from pathlib import Path

import pytest
import yaml
from PIL import Image

from navrisk_monitor.cli.main import VERBS
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.verdict import Reason
from navrisk_monitor.parameter_file import (
    PARAMETER_FILE,
    format_parameter_file,
    parse_assignment,
    read_parameter_file,
)
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.bag import write_bag
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import WANDERER, Driver, Sensor
from navrisk_monitor.sim.worlds import box

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / 'README.md', *sorted(ROOT.glob('docs/*.md'))]
FENCE = re.compile(r'^ *```(\w*)\n(.*?)^ *```$', re.DOTALL | re.MULTILINE)
QUICK_VERBS = ('replay', 'review', 'inspect', 'calibrate', 'simulate')
MOST_EPISODES = 5
CRASHES = (
    'demo_incidents/2027-03-01_09-14-07Z_error_collision',
    'incidents/2027-03-01_09-14-07Z_requested',
    'fleet/robot1/monday',
    'new/tuesday',
    'old/monday',
)


def blocks(page, *languages):
    found = FENCE.findall(page.read_text('utf-8'))
    return [textwrap.dedent(code) for language, code in found if language in languages]


def commands(page, *start):
    """The words of each shell command that begins with `start`."""
    lines = '\n'.join(blocks(page, 'sh', '')).replace('\\\n', ' ').splitlines()
    split = (shlex.split(line, comments=True) for line in lines)
    return [words for words in split if words[: len(start)] == list(start)]


def pages_with(find, *wanted):
    pages = [page for page in PAGES if find(page, *wanted)]
    assert pages, f'No page has {wanted}.'
    return pytest.mark.parametrize('page', pages, ids=lambda x: x.stem)


def prose(page):
    return FENCE.sub('', page.read_text('utf-8'))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r'^#+ (.*)', prose(page), re.MULTILINE)
    return {re.sub(r'[^\w\- ]', '', heading.lower()).replace(' ', '-') for heading in headings}


def parsed(verb, words):
    assert verb in VERBS
    parser = argparse.ArgumentParser(prog=f'navrisk {verb}', allow_abbrev=False)
    importlib.import_module(f'navrisk_monitor.cli.{verb}').configure(parser)
    return parser.parse_args(words)


def is_quick(verb, arguments, values):
    """The others take minutes, or need ROS, a Dask cluster, a trained model or real bags."""
    return (
        verb in QUICK_VERBS
        and not getattr(arguments, 'scheduler', '')
        and getattr(arguments, 'episodes', 0) <= MOST_EPISODES
        and getattr(arguments, 'bags', None) != ['BAG...']
        and 'model' not in values
    )


def expanded(words):
    """As the shell would pass them, if the working folder were the reader's home."""
    for word in (x.removeprefix('~/') for x in words):
        yield from sorted(glob.glob(word)) or [word]


@pytest.fixture(scope='module')
def readers_files(tmp_path_factory):
    """The bags and files that the pages take the reader to have."""
    folder, sensor = tmp_path_factory.mktemp('reader'), Sensor(120)
    parameters = format_parameter_file({'robot_radius': 0.22})
    (folder / 'robot.yaml').write_text(parameters)
    roaming = scenes.scripted(
        box(0j, 8 + 6j), duration=35.0, sensor=sensor, driver=Driver(WANDERER)
    )
    write_bag(folder / 'my_bag', Simulation(roaming).run().samples())
    crash = Simulation(scenes.wall_ahead(2.0, sensor=sensor)).run().samples()
    for name in CRASHES:
        (folder / name).parent.mkdir(parents=True)
        write_bag(folder / name, crash, {PARAMETER_FILE: parameters})
    Image.new('L', (100, 100), 254).save(folder / 'site.pgm')
    (folder / 'site.yaml').write_text(
        'image: site.pgm\nresolution: 0.1\norigin: [-5, -5, 0]\nnegate: 0\n'
        'occupied_thresh: 0.65\nfree_thresh: 0.196\n'
    )
    return folder


@pages_with(commands, 'navrisk')
def test_navrisk_commands_run_in_their_order(page, readers_files, tmp_path, monkeypatch, navrisk):
    monkeypatch.chdir(shutil.copytree(readers_files, tmp_path / 'home'))
    for _, verb, *words in commands(page, 'navrisk'):
        arguments = parsed(verb, words)
        values = dict(parse_assignment(x) for flag, x in itertools.pairwise(words) if flag == '-p')
        Parameters().updated(values)
        if is_quick(verb, arguments, values):
            status, printed = navrisk(verb, *expanded(words))
            assert status == 0, f'navrisk {verb} {shlex.join(words)}\n{printed}'
            assert arguments.out is None or arguments.out.exists()


@pages_with(commands, 'ros2', 'launch')
def test_launch_commands_use_the_launch_files_arguments(page):
    for _, _, package, file, *words in commands(page, 'ros2', 'launch'):
        # It is read and not imported, as the ROS 2 wheels have no `launch`.
        tree = ast.parse((ROOT / 'launch' / file).read_text())
        assigned = {x.targets[0].id: x.value for x in tree.body if isinstance(x, ast.Assign)}
        given = dict(map(parse_assignment, words))
        assert package == 'navrisk_monitor'
        assert set(given) <= set(ast.literal_eval(assigned['ARGUMENTS']))
        Parameters().updated({x.name: given[x.name] for x in fields(Parameters) if x.name in given})


@pages_with(commands, 'ros2', 'param', 'set')
def test_parameters_that_are_set_at_run_time_are_live(page):
    live = {x.name for x in fields(Parameters) if x.metadata['live']}
    for *_, name, value in commands(page, 'ros2', 'param', 'set'):
        assert name in live
        Parameters().updated({name: yaml.safe_load(value)})


@pages_with(commands, 'make')
def test_make_has_the_targets(page):
    targets = re.findall(r'^(\w+):', (ROOT / 'Makefile').read_text(), re.MULTILINE)
    assert {words[1] for words in commands(page, 'make')} <= set(targets)


@pages_with(blocks, 'python')
def test_python_examples_run(page):
    for code in blocks(page, 'python'):
        compiled = compile(code, page.name, 'exec')
        lacks_launch = 'launch_ros' in code and not importlib.util.find_spec('launch_ros')
        if page.name != 'python.md' and not lacks_launch:  # test_api.py runs that page
            exec(compiled, {})


@pages_with(blocks, 'yaml')
def test_yaml_examples_load(page, tmp_path):
    for text in blocks(page, 'yaml'):
        assert isinstance(yaml.safe_load(text), dict)
        if 'ros__parameters' in text:
            (tmp_path / 'robot.yaml').write_text(text)
            assert (
                Parameters().updated(read_parameter_file(tmp_path / 'robot.yaml')) != Parameters()
            )


@pytest.mark.parametrize('page', [*PAGES, ROOT / 'CHANGELOG.md'], ids=lambda x: x.stem)
def test_links_resolve(page):
    for link in re.findall(r'(?:\]\(|src=")(?!\w+:)([^)"]+)', prose(page)):
        path, _, anchor = link.partition('#')
        target = page.parent / (path or page.name)
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize('page', PAGES, ids=lambda x: x.stem)
def test_named_files_exist(page):
    pattern = r'(?<![\w/])(?:benchmarks|config|launch|tools)/[\w./]+\.\w+'
    assert [
        x for x in re.findall(pattern, page.read_text('utf-8')) if not (ROOT / x).exists()
    ] == []


def test_the_code_map_names_every_package_and_only_what_exists():
    package = ROOT / 'navrisk_monitor'
    named = set(re.findall(r'`([\w/]+(?:/|\.py))`', prose(ROOT / 'docs/code_map.md')))
    assert [x for x in named if not ((package / x).exists() or (ROOT / x).exists())] == []
    assert {f'{x.parent.name}/' for x in package.glob('*/__init__.py')} <= named


def test_the_readme_links_to_every_page():
    readme = prose(ROOT / 'README.md')
    assert [x.name for x in PAGES[1:] if f'(docs/{x.name})' not in readme] == []


def test_the_table_of_reasons_lists_each_reason_once():
    listed = re.findall(r'^\| `(\w+)` \|', prose(ROOT / 'docs/reasons.md'), re.MULTILINE)
    assert sorted(listed) == sorted(reason.name.lower() for reason in Reason)

"""Parameter files and model files, as users really have them."""

import json

import onnx
import pytest

from navrisk_monitor.core.forecast.model import METADATA_KEY, Model, shipped_model
from navrisk_monitor.core.geometry.footprint import footprint_of
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.errors import ModelError, ParameterError
from navrisk_monitor.parameter_file import ParameterFile, format_parameter_file, read_parameter_file


def read(tmp_path, content, namespace=None):
    (tmp_path / 'robot.yaml').write_bytes(content.encode() if isinstance(content, str) else content)
    return Parameters().updated(read_parameter_file(tmp_path / 'robot.yaml', namespace))


@pytest.mark.parametrize(
    'content',
    [
        '/**:\n  ros__parameters:\n    robot_radius: 1\n',
        '\ufeffnavrisk_monitor:\r\n  ros__parameters:\r\n    robot_radius: 1.0\r\n',
        'robot1:\n  navrisk_monitor:\n    ros__parameters: {robot_radius: 1e0, use_sim_time: true}',
        'b: {ros__parameters: {a: 1}}\n/**: {ros__parameters: {robot_radius: 1, range_topics: }}',
        "/**:\n  ros__parameters: {robot_radius: 1, range_topics: [''], blind_sectors: []}",
    ],
)
def test_every_spelling_gives_the_same_parameters(tmp_path, content):
    assert read(tmp_path, content) == Parameters(robot_radius=1.0)


@pytest.mark.parametrize(
    ('content', 'remedy'),
    [
        ('robot_radius: 0.2', 'ros__parameters'),
        ('/**:\n\tros__parameters: {}', 'line 2'),
        ('/**:\n  ros__parameters:\n    robot_radius: 0,2', 'must be a number'),
        ('/**:\n  ros__parameters:\n    scan_topic: a', "Did you mean 'scan_topics'"),
        ('/**:\n  ros__parameters:\n    footprint: "[[0, 0], [1, 1]]"', 'corners'),
        ('/**:\n  ros__parameters:\n    upstream_cmd_vel_topic: /cmd_vel', "twist_mux's input"),
        (
            '/a/navrisk_monitor: {ros__parameters: }\n/b/navrisk_monitor: {ros__parameters: }',
            'Choose',
        ),
        (b'# caf\xe9\n/**:\n  ros__parameters: {}', 'UTF-8'),
    ],
)
def test_a_bad_file_names_its_remedy(tmp_path, content, remedy):
    with pytest.raises(ParameterError, match=remedy):
        read(tmp_path, content)


def test_written_text_comes_back_as_text(tmp_path):
    values = {'robot_id': 'yes: #1', 'scan_topics': ['on', '1e3'], 'range_topics': []}
    assert read(tmp_path, format_parameter_file(values)) == Parameters(**values)


@pytest.mark.parametrize(
    ('change', 'remedy'),
    [
        ({'format_version': 2}, 'Upgrade navrisk_monitor'),
        ({'features': ['speed', 'mood']}, 'other features'),
        ({'features': ['speed']}, 'does not run'),
        ({'warn_threshold': 7}, 'damaged'),
        ({'colour': 'red'}, 'not a navrisk model'),
    ],
)
def test_a_model_that_does_not_fit_is_refused(tmp_path, change, remedy):
    graph = onnx.load(shipped_model())
    stored = json.loads(Model().metadata.to_json()) | change
    onnx.helper.set_model_props(graph, {METADATA_KEY: json.dumps(stored)})
    onnx.save(graph, tmp_path / 'model.onnx')
    with pytest.raises(ModelError, match=remedy):
        Model(tmp_path / 'model.onnx')


def test_a_model_cut_off_is_refused(tmp_path):
    (tmp_path / 'model.onnx').write_bytes(shipped_model().read_bytes()[:5000])
    with pytest.raises(ModelError, match='not a readable ONNX'):
        Model(tmp_path / 'model.onnx')


def test_the_shipped_model_is_small_and_saw_no_recording():
    assert shipped_model().stat().st_size < 2e6
    assert Model().metadata.training['recorded_rows'] == 0


NAV2 = """
/**:
  ros__parameters:
    bond_heartbeat_period: 0.1
amcl:
  ros__parameters:
    max_beams: 60
global_costmap:
  global_costmap:
    ros__parameters:
      robot_radius: 0.9
local_costmap:
  local_costmap:
    ros__parameters:
      robot_radius: 0.3
      footprint: "{}"
"""


@pytest.mark.parametrize(
    ('polygon', 'radius'), [('[]', 0.3), ('[[.3,.4],[.3,-.4],[-.3,-.4],[-.3,.4]]', 0.5)]
)
def test_nav2s_own_file_gives_the_local_costmaps_size(tmp_path, polygon, radius):
    (tmp_path / 'nav2.yaml').write_text(NAV2.format(polygon))
    parameters = Parameters().updated(read_parameter_file(tmp_path / 'nav2.yaml', 'robot1'))
    assert footprint_of(*parameters.fallback()).radius == pytest.approx(radius)


@pytest.mark.parametrize(
    ('section', 'name', 'for_others'),
    [('amcl', 'max_beams', True), ('navrisk_moniter', 'max_deceleration', False)],
)
def test_another_nodes_file_is_told_from_a_misspelt_one(tmp_path, section, name, for_others):
    (tmp_path / 'some.yaml').write_text(f'{section}:\n  ros__parameters:\n    {name}: 1\n')
    assert ParameterFile(tmp_path / 'some.yaml').is_for_others() is for_others

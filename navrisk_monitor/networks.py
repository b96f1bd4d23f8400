"""A ReLU network as plain arrays, read from a model file and written to one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from navrisk_monitor.core.forecast.model import INPUT, METADATA_KEY, OUTPUT, Metadata, Model
from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import ModelError
from navrisk_monitor.files import replacing

Layer = tuple[Array, Array]  # weights as [input, output], and biases

_TOLERANCE = 1e-4  # of a probability, between the file and the arrays
_OPSET, _IR_VERSION = 13, 7  # old enough for the onnxruntime of any ROS 2 release


def hidden(layers: Sequence[Layer], inputs: Array) -> Array:
    """What the last layer is given. Every layer before it ends in a ReLU."""
    for weights, biases in layers[:-1]:
        inputs = np.maximum(inputs @ weights + biases, 0.0)
    return inputs


def forward(layers: Sequence[Layer], inputs: Array) -> Array:
    """The last layer's values, which are log-odds."""
    outputs: Array = hidden(layers, inputs) @ layers[-1][0] + layers[-1][1]
    return outputs


def chance(log_odds: Array | float) -> Array:
    """Log-odds as probabilities."""
    chances: Array = 0.5 + 0.5 * np.tanh(np.divide(log_odds, 2))
    return chances


def side_by_side(*blocks: Array) -> Array:
    """The weights of one layer of several networks that do not mix."""
    joined = np.zeros((sum(len(x) for x in blocks), sum(x.shape[1] for x in blocks)))
    row = column = 0
    for block in blocks:
        joined[row : row + len(block), column : column + block.shape[1]] = block
        row, column = row + len(block), column + block.shape[1]
    return joined


def layers_of(model: Model) -> list[Layer]:
    """A model's layers. They take the features that it names."""
    graph = onnx.load_from_string(model.content).graph
    values = {x.name: numpy_helper.to_array(x).astype(float) for x in graph.initializer}
    weights, biases = (
        [values[x.input[1]] for x in graph.node if x.op_type == kind and x.input[1] in values]
        for kind in ('MatMul', 'Add')
    )
    layers = [(x, y.ravel()) for x, y in zip(weights, biases, strict=False)]
    if not _agree(layers, model):
        raise ModelError(f'{model.path} is no plain ReLU network. Remake it: navrisk train')
    return layers


def write_model(layers: Sequence[Layer], metadata: Metadata, path: Path) -> None:
    """Write a model file, which appears only if it computes what the layers do."""
    nodes, values, given = [], [], INPUT
    for index, layer in enumerate(layers):
        for kind, value in zip(('MatMul', 'Add'), layer, strict=True):
            name = f'{kind}{index}'
            values.append(numpy_helper.from_array(value.astype(np.float32), f'{name}_values'))
            nodes.append(helper.make_node(kind, [given, f'{name}_values'], [name]))
            given = name
        kind, name = ('Relu', f'Relu{index}') if index < len(layers) - 1 else ('Sigmoid', OUTPUT)
        nodes.append(helper.make_node(kind, [given], [name]))
        given = name
    first, last = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, width])
        for name, width in ((INPUT, len(layers[0][0])), (OUTPUT, len(layers[-1][1])))
    )
    model = helper.make_model(
        helper.make_graph(nodes, 'navrisk', [first], [last], values),
        opset_imports=[helper.make_opsetid('', _OPSET)],
        ir_version=_IR_VERSION,
    )
    helper.set_model_props(model, {METADATA_KEY: metadata.to_json()})
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
        if not _agree(layers, Model(scratch)):
            raise ModelError(
                'The model file differs from the fitted network, so it was not written. '
                'Upgrade onnx and onnxruntime.'
            )


def _agree(layers: Sequence[Layer], model: Model) -> bool:
    probes = np.random.default_rng(0).normal(0, 0.1, (50, len(model.columns))).astype(np.float32)
    try:
        return np.allclose(chance(forward(layers, probes)), model.run(probes), atol=_TOLERANCE)
    except (ValueError, IndexError):
        return False

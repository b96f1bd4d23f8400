"""Writes a fitted network as a model file, after checking that the file computes the same."""

from pathlib import Path

import numpy as np
import onnx
from skl2onnx import to_onnx
from sklearn.neural_network import MLPClassifier

from navrisk_monitor.core.forecast.model import INPUT, METADATA_KEY, OUTPUT, Metadata, Model
from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import ModelError
from navrisk_monitor.files import replacing

TOLERANCE = 1e-4
_OPSET, _IR_VERSION = 13, 7  # old enough for the onnxruntime of any ROS 2 release


def export(network: MLPClassifier, metadata: Metadata, features: Array, path: Path) -> float:
    """Returns the greatest difference from the fitted network on these features."""
    full = to_onnx(
        network,
        features[:1],
        name='navrisk',
        target_opset={'': _OPSET, 'ai.onnx.ml': 1},
        options={'zipmap': False},
    )
    for node in full.graph.node:
        node.input[:] = [INPUT if name == full.graph.input[0].name else name for name in node.input]
    full.graph.input[0].name = INPUT
    # The class labels that skl2onnx adds would be computed on every scan, and never read.
    model = onnx.utils.Extractor(onnx.shape_inference.infer_shapes(full)).extract_model(
        [INPUT], [OUTPUT]
    )
    model.ir_version = _IR_VERSION
    onnx.helper.set_model_props(model, {METADATA_KEY: metadata.to_json()})
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
        exported = Model(scratch).probabilities(features)
        difference = float(np.abs(exported - network.predict_proba(features)).max())
        if not difference < TOLERANCE:
            raise ModelError(
                f'The exported model differs from the fitted one by {difference:.2g}, so it was '
                'not written. Upgrade skl2onnx and onnxruntime.'
            )
    return difference

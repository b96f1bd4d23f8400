"""From labelled episodes to an ONNX model."""

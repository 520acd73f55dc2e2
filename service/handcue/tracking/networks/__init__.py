"""Google's two hand networks, converted to run under ONNX Runtime."""

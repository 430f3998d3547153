"""Running the networks: eagerly on a GPU, compiled on a CPU, and exported to ONNX."""

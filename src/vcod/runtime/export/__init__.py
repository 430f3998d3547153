"""OSCNet for use without this package: an ONNX file, and a script that makes its motion cues."""

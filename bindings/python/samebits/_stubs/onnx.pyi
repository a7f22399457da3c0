"""The names that src/onnx.c adds to samebits._core."""

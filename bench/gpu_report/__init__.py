"""`make gpu-report`. It may import only NumPy, PyTorch and the standard library."""

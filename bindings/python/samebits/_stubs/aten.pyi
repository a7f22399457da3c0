"""The names that src/aten.c adds to samebits._core."""

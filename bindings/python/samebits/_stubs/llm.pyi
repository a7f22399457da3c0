"""The names that src/llm.c adds to samebits._core."""

"""The names that src/tokenizer.c adds to samebits._core."""

"""Compares the output of a stock and a patched CAMx run, and reports on it."""

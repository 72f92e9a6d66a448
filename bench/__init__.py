"""Measures browse. `bench/run` lists the benchmarks."""

"""Times the library beside its peers: `python -m benchmarks [PART ...]`."""

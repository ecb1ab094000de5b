"""A study on disk: its params.yaml, its paths, its waves and the files that it starts with."""

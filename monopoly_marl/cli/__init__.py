"""The command line. A command's module has `load`, which checks its input quickly, and `run`."""

"""The command line. A command's module has `load` and `run`; one that `launch` takes, `check`."""

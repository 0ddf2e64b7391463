"""The command line. A command's module imports nothing slow until its input has been checked."""

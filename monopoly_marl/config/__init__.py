"""Types and checks for the files in conf/. The YAML holds the defaults; nothing here does."""

"""Types and checks for conf/. The YAML holds the defaults; here is only what null means."""

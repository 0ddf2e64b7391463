"""From a config to a job on a cluster. `job` freezes it; there is a launcher for each cluster."""

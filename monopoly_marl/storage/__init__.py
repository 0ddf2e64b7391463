"""Folders for results, on a disk or in S3, and the lease that keeps two runs out of one."""

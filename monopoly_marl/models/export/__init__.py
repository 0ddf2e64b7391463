"""A policy as one file that needs nothing of this package: writing, checking and seating it."""

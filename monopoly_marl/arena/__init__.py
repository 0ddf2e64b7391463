"""Matches between any players, and their statistics."""

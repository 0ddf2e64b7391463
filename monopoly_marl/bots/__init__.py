"""Scripted players, compiled with the engine so that whole games run in one call."""

"""Policies as plain torch modules, and their files. Nothing here needs Ray."""

"""Evolving genomes, after Frayn 2005."""

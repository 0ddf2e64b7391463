"""The studies of value: of the sets on any board, and of the deeds in one position."""

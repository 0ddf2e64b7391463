"""Starting Ray. Nothing else in the project does."""

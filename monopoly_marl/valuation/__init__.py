"""What can be worked out exactly about a board and its rules."""

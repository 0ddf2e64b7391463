"""What deeds are worth: where rolls end, the rents that follow, and price lists to play by."""

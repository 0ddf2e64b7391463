"""Who plays whom in self-play, and when snapshots are taken. Plain logic: no torch, and no Ray."""

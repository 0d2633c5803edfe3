"""What each command does. `server.cli` declares their arguments."""

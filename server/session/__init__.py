"""One session: its text, its audio, and how the two line up. No I/O, and no clock."""

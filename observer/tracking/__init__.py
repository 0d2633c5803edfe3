"""The parts of `Tracker`, which follows speech of any length that may stray from its text."""

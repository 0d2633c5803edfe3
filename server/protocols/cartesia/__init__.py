"""Cartesia's protocol, which Pipecat and LiveKit speak through their stock plugins."""

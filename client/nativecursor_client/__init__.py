"""An asyncio client for nativecursor: text in, audio out, and what was heard."""

from nativecursor_client.speech import Audio, Heard, Speech, SpeechError, speak

__all__ = ["Audio", "Heard", "Speech", "SpeechError", "speak"]

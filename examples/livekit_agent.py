"""A LiveKit agent counts to 100, is interrupted, and remembers only what was heard.

python examples/livekit_agent.py [http://127.0.0.1:8000]
"""

import asyncio
import os
import sys
import time

import aiohttp
from livekit.agents import Agent, AgentSession
from livekit.agents.voice import TranscriptSynchronizer, io
from livekit.plugins import cartesia

from scripted import COUNTING, RATE, save, tokens


def nativecursor(url, http):
    """All that an agent has to change."""
    key = os.environ.get("NATIVECURSOR_API_KEY", "none")
    tts = cartesia.TTS(base_url=url, api_key=key, http_session=http)
    return AgentSession(tts=tts, use_tts_aligned_transcript=True)


class Loudspeaker(io.AudioOutput):
    """Plays one reply in real time, into a buffer, as a room's audio track would."""

    def __init__(self):
        capabilities = io.AudioOutputCapabilities(pause=False)
        super().__init__(label="loudspeaker", capabilities=capabilities, sample_rate=RATE)
        self.played, self._queue, self._playing = bytearray(), asyncio.Queue(), None

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        if not self._playing:
            self._playing = asyncio.create_task(self._play())
            self.on_playback_started(created_at=time.time())
        audio = bytes(frame.data)
        for start in range(0, len(audio), 960):
            self._queue.put_nowait(audio[start : start + 960])

    def flush(self):
        super().flush()
        self._queue.put_nowait(None)

    def clear_buffer(self):
        if self._playing and self._playing.cancel():
            self._finish(interrupted=True)

    async def _play(self):
        free_at = 0
        while audio := await self._queue.get():
            await asyncio.sleep(free_at - 0.04 - time.monotonic())
            free_at = max(free_at, time.monotonic()) + len(audio) / 2 / RATE
            self.played += audio
        self._finish(interrupted=False)

    def _finish(self, interrupted):
        seconds = len(self.played) / 2 / RATE
        self.on_playback_finished(playback_position=seconds, interrupted=interrupted)


async def converse(url, script, interrupt_at=float("inf")):
    """Return the assistant's message as LiveKit stored it, and the audio that was played."""
    async with aiohttp.ClientSession() as http, nativecursor(url, http) as session:
        speaker = Loudspeaker()
        in_step = TranscriptSynchronizer(next_in_chain_audio=speaker, next_in_chain_text=None)
        session.output.audio = in_step.audio_output
        session.output.transcription = in_step.text_output
        await session.start(Agent(instructions=""))
        reply = session.say(tokens(script))
        while not reply.done() and len(speaker.played) / 2 / RATE < interrupt_at:
            await asyncio.sleep(0.01)
        await session.interrupt()
        await reply
        await in_step.aclose()
        return " ".join(each.text_content for each in session.history.messages()), speaker.played


if __name__ == "__main__":
    url = sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:8000"
    history, played = asyncio.run(converse(url, COUNTING, interrupt_at=5))
    save("played.wav", played)
    print(f"played.wav has what was played. The history has: {history}")

"""A Pipecat agent counts to 100, is interrupted, and remembers only what was heard.

python examples/pipecat_agent.py [http://127.0.0.1:8000]
"""

import asyncio
import os
import sys
import time

from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMAssistantAggregator
from pipecat.services.cartesia.tts import CartesiaTTSService
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner

from scripted import COUNTING, RATE, save, tokens


def nativecursor(url, **options):
    """All that an agent has to change."""
    return CartesiaTTSService(
        url=f"{url.replace('http', 'ws', 1)}/tts/websocket",
        api_key=os.environ.get("NATIVECURSOR_API_KEY", "none"),
        settings=CartesiaTTSService.Settings(voice="default"),
        **options,
    )


class Loudspeaker(BaseOutputTransport):
    """Plays in real time, into a buffer."""

    def __init__(self):
        super().__init__(TransportParams(audio_out_enabled=True))
        self.played, self._free_at = bytearray(), 0

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame):
        await asyncio.sleep(self._free_at - 0.04 - time.monotonic())
        self._free_at = max(self._free_at, time.monotonic()) + frame.num_frames / RATE
        self.played += frame.audio
        return True


async def converse(url, script, interrupt_at=float("inf"), **options):
    """Return the assistant's message as Pipecat stored it, and the audio that was played."""
    context, speaker = LLMContext(), Loudspeaker()
    pipeline = Pipeline([nativecursor(url, **options), speaker, LLMAssistantAggregator(context)])
    worker = PipelineWorker(pipeline, params=PipelineParams(audio_out_sample_rate=RATE))
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)

    async def reply():
        await worker.queue_frame(frames.LLMFullResponseStartFrame())
        async for token in tokens(script):
            await worker.queue_frame(frames.LLMTextFrame(token))
        await worker.queue_frame(frames.LLMFullResponseEndFrame())

    running, replying = asyncio.create_task(runner.run()), asyncio.create_task(reply())
    while not context.messages and len(speaker.played) / 2 / RATE < interrupt_at:
        await asyncio.sleep(0.01)
    if not context.messages:
        replying.cancel()
        await worker.queue_frame(frames.InterruptionFrame())
    await worker.stop_when_done()
    await running
    return " ".join(message["content"] for message in context.messages), speaker.played


if __name__ == "__main__":
    url = sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:8000"
    history, played = asyncio.run(converse(url, COUNTING, interrupt_at=5))
    save("played.wav", played)
    print(f"played.wav has what was played. The history has: {history}")

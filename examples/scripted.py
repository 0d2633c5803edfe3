"""What the examples have in place of an LLM and a loudspeaker."""

import asyncio
import re
import wave

RATE = 24_000
COUNTING = [", ".join(map(str, range(1, 101))) + "."]


async def tokens(script):
    """A text is written a word at a time, and a number is a pause of so many seconds."""
    for part in script:
        if isinstance(part, str):
            for word in re.findall(r"\s*\S+|\s+", part):
                await asyncio.sleep(0.005)
                yield word
        else:
            await asyncio.sleep(part)


def save(path, audio):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(audio)

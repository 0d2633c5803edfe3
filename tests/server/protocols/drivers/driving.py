"""What the two drivers share. They run in the frameworks' own environment, not under pytest.

A driver's argument is a folder. It reads `plan.json` there, and writes `results.json` and a WAV
file for each thing that it played.
"""

import asyncio
import json
import sys
from pathlib import Path

from scripted import save_wav

FOLDER = Path(sys.argv[1])
PLAN = json.loads((FOLDER / "plan.json").read_text())
RESULTS = {}


def keep_audio(name, audio):
    save_wav(FOLDER / f"{name}.wav", audio)


async def play_scenes(converse):
    """Scenes spend their time waiting, so they run at once, starting a second apart."""

    async def play(name, delay):
        scene = dict(PLAN["scenes"][name])
        await asyncio.sleep(scene.pop("start_at", delay))
        url = PLAN[scene.pop("url", "real_url")]
        RESULTS[name], played = await converse(url, **scene)
        keep_audio(name, played)

    await asyncio.gather(*(play(name, index) for index, name in enumerate(PLAN["scenes"])))


def run(main):
    asyncio.run(asyncio.wait_for(main(), timeout=120))
    (FOLDER / "results.json").write_text(json.dumps(RESULTS))

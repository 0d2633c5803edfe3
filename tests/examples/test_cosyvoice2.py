"""The CosyVoice2 program around a stand-in for the model, read by the server's own decoder."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from starlette.testclient import TestClient

from cosyvoice2.serve import Speech, create_app
from server.backbones.remote.decoding import FrameDecoder
from server.backbones.remote.discovery import NativeCodec

FRAME_SAMPLES = 960
NUM_TOKENS = 200
PROMPT_TOKENS = 7
HELD_FRAMES = 4
"""The vocoder keeps so many back from each chunk but the last."""


class Model:
    """It makes the tokens 1, 2, 3..., one for each character. Each sample is its frame's token."""

    device = "cpu"
    token_hop_len = 25
    token_max_hop_len = 100
    stream_scale_factor = 2

    def __init__(self):
        embedding = torch.nn.Embedding(NUM_TOKENS, 80)
        self.flow = SimpleNamespace(
            pre_lookahead_len=3, input_frame_rate=25, input_embedding=embedding
        )
        self.llm = SimpleNamespace(inference=self._generate_tokens)
        self.hift_cache_dict = {}
        self.tokens_made = 0

    def _generate_tokens(self, text_len, **_):
        for token in range(1, int(text_len) + 1):
            self.tokens_made += 1
            yield token

    def token2wav(self, token, prompt_token, token_offset, uuid, finalize, **_):
        tokens = token[0].tolist()
        if not finalize:
            tokens = tokens[: -self.flow.pre_lookahead_len]
            assert (prompt_token.shape[1] + len(tokens)) % self.token_hop_len == 0
        frames = (self.hift_cache_dict[uuid] or []) + tokens[token_offset:]
        if not finalize:
            self.hift_cache_dict[uuid] = frames[-HELD_FRAMES:]
            frames = frames[:-HELD_FRAMES]
        return torch.tensor([frames]).repeat_interleave(FRAME_SAMPLES, dim=1) / 32767


def zero_shot_inputs(text, *_):
    return {
        "text": torch.zeros(1, len(text)),
        "flow_prompt_speech_token": torch.zeros(1, PROMPT_TOKENS),
        "llm_embedding": torch.zeros(1, 192),
        "flow_embedding": torch.zeros(1, 192),
    }


@pytest.fixture
def cosyvoice():
    frontend = SimpleNamespace(spk2info={"ada": {}}, frontend_zero_shot=zero_shot_inputs)
    return SimpleNamespace(model=Model(), frontend=frontend, sample_rate=24_000)


@pytest.mark.parametrize("num_frames", [1, 20, 21, 22, 71, 190])
def test_each_token_comes_once_with_its_own_audio_wherever_the_chunks_end(cosyvoice, num_frames):
    with TestClient(create_app(cosyvoice, ["ada"])) as client:
        codec = NativeCodec.model_validate(client.get("/v1/audio/codec").json())
        body = {"input": "a" * num_frames, "voice": "ada", "response_format": "frames"}
        response = client.post("/v1/audio/speech", json=body)
    decoder = FrameDecoder(response.headers["Content-Type"], codec)
    audio, tokens = decoder.decode(response.content)
    decoder.finish()
    assert tokens == list(range(1, num_frames + 1))
    assert np.array_equal(np.rint(audio * 32767), np.repeat(tokens, FRAME_SAMPLES))
    assert cosyvoice.model.hift_cache_dict == {}


def test_a_caller_that_hangs_up_stops_the_model_and_frees_its_cache(cosyvoice):
    body = Speech(cosyvoice, "a" * 100, "ada").body()
    next(body)
    body.close()
    assert cosyvoice.model.tokens_made == 1
    assert cosyvoice.model.hift_cache_dict == {}

"""Streams CosyVoice2's speech with its native tokens, for `nativecursor --model openai:<URL>`.

It runs in an environment of its own, and imports nothing from nativecursor:

    python serve.py --source CosyVoice --voice ada ada.wav "What is said in the recording."

docs/remote.md has the steps, and the wire format.
"""

import argparse
import logging
import struct
import sys
import uuid
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

import torch
import uvicorn
from fastapi import FastAPI, HTTPException
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, Field
from torch import Tensor

FRAMES_MEDIA_TYPE = "application/x-speech-frames"
END_TOKEN = -1

CODEBOOK_WIDTH = 64
"""The flow model's vector for each token is cut down to so many principal components."""

NO_TOKENS = torch.zeros(1, 0, dtype=torch.int32)
NO_MEL = torch.zeros(1, 0, 80)


class SpeechRequest(BaseModel):
    input: str = Field(min_length=1, max_length=4096)
    voice: str
    response_format: Literal["frames"]


class Speech:
    """One request. CosyVoice's own `tts` hides the tokens and cannot be stopped, so this drives
    its two stages: the language model makes tokens, and the decoder makes their audio in chunks."""

    def __init__(self, cosyvoice: Any, text: str, voice: str) -> None:
        self._model = cosyvoice.model
        self._frame_samples = frame_samples_of(cosyvoice)
        frontend = cosyvoice.frontend
        if "embedding" in frontend.spk2info[voice]:  # A speaker that the model was tuned on.
            self._inputs = frontend.frontend_sft(text, voice)
        else:
            self._inputs = frontend.frontend_zero_shot(text, "", "", cosyvoice.sample_rate, voice)
        self._prompt_tokens = self._inputs.get("flow_prompt_speech_token", NO_TOKENS)
        self._id = uuid.uuid4().hex
        self._tokens: list[int] = []
        self._tokens_decoded = 0
        self._frames_sent = 0  # The vocoder keeps the last few back, to fade into the next chunk.

    def body(self) -> Iterator[bytes]:
        """It yields after every token, so that it stops as soon as the caller hangs up."""
        model = self._model
        model.hift_cache_dict[self._id] = None
        hop = model.token_hop_len
        # The decoder attends in blocks of `token_hop_len`, counted from the start of the prompt.
        chunk_end = hop + -self._prompt_tokens.shape[1] % hop
        try:
            with closing(self._generate_tokens()) as tokens:
                for token in tokens:
                    self._tokens.append(int(token))
                    if len(self._tokens) < chunk_end + model.flow.pre_lookahead_len:
                        yield b""
                        continue
                    yield self._decode(is_last=False)
                    self._tokens_decoded = chunk_end
                    hop = min(hop * model.stream_scale_factor, model.token_max_hop_len)
                    chunk_end += hop
            if self._tokens:
                yield self._decode(is_last=True)
            yield struct.pack("<i", END_TOKEN)
        finally:
            del model.hift_cache_dict[self._id]

    def _generate_tokens(self) -> Any:
        device = self._model.device
        sequences = {
            "text": self._inputs["text"],
            "prompt_text": self._inputs.get("prompt_text", NO_TOKENS),
            "prompt_speech_token": self._inputs.get("llm_prompt_speech_token", NO_TOKENS),
        }
        arguments = {"embedding": self._inputs["llm_embedding"].to(device), "uuid": self._id}
        for name, sequence in sequences.items():  # Each is [1, length].
            arguments[name] = sequence.to(device)
            arguments[f"{name}_len"] = torch.tensor([sequence.shape[1]], device=device)
        return self._model.llm.inference(**arguments)

    def _decode(self, is_last: bool) -> bytes:
        """The frames whose audio is now final, in the wire format."""
        audio = self._model.token2wav(
            token=torch.tensor([self._tokens]),
            prompt_token=self._prompt_tokens,
            prompt_feat=self._inputs.get("prompt_speech_feat", NO_MEL),
            embedding=self._inputs["flow_embedding"],
            token_offset=self._tokens_decoded,
            uuid=self._id,
            stream=not is_last,
            finalize=is_last,
        )
        frames = audio.cpu().reshape(-1, self._frame_samples)  # [frames, samples]
        samples = (frames.clamp(-1, 1) * 32767).round().numpy().astype("<i2")
        tokens = self._tokens[self._frames_sent : self._frames_sent + len(frames)]
        self._frames_sent += len(frames)
        return b"".join(
            struct.pack("<i", token) + frame.tobytes()
            for token, frame in zip(tokens, samples, strict=True)
        )


def frame_samples_of(cosyvoice: Any) -> int:
    return cosyvoice.sample_rate // cosyvoice.model.flow.input_frame_rate


def codebook_of(cosyvoice: Any) -> Tensor:
    """[tokens, CODEBOOK_WIDTH]. Tokens that sound alike have vectors that are near each other."""
    vectors = cosyvoice.model.flow.input_embedding.weight.detach().cpu().double()
    vectors = vectors - vectors.mean(dim=0)
    _, _, directions = torch.linalg.svd(vectors, full_matrices=False)
    components = vectors @ directions[:CODEBOOK_WIDTH].T
    return (components / components.std()).round(decimals=3)


def create_app(cosyvoice: Any, voices: list[str]) -> FastAPI:
    app = FastAPI()
    codebook = codebook_of(cosyvoice)

    @app.get("/v1/audio/codec")
    def describe_codec() -> JSONResponse:
        codec = {
            "codec": "cosyvoice2",
            "tokens": len(codebook),
            "sample_rate": cosyvoice.sample_rate,
            "frame_samples": frame_samples_of(cosyvoice),
            "languages": ["en", "zh", "ja", "ko"],
            "autoregressive": True,
            "codebook": codebook.tolist(),
        }
        return JSONResponse(codec)

    @app.get("/v1/models")
    def list_models() -> dict[str, Any]:
        return {"object": "list", "data": [{"id": "cosyvoice2", "object": "model"}]}

    @app.get("/v1/audio/voices")
    def list_voices() -> dict[str, Any]:
        return {"voices": voices}

    @app.post("/v1/audio/speech")
    def speak(request: SpeechRequest) -> StreamingResponse:
        if request.voice not in voices:
            raise HTTPException(400, "unknown voice")
        speech = Speech(cosyvoice, request.input, request.voice)
        return StreamingResponse(speech.body(), media_type=FRAMES_MEDIA_TYPE)

    return app


def load_cosyvoice(source: Path, model: str) -> Any:
    """CosyVoice is not a package that can be installed, so it is imported from its clone."""
    matcha = source / "third_party/Matcha-TTS"
    if not (matcha / "matcha").is_dir():
        sys.exit(f"{source} is not a whole clone of CosyVoice: use git clone --recursive")
    sys.path[:0] = [str(source), str(matcha)]
    from cosyvoice.cli.cosyvoice import CosyVoice2

    logging.getLogger().setLevel(logging.WARNING)  # Importing it has turned on debug messages.
    return CosyVoice2(model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--source", type=Path, required=True, help="a clone of CosyVoice")
    parser.add_argument(
        "--model", default="iic/CosyVoice2-0.5B", help="a folder, or a name on ModelScope"
    )
    parser.add_argument(
        "--voice",
        nargs=3,
        action="append",
        default=[],
        metavar=("NAME", "RECORDING", "TRANSCRIPT"),
        help="a voice to clone, from up to 30 seconds; may be repeated",
    )
    parser.add_argument("--host", default="127.0.0.1", help="it takes no key, so keep it private")
    parser.add_argument("--port", type=int, default=8001)
    args = parser.parse_args()
    for _, recording, _ in args.voice:
        if not Path(recording).is_file():
            parser.error(f"there is no recording {recording}")

    cosyvoice = load_cosyvoice(args.source, args.model)
    for name, recording, transcript in args.voice:
        cosyvoice.add_zero_shot_spk(transcript, recording, name)
    cloned_voices = [name for name, _, _ in args.voice]
    voices = list(dict.fromkeys([*cloned_voices, *cosyvoice.list_available_spks()]))
    if not voices:
        parser.error("this model has no speakers of its own: give one with --voice")
    uvicorn.run(create_app(cosyvoice, voices), host=args.host, port=args.port)


if __name__ == "__main__":
    main()

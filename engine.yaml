# Every value here is the default. docs/configuration.md explains each.
# ENGINE_<SECTION>_<KEY> overrides a key, and a flag overrides that.

server:
  host: 127.0.0.1
  port: 8000
  api_keys:                        # needed beyond loopback; better set as ENGINE_SERVER_API_KEYS=a,b
  allow_anonymous: false           # true: listen beyond loopback with no keys
  allowed_origins:                 # other sites' pages that may call, such as [https://app.example]
  token_seconds: 60
  max_message_bytes: 6291456
  max_buffered_bytes: 134217728
  body_seconds: 30
  max_connections: 2048
  max_contexts: 16
  max_idle_seconds: 900
  max_unread_seconds: 300
  resume_seconds: 30
  resume_bytes: 16777216
  drain_seconds: 25
  stuck_seconds: 30

model:
  name: auto                       # auto | piper:<voice> | kokoro | openai:<URL> | a Qwen3-TTS hub name or folder; or a list
  device: auto                     # auto | cpu | cuda | cuda:N
  precision: auto                  # auto | float32 | bfloat16 | float16 | int8 | int4
  fast_path: auto                  # on a GPU, the highest level to try: compiled | triton | graphs | eager
  inherit_state: false             # Qwen3-TTS: carry the Talker's state from segment to segment
  default_speaker:                 # empty: the model's first
  max_sessions:                    # empty: chosen for the model and device

upstream:                          # for a model named openai:<base URL>: see docs/remote.md
  model:                           # empty: chosen from the server's list
  voices:                          # the default first; empty: the server's list, or else OpenAI's
  languages:                       # such as [en, zh]; empty: any that we know
  api_key:                         # better set as ENGINE_UPSTREAM_API_KEY
  timeout_seconds: 20
  retries: 3
  pcm_sample_rate: 24000           # of audio that comes without a WAV header
  extra_body:                      # more fields for each request, such as {task_type: VoiceDesign}
  servers:                         # with several upstreams: by base URL, the keys that differ

session:
  max_lead_seconds: 3.0
  sentence_idle_ms: 80
  doubtful_idle_ms: 800
  unfinished_idle_ms: 1000
  number_idle_ms: 3000
  max_text_length: 100000
  max_spoken_length: 400000
  max_audio_seconds: 28800
  max_break_seconds: 3600
  max_reference_bytes: 4194304
  max_idle_seconds: 600

text_progress:
  estimator: native                # native | ema
  native_head_path:                # empty: chosen per voice
  native_device: auto              # auto (the backbone's device) | cpu | cuda | cuda:N
  native_expected_head_sha256:     # if set, a head with another digest is refused unparsed
  native_fail_open: true           # a head that does not load means ema; false stops the start
  heads_dir:                       # where `calibrate` installs; empty: the user's data folder

lexicon:                           # how words are read, such as {SQL: sequel}: see docs/text.md

voices:                            # named voices for Qwen3-TTS: see docs/voices.md

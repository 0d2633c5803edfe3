// A browser client for nativecursor. The server counts code points; every offset here is in
// UTF-16 units, ready for `text.slice`.

import { Player, RATE, openAudio } from "./player.js";

export { RATE, openAudio };

const REPORT_MS = 500;

/** One reply. Events: `audio`, `done` (synthesis is over; playback may not be) and `error`. */
export class Speech extends EventTarget {
  text = "";
  /** `{start, end, spoken}` for each piece whose reading is fixed. */
  pieces = [];
  /** `{sample, offset, smooth}`: once `sample` has played, text up to `offset` has been spoken. */
  anchors = [{ sample: 0, offset: 0, smooth: 0 }];
  estimator = null;
  firstAudioMs = null;
  isDone = false;
  /** An Error with the server's `code`, once there is one. */
  error = null;

  #socket;
  #player;
  #unsent = [];
  #units = [0]; // The offset of each code point.
  #halfPair = "";
  #firstTextAt = null;
  #asked = [];
  #reporter;

  /** `config` is that of the `start` message. `url` is the server's, if it is not the page's. */
  constructor(audioContext, { url = location.href, token = "", ...config } = {}) {
    super();
    const address = new URL("v1/ws", url);
    address.protocol = address.protocol.replace("http", "ws");
    if (token) address.searchParams.set("access_token", token);
    this.#player = new Player(audioContext);
    this.#socket = Object.assign(new WebSocket(address), {
      binaryType: "arraybuffer",
      onopen: () => this.#unsent.splice(0).forEach((message) => this.#socket.send(message)),
      onmessage: ({ data }) =>
        typeof data === "string" ? this.#receive(JSON.parse(data)) : this.#play(data),
      onclose: ({ reason }) => this.#fail("connection_lost", reason || "The connection closed."),
    });
    const audio = { encoding: "pcm_f32", sample_rate: RATE };
    this.#send("start", { config: { ...config, audio, output_policy: { emit_text_events: true } } });
    this.#reporter = setInterval(() => this.#report(), REPORT_MS);
  }

  get played() {
    return this.#player.played;
  }

  get received() {
    return this.#player.queued;
  }

  /** Add a fragment, cut anywhere: even inside an emoji. */
  write(fragment) {
    const joined = this.#halfPair + fragment;
    this.#halfPair = joined.match(/[\ud800-\udbff]$/)?.[0] ?? "";
    const text = joined.slice(0, joined.length - this.#halfPair.length).toWellFormed();
    if (!text || this.isDone) return;
    for (const character of text) this.#units.push(this.#units.at(-1) + character.length);
    this.text += text;
    this.#firstTextAt ??= performance.now();
    this.#send("text", { text });
  }

  flush() {
    this.#send("flush");
  }

  end() {
    this.#send("end");
  }

  /** The last anchor that playback has passed. */
  cursor(sample = this.played) {
    return this.anchors.findLast((anchor) => anchor.sample <= sample);
  }

  /** Stop the voice. Resolves to `{heard, partial, unheard}`, which join to `text`. */
  async interrupt() {
    this.isDone = true;
    const played = await this.#player.stop();
    if (this.error) throw this.error;
    this.#send("interrupt", { played_through_sample: played });
    return new Promise((resolve, reject) => this.#asked.push({ resolve, reject }));
  }

  close() {
    this.isDone = true;
    this.#player.stop();
    this.#socket.close();
  }

  #send(type, fields) {
    const message = JSON.stringify({ type, ...fields });
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(message);
    else this.#unsent.push(message);
  }

  #report() {
    if (this.isDone) return clearInterval(this.#reporter);
    const { played, received } = this;
    this.#send("playback_progress", {
      played_through_sample: played,
      buffered_through_sample: received,
    });
  }

  #play(data) {
    this.firstAudioMs ??= performance.now() - this.#firstTextAt;
    this.#player.push(new Float32Array(data));
    this.dispatchEvent(new Event("audio"));
  }

  #receive(message) {
    const { type, meta, text } = message.event ?? message;
    if (type === "heard") {
      this.#asked.shift().resolve(message);
    } else if (type === "text_token") {
      const [start, end] = [meta.raw_codepoint_start, meta.raw_codepoint_end];
      this.pieces.push({ start: this.#units[start], end: this.#units[end], spoken: text });
    } else if (type === "text_progress") {
      this.estimator = { basis: meta.progress_basis, quality: meta.progress_quality };
      this.anchors.push({
        sample: Number(meta.output_sample_end),
        offset: this.#units[meta.raw_codepoint_end],
        smooth: this.#units[Math.floor(meta.display_raw_position)],
      });
    } else if (type === "done") {
      this.isDone = true;
      this.dispatchEvent(new Event("done"));
    } else if (type === "error") {
      this.isDone = false;
      this.#fail(meta.code, message.event.message);
    }
  }

  #fail(code, text) {
    const wasUnderWay = !this.isDone && !this.error;
    this.error ??= Object.assign(new Error(text), { code });
    this.isDone = true;
    this.#asked.splice(0).forEach(({ reject }) => reject(this.error));
    if (wasUnderWay) this.dispatchEvent(new Event("error"));
  }
}

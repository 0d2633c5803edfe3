// The page: a pretend LLM writes, the server speaks, and the user interrupts.

import { listen } from "./microphone.js";
import { RATE, Speech, openAudio } from "./nativecursor.js";
import { plot } from "./plot.js";
import { PRESETS } from "./presets.js";
import { Transcript } from "./transcript.js";

const STATUS = {
  connecting: "Connecting…",
  loading: "The model is loading…",
  locked: "This server needs an API key",
  ready: "Ready",
  waiting: "Waiting for the voice…",
  speaking: "Speaking",
  stopping: "Stopping…",
  interrupted: "Interrupted",
  finished: "Finished",
  failed: "Stopped",
};
const UNITS_PER_TOKEN = 4;

const $ = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const transcript = new Transcript($("transcript"), $("reading"));

let audio; // A promise of the AudioContext, made on the first gesture.
let state;
let speech;
let reply = { text: "", heard: "" };
let stopListening;

const isLive = () => state === "waiting" || state === "speaking";

function enter(next, problem = "") {
  state = document.body.dataset.state = next;
  $("status").textContent = STATUS[next];
  $("problem").textContent = problem;
  $("speak").disabled = ["connecting", "loading", "locked", "stopping"].includes(next);
  $("interrupt").disabled = !isLive();
  $("continue").disabled = !["interrupted", "failed"].includes(next) || reply.heard === reply.text;
  if (next === "locked") $("unlock").hidden = false;
}

/** The key stays in this page. Only a short-lived token goes into the socket's address. */
async function api(path, method) {
  const headers = $("key").value ? { "X-API-Key": $("key").value.trim() } : {};
  const response = await fetch(path, { method, headers }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error.message), body.error);
  return body;
}

async function connect() {
  try {
    const { speakers, default_speaker, languages, variant } = await api("v1/capabilities");
    $("model").textContent = variant;
    $("voice").replaceChildren(
      ...speakers.map((name) => new Option(name, name, false, name === default_speaker)),
    );
    const spoken = PRESETS.filter(({ language = "en" }) => languages.includes(language));
    $("presets").replaceChildren(...spoken.map(presetButton));
    $("unlock").hidden = true;
    enter("ready");
  } catch (error) {
    if (error.code === "unauthorized") return enter("locked", $("key").value && "That key is wrong.");
    enter(...(error.code === "not_ready" ? ["loading"] : ["connecting", error.message]));
    setTimeout(connect, 1000);
  }
}

function presetButton({ name, text }) {
  const onclick = () => ($("text").value = text);
  return Object.assign(document.createElement("button"), { type: "button", textContent: name, onclick });
}

/** Speak `text`, of which `heard` has been heard already. */
async function speak(text, heard = "") {
  speech?.close();
  speech = null;
  const own = (reply = { text, heard });
  enter("waiting");
  $("interrupt").focus({ preventScroll: true });
  $("reply").scrollIntoView({ block: "nearest" });
  try {
    const [context, { token }] = await Promise.all([(audio ??= openAudio()), api("v1/tokens", "POST")]);
    if (reply !== own || !isLive()) return;
    speech = new Speech(context, { token, speaker: $("voice").value });
  } catch (error) {
    return enter("failed", error.message);
  }
  transcript.begin(heard);
  write(speech, text.slice(heard.length));
  follow(speech);
}

async function write(speech, text) {
  const began = performance.now();
  for (let tokens = 0; !speech.isDone && tokens * UNITS_PER_TOKEN < text.length; tokens++) {
    const early = began + (1000 * tokens) / Number($("pace").value) - performance.now();
    if (early > 0) await sleep(early);
    speech.write(text.slice(tokens * UNITS_PER_TOKEN, (tokens + 1) * UNITS_PER_TOKEN));
  }
  if (!speech.isDone) speech.end();
}

function follow(own) {
  if (own !== speech || !isLive()) return;
  const { played } = speech;
  const { offset, smooth } = speech.cursor(played);
  draw(offset, smooth > offset ? smooth : 0);
  transcript.follow();
  if (speech.isDone && played === speech.received) {
    reply.heard += speech.text.slice(0, offset);
    return speech.error ? enter("failed", speech.error.message) : enter("finished");
  }
  if (played && state === "waiting") enter("speaking");
  requestAnimationFrame(() => follow(own));
}

function draw(heard, begun) {
  const { anchors, played, received, firstAudioMs, estimator, text } = speech;
  transcript.show(speech, heard, begun);
  plot($("plot"), anchors, played);
  const message = { role: "assistant", content: (reply.heard + text.slice(0, heard)).trimEnd() };
  $("history").textContent = JSON.stringify(message, null, 2);
  $("first-audio").textContent = firstAudioMs === null ? "–" : `${Math.round(firstAudioMs)} ms`;
  $("played").textContent = `${(played / RATE).toFixed(2)} s`;
  $("ahead").textContent = `${((received - played) / RATE).toFixed(1)} s`;
  $("estimator").textContent = estimator ? estimator.basis.split("_")[0] : "–";
  $("quality").textContent = estimator?.quality ?? "";
}

async function interrupt() {
  if (!isLive()) return;
  enter("stopping");
  try {
    if (speech) {
      // If the server has gone, the last anchor that was played is the best that is known.
      const { heard, partial } = await speech.interrupt().catch((error) => {
        reply.heard += speech.text.slice(0, speech.cursor().offset);
        throw error;
      });
      draw(heard.length, heard.length + partial.length);
      reply.heard += heard;
    }
    enter("interrupted");
    $("continue").focus({ preventScroll: true });
  } catch (error) {
    enter("failed", error.message);
  }
}

$("compose").onsubmit = (event) => {
  event.preventDefault();
  speak($("text").value);
};
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  connect();
};
$("interrupt").onclick = interrupt;
$("continue").onclick = () => speak(reply.text, reply.heard);
$("microphone").onchange = async ({ target }) => {
  stopListening?.();
  try {
    if (!target.checked) return;
    const onSpeech = () => state === "speaking" && interrupt();
    stopListening = await listen(await (audio ??= openAudio()), onSpeech);
    if (!target.checked) stopListening();
  } catch (error) {
    target.checked = false;
    $("problem").textContent = `The microphone is not available: ${error.message}`;
  }
};

let spaceInterrupted = false;
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("speak").click();
  if (event.key !== " " || event.target.matches("textarea, input")) return;
  spaceInterrupted ||= isLive();
  if (spaceInterrupted) event.preventDefault();
  interrupt();
});
addEventListener("keyup", (event) => {
  if (spaceInterrupted) event.preventDefault(); // Or it would press Continue, which has the focus.
  spaceInterrupted = false;
});
new ResizeObserver(() =>
  plot($("plot"), speech?.anchors ?? [{ sample: 0, offset: 0, smooth: 0 }], speech?.played ?? 0),
).observe($("plot"));

$("text").value ||= PRESETS[0].text;
enter("connecting");
connect();

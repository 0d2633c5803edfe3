// The page: a pretend LLM writes, the server speaks, and the user interrupts.

import { getCapabilities, getToken } from "./api.js";
import { chosenOptions, offer, problemWith } from "./composer.js";
import { $ } from "./dom.js";
import { writeAsAnLlm } from "./llm.js";
import { listen } from "./microphone.js";
import { Speech, openAudio } from "./nativecursor.js";
import { makesSound, plainText } from "./plain.js";
import { showCue, showFigures, showHistory, showWarning } from "./readouts.js";
import { Transcript } from "./transcript.js";

const STATUS = {
  connecting: "Connecting…",
  loading: "The model is loading…",
  locked: "This server needs an API key",
  ready: "Ready",
  waiting: "Waiting for the voice…",
  speaking: "Speaking",
  paused: "Paused",
  reconnecting: "Reconnecting…",
  stopping: "Stopping…",
  interrupted: "Interrupted",
  finished: "Finished",
  failed: "Stopped",
};
const LIVE_STATES = ["waiting", "speaking", "paused", "reconnecting"];

/** After any other error, the same text would only fail again. */
const PASSING_ERRORS = [
  "connection_lost",
  "engine_error",
  "idle_timeout",
  "max_connections",
  "max_sessions",
  "not_ready",
  "output_unread",
  "shutting_down",
  "upstream_error",
];

const transcript = new Transcript($("transcript"), $("reading"));

let audioContext; // A promise, made on the user's first gesture.
let state; // A key of STATUS.
let speech;
let llm; // An AbortController for the reply that is being written.
let heardBefore = ""; // As plain text, in the reply's speeches that have stopped.
let stopMicrophone;
let isPausedBySound = false;

const isLive = () => LIVE_STATES.includes(state);
const isTyping = () => document.activeElement === $("text");

function getAudioContext() {
  audioContext ??= openAudio();
  return audioContext;
}

function enter(next, { problem = "", canContinue = false } = {}) {
  state = next;
  document.body.dataset.state = next;
  $("status").textContent = STATUS[next];
  $("problem").textContent = problem;
  $("speak").disabled = ["connecting", "loading", "locked", "stopping"].includes(next);
  $("interrupt").disabled = !isLive();
  $("pause").disabled = !isLive();
  $("pause").textContent = next === "paused" ? "Resume" : "Pause";
  $("continue").disabled = !canContinue;
  if (next === "locked") $("unlock").hidden = false;
}

/** Offer the button that is likely to be wanted next, but never take the focus from a typist. */
function suggest(button) {
  if (!isTyping()) button.focus({ preventScroll: true });
}

async function connect() {
  try {
    offer(await getCapabilities());
    $("unlock").hidden = true;
    enter("ready");
  } catch (error) {
    if (error.code === "unauthorized") {
      enter("locked", { problem: $("key").value ? "That key is wrong." : "" });
      return;
    }
    if (error.code === "not_ready") enter("loading");
    else enter("connecting", { problem: error.message });
    setTimeout(connect, 1000);
  }
}

async function speak(text) {
  speech?.close();
  speech = null;
  llm?.abort();
  llm = new AbortController();
  const { signal } = llm;
  const problem = problemWith(text);
  if (problem) {
    enter("failed", { problem });
    return;
  }
  enter("waiting");
  try {
    const context = await getAudioContext();
    if (signal.aborted || !isLive()) return; // The user has moved on meanwhile.
    heardBefore = "";
    transcript.clear();
    $("cues").replaceChildren();
    follow(new Speech(context, { token: getToken, ...chosenOptions() }));
  } catch (error) {
    enter("failed", { problem: error.message });
    return;
  }
  writeAsAnLlm(speech, text, { tokensPerSecond: Number($("pace").value), signal });
}

async function continueSpeaking() {
  enter("waiting");
  const { heard } = await speech.interrupt();
  transcript.keepUpTo(heard.length);
  follow(await speech.continueSpeaking(chosenOptions()));
}

/** Redraw on every frame until the audio has played, even if the server has failed meanwhile. */
function follow(followed) {
  speech = followed;
  isPausedBySound = false;
  $("warnings").replaceChildren();
  speech.addEventListener("warning", ({ detail }) => showWarning(detail));
  speech.addEventListener("mark", ({ detail }) => showCue(detail));
  suggest($("interrupt"));
  $("reply").scrollIntoView({ block: "nearest" });
  let shownOffset = null;

  function drawFrame() {
    if (followed !== speech || !isLive()) return;
    const { played } = speech;
    const { offset } = speech.cursor(played);
    transcript.show(speech, offset, speech.sounding(played));
    transcript.follow();
    showFigures(speech);
    if (offset !== shownOffset) showHistory(heardBefore + plainText(speech, offset));
    shownOffset = offset;
    if (speech.hasFinished) {
      finish();
      return;
    }
    if (liveState() !== state) enter(liveState());
    requestAnimationFrame(drawFrame);
  }
  drawFrame();
}

function liveState() {
  if (speech.isPaused) return "paused";
  if (speech.isReconnecting) return "reconnecting";
  return speech.played ? "speaking" : "waiting";
}

/** Stop the speech, if it has not ended by itself, and show what was heard of it. */
async function settle() {
  enter("stopping");
  const { heard, partial, heardPlain } = await speech.interrupt();
  transcript.show(speech, heard.length, { start: heard.length, end: heard.length + partial.length });
  heardBefore += heardPlain;
  showHistory(heardBefore);
  showFigures(speech);
}

async function finish() {
  await settle();
  if (speech.error) {
    showError(speech.error);
  } else if (speech.pieces.some(makesSound) || /[\p{L}\p{N}]/u.test(heardBefore)) {
    enter("finished");
  } else {
    enter("finished", { problem: "This text has nothing to say aloud." });
  }
}

async function interrupt() {
  if (!isLive()) return;
  if (!speech) {
    enter("ready"); // The audio device was still opening.
    return;
  }
  await settle();
  if (speech.error) showError(speech.error);
  else enter("interrupted", { canContinue: true });
  suggest($("continue"));
}

function showError({ message, code }) {
  enter("failed", { problem: message, canContinue: PASSING_ERRORS.includes(code) });
}

/** Any sound holds the voice at once, and only one that goes on takes the turn. */
const bargeIn = {
  onSound() {
    if (!isLive() || !speech || speech.isPaused) return;
    isPausedBySound = true;
    speech.pause();
  },
  onSpeech() {
    if (state === "speaking" || isPausedBySound) interrupt();
  },
  onQuiet() {
    if (isPausedBySound) speech?.resume();
    isPausedBySound = false;
  },
};

$("compose").onsubmit = (event) => {
  event.preventDefault();
  speak($("text").value);
};
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  connect();
};
$("interrupt").onclick = interrupt;
$("continue").onclick = continueSpeaking;
$("pause").onclick = () => {
  isPausedBySound = false;
  if (speech?.isPaused) speech.resume();
  else speech?.pause();
};
$("microphone").onchange = async ({ target }) => {
  stopMicrophone?.();
  try {
    if (!target.checked) return;
    stopMicrophone = await listen(await getAudioContext(), bargeIn);
    if (!target.checked) stopMicrophone(); // It was unticked while the browser asked for permission.
  } catch (error) {
    target.checked = false;
    $("problem").textContent = `The microphone is not available: ${error.message}`;
  }
};

let spaceInterrupted = false;
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("speak").click();
  if (event.key === "Escape" && !event.isComposing) interrupt();
  if (event.key !== " " || event.target.matches("textarea, input:not(#speed), #pause")) return;
  spaceInterrupted ||= isLive();
  if (spaceInterrupted) event.preventDefault();
  interrupt();
});
addEventListener("keyup", (event) => {
  // Releasing the space bar would otherwise press Continue, which now has the focus.
  if (spaceInterrupted) event.preventDefault();
  spaceInterrupted = false;
});

enter("connecting");
connect();

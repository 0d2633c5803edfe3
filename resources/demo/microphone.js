// Notices that the user has begun to speak.

const LOUD = 0.04; // Root mean square, after the browser has taken out the loudspeaker's echo.
const LOOK_MS = 20;
const LOOKS = 6; // In a row, so that a click or a knock does not count.

/** Calls `onSpeech` for as long as the user speaks. Resolves to a function that stops listening. */
export async function listen(context, onSpeech) {
  const audio = { echoCancellation: true, noiseSuppression: true, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  const analyser = new AnalyserNode(context, { fftSize: 512 });
  context.createMediaStreamSource(stream).connect(analyser);
  const samples = new Float32Array(analyser.fftSize);
  let looks = 0;
  const timer = setInterval(() => {
    analyser.getFloatTimeDomainData(samples);
    looks = Math.hypot(...samples) / Math.sqrt(samples.length) > LOUD ? looks + 1 : 0;
    if (looks >= LOOKS) onSpeech();
  }, LOOK_MS);
  return () => {
    clearInterval(timer);
    stream.getTracks().forEach((track) => track.stop());
  };
}

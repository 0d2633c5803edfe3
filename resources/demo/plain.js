// What has been heard, as a reader would see it, for when the server cannot be asked.

// A silent piece with letters in it is hidden text, such as part of a think block.
const MARKUP_OR_HIDDEN = /^[!-~]|\p{L}/u;
const READING_TAG = /<\/?(?:spell|say-as|sub)\b[^>]*>/g;

export function makesSound({ spoken }) {
  return /[\p{L}\p{N}]/u.test(spoken);
}

/** The text up to `offset`, without the pieces that are markup, as those are read as nothing. */
export function plainText({ text, pieces }, offset) {
  let plain = "";
  for (const { start, end, spoken } of pieces) {
    if (start >= offset) break;
    const written = text.slice(start, Math.min(end, offset));
    const isMarkup = !spoken.trim() && MARKUP_OR_HIDDEN.test(written);
    if (!isMarkup) plain += written.replace(READING_TAG, "");
  }
  return plain;
}

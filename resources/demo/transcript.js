// The reply as it is written, synthesized and heard. Text enters the page only as text nodes.

export class Transcript {
  #view;
  #spans = []; // One for each piece.
  #tail; // Written, but its reading is not fixed yet.
  #unheard = 0; // The first span that has not been heard.

  /** `tip` shows how the piece under the pointer, or under a finger, is read. */
  constructor(view, tip) {
    this.#view = view;
    addEventListener("pointerover", ({ target }) => {
      tip.textContent = target.dataset?.reading ?? "";
      if (!tip.textContent) return;
      const [{ left, top }] = target.getClientRects();
      const furthest = document.documentElement.clientWidth - tip.offsetWidth - 8;
      tip.style.left = `${Math.min(left, furthest)}px`;
      tip.style.top = `${top + scrollY - 4}px`;
    });
  }

  /** Start on a new speech, after what was heard of earlier ones. */
  begin(heardBefore) {
    this.#spans = [];
    this.#unheard = 0;
    this.#tail = span("", "written");
    this.#view.replaceChildren(span(heardBefore, "heard"), this.#tail);
  }

  /** Offsets in `speech.text`: it has been heard up to `heard`, and is sounding up to `begun`. */
  show(speech, heard, begun) {
    const { text, pieces, anchors } = speech;
    for (const { start, end, spoken } of pieces.slice(this.#spans.length)) {
      const piece = span(text.slice(start, end), "written");
      if (/[\p{L}\p{N}]/u.test(spoken) && spoken.trim() !== piece.textContent.trim()) {
        piece.dataset.reading = spoken.trim();
      }
      this.#spans.push(this.#view.insertBefore(piece, this.#tail));
    }
    const rest = text.slice(pieces.at(-1)?.end ?? 0);
    if (this.#tail.textContent !== rest) this.#tail.textContent = rest;

    while (this.#unheard && pieces[this.#unheard - 1].end > heard) this.#unheard--;
    const synthesized = anchors.at(-1).offset;
    for (let index = this.#unheard; index < pieces.length; index++) {
      const { start, end } = pieces[index];
      let state = end <= synthesized ? "synthesized" : "written";
      if (start < begun) state = "sounding";
      if (end <= heard) [state, this.#unheard] = ["heard", index + 1];
      if (this.#spans[index].className !== state) this.#spans[index].className = state;
    }
  }

  /** Scroll the view, and not the page, to where the voice is. */
  follow() {
    const top = this.#spans[this.#unheard]?.offsetTop - this.#view.clientHeight / 2;
    if (Math.abs(top - this.#view.scrollTop) > this.#view.clientHeight / 3) {
      this.#view.scrollTop = top;
    }
  }
}

function span(textContent, className) {
  return Object.assign(document.createElement("span"), { textContent, className });
}

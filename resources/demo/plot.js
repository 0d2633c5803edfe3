// The cursor against audio time: solid where it has played, dashed where it is still to play.

import { RATE } from "./nativecursor.js";

const MARGIN = { left: 34, right: 10, top: 10, bottom: 22 };

export function plot(canvas, anchors, played) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(name);
  pen.scale(devicePixelRatio, devicePixelRatio);

  const last = anchors.at(-1);
  const [seconds, characters] = [ticks(last.sample / RATE, 4), ticks(last.offset, 40)];
  const x = (time) => MARGIN.left + (time / seconds.at(-1)) * (width - MARGIN.left - MARGIN.right);
  const floor = height - MARGIN.bottom;
  const y = (offset) => floor - (offset / characters.at(-1)) * (floor - MARGIN.top);

  Object.assign(pen, { font: `11px ${style.fontFamily}`, textBaseline: "middle" });
  pen.textAlign = "right";
  for (const offset of characters) {
    pen.fillStyle = colour("--line");
    pen.fillRect(x(0), Math.round(y(offset)), x(seconds.at(-1)) - x(0), 1);
    pen.fillStyle = colour("--muted");
    pen.fillText(offset, x(0) - 6, y(offset));
  }
  for (const time of seconds) pen.fillText(`${time} s`, x(time) + 8, floor + 13);

  const trace = (points, name, dashes) => {
    pen.beginPath();
    for (const { sample, smooth } of points) pen.lineTo(x(sample / RATE), y(smooth));
    Object.assign(pen, { strokeStyle: colour(name), lineWidth: 2, lineJoin: "round" });
    pen.setLineDash(dashes);
    pen.stroke();
  };
  const now = anchors.findLastIndex(({ sample }) => sample <= played);
  trace(anchors.slice(now), "--muted", [2, 4]);
  trace(anchors.slice(0, now + 1), "--accent", []);
  pen.beginPath();
  pen.arc(x(anchors[now].sample / RATE), y(anchors[now].smooth), 4, 0, 2 * Math.PI);
  pen.fillStyle = colour("--accent");
  pen.fill();
}

/** Five round numbers from 0 that reach `value`, and at least `least`. */
function ticks(value, least) {
  const quarter = Math.max(value, least) / 4;
  const unit = 10 ** Math.floor(Math.log10(quarter));
  const step = [1, 2, 3, 4, 5, 6, 8, 10].find((each) => each * unit >= quarter) * unit;
  return [0, 1, 2, 3, 4].map((count) => count * step);
}

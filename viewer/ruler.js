// What the timeline writes around its lanes: tick numbers, marks, gaps, and the first difference of two runs.
import { colour } from "./dom.js";

/**
 * The least of 1, 2, 5, 10, 20 and so on that is at least this much.
 * @param {number} least
 */
function roundTickStep(least) {
  for (let power = BigInt(1); ; power *= BigInt(10)) {
    const step = [1, 2, 5].map((digit) => BigInt(digit) * power).find((one) => one >= least);
    if (step) return step;
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {{width: number, floor: number}} area
 * @param {import("./axis.js").TimeAxis} axis
 * @param {Set<string>} gaps
 */
function drawTickNumbers(pen, { width, floor }, axis, gaps) {
  const { ticks } = axis;
  const room = pen.measureText(String(ticks.at(axis.end - 1))).width + 12;
  // A page that was made with --every has only some of the ticks, though no gap is between them.
  const second = ticks.at(axis.start + 1);
  const stride = gaps.has(String(second)) ? 1 : Math.max(1, Number(second - ticks.at(axis.start)));
  const step = roundTickStep((room + 36) / width * axis.count * stride);
  pen.fillStyle = colour("faint");
  for (let position = axis.start; position < axis.end;) {
    position = ticks.positionOf((ticks.at(position) + step - BigInt(1)) / step * step);
    const x = Math.round(axis.across(position + 0.5) * width);
    if (position >= axis.end) return;
    pen.fillRect(x, floor, 1, 5);
    if (x + room - 8 <= width) pen.fillText(String(ticks.at(position)), x + 4, floor + 12);
    position += Math.ceil(room / width * axis.count);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {{width: number, top: number, floor: number}} area
 * @param {import("./axis.js").TimeAxis} axis
 * @param {Outline} outline
 */
export function drawRuler(pen, area, axis, { gaps, marks, difference }) {
  const { width, top, floor } = area;
  drawTickNumbers(pen, area, axis, new Set(gaps));
  pen.fillStyle = colour("despawned");
  const gapPositions = gaps.map((tick) => axis.ticks.positionOf(BigInt(tick))).filter((position) => axis.shows(position));
  for (const x of new Set(gapPositions.map((position) => Math.round(axis.across(position) * width)))) {
    for (let y = top; y < floor; y += 6) pen.fillRect(x - 1, y, 2, 3);
  }

  /** @type {number[][]} The left and right of the names so far. */
  const taken = [];
  /** @type {Set<number>} */
  const flagged = new Set();
  /** @type {(tick: string, name: string) => void} A line, and its name if there is room. */
  const flag = (tick, name) => {
    const x = Math.round(axis.middleOf(BigInt(tick)) * width);
    if (x < 0 || x > width || flagged.has(x)) return;
    flagged.add(x);
    const text = name.length > 32 ? `${name.slice(0, 31)}…` : name;
    const size = pen.measureText(text).width + 8;
    const left = x + size > width ? x - size : x;
    const free = taken.every((other) => left + size <= other[0] || left >= other[1]);
    pen.fillRect(x, free ? 2 : top - 2, 1, floor - (free ? 2 : top - 2));
    if (!free) return;
    taken.push([left, left + size]);
    pen.fillText(text, left + 4, 11);
  };
  if (difference) flag(difference, "first difference");
  pen.fillStyle = colour("accent");
  for (const [tick, name] of marks) flag(tick, name);
}

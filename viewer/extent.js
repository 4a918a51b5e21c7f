// How far points reach, by measures that a few stray ones do not spoil. Each depends only on the points given.

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Patch Its middle and its size.
 * @typedef {[left: number, top: number, right: number, bottom: number]} Bounds
 */

/**
 * A measure of a few hundred of the items, in ascending order.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} measure
 */
function sortedSample(items, measure) {
  const sample = new Float64Array(Math.min(items.length, 255));
  for (let i = 0; i < sample.length; ++i) sample[i] = measure(items[Math.floor(i * items.length / sample.length)]);
  return sample.sort();
}

/**
 * The mean distance from the median: without the farthest tenth, and with it.
 * @param {number[]} numbers
 */
export function spreadOf(numbers) {
  const sample = sortedSample(numbers, (number) => number);
  const distances = sample.map((number) => Math.abs(number - sample[sample.length >> 1])).sort();
  const mean = (/** @type {Float64Array} */ some) => some.reduce((sum, one) => sum + one / some.length, 0);
  return { trimmed: mean(distances.subarray(0, distances.length - Math.ceil(distances.length / 10))), all: mean(distances) };
}

/**
 * The bounds of most of the patches, and the outliers: up to a quarter that lie beyond a wide empty ring around the rest.
 * @template {Patch} T
 * @param {T[]} patches
 * @returns {{bounds: Bounds | undefined, outliers: T[]}}
 */
export function extentOf(patches) {
  if (!patches.length) return { bounds: undefined, outliers: [] };
  const median = (/** @type {Float64Array} */ sorted) => sorted[sorted.length >> 1];
  const [midX, midY] = [median(sortedSample(patches, ({ x }) => x)), median(sortedSample(patches, ({ y }) => y))];
  const distance = (/** @type {Patch} */ { x, y }) => Math.max(Math.abs(x - midX), Math.abs(y - midY));
  const sample = sortedSample(patches, (patch) => distance(patch) + Math.max(patch.width, patch.height) / 2);
  // A few points are often far apart by chance, so they need a wider ring.
  const ring = 10 + 300 / patches.length;
  let reach = sample.subarray(Math.floor((sample.length - 1) * 0.75)).find((one) => one > 0) ?? Infinity;
  for (let before = 0; reach > before;) {
    before = reach;
    for (const patch of patches) {
      const away = distance(patch);
      if (away > reach && away <= reach * ring) reach = away;
    }
  }
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  const outliers = [];
  for (const patch of patches) {
    if (distance(patch) > reach) {
      outliers.push(patch);
      continue;
    }
    left = Math.min(left, patch.x - patch.width / 2);
    top = Math.min(top, patch.y - patch.height / 2);
    right = Math.max(right, patch.x + patch.width / 2);
    bottom = Math.max(bottom, patch.y + patch.height / 2);
  }
  return { bounds: [left, top, right, bottom], outliers };
}

/**
 * Half of the longer side, since a whole one can be too big for a double.
 * @param {Bounds} bounds
 */
export function halfSpan([left, top, right, bottom]) {
  return Math.max(right / 2 - left / 2, bottom / 2 - top / 2);
}

/**
 * The greatest of 1, 2 or 5 times a power of ten that is no more than this.
 * @param {number} length
 */
export function roundLength(length) {
  const power = 10 ** Math.floor(Math.log10(length));
  return power * ([5, 2].find((digit) => digit * power <= length) ?? 1);
}

/**
 * With each edge at a round number, so that they stay the same while what is in them moves a little.
 * @param {Bounds} bounds
 * @param {number} least Half of the least width and height.
 */
export function roundBounds(bounds, least = 0) {
  const step = roundLength(Math.max(halfSpan(bounds), least) / 4.3 || 1);
  // Worlds often end at round numbers, which entities pass a little before they turn. The map's margin has room for that.
  const slack = 0.15;
  return /** @type {Bounds} */ (bounds.map((edge, side) => {
    const middle = edge / 2 + bounds[(side + 2) % 4] / 2;
    const wide = side < 2 ? Math.floor(Math.min(edge, middle - least) / step + slack)
      : Math.ceil(Math.max(edge, middle + least) / step - slack);
    return Number.isFinite(wide * step) ? wide * step : edge;
  }));
}

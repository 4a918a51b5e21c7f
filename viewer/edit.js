// JSON values with users' names as keys, and the edits of lib/src/view/edit.hpp.

/**
 * A member, but never one of Object.prototype: a type may be called `constructor`.
 * @template T
 * @param {Named<T> | undefined | null} object
 * @param {string} key
 */
export function own(object, key) {
  return object && Object.hasOwn(object, key) ? object[key] : undefined;
}

/**
 * Undefined if the value has no such part.
 * @param {Json} value
 * @param {Step[]} path
 * @returns {Json}
 */
export function follow(value, path) {
  for (const step of path) {
    if (typeof step !== "object") value = own(value, String(step));
    else if (!Array.isArray(value)) return undefined;
    else if ("target" in step) value = value.find((pair) => pair?.target === step.target);
    else {
      const key = JSON.stringify(step.key);
      value = value.find((entry) => JSON.stringify(entry?.[0]) === key)?.[1];
    }
  }
  return value;
}

/**
 * Applies an edit to `holder[key]` and turns it into its own reverse, so that going back in time is
 * the same call, and neither way copies a value.
 * @param {Json} holder
 * @param {string} key
 * @param {Edit} edit
 */
export function swap(holder, key, edit) {
  const old = own(holder, key);
  if (!Array.isArray(edit)) {
    for (const part of Object.keys(edit)) swap(old, part, edit[part]);
  } else if (edit.length === 2) {
    for (const splice of edit[1]) {
      const [at, count, items] = splice;
      const tail = old.splice(at + count);
      splice[1] = items.length;
      splice[2] = old.splice(at);
      // A spread of a long list would overflow the stack.
      for (const item of items) old.push(item);
      for (const item of tail) old.push(item);
    }
    edit[1].reverse();
  } else {
    const value = edit.pop();
    if (old !== undefined) edit.push(old);
    if (value === undefined) delete holder[key];
    else if (key !== "__proto__") holder[key] = value;
    else Object.defineProperty(holder, key, { value, writable: true, enumerable: true, configurable: true });
  }
}

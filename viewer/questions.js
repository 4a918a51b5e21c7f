// Questions about time.

/** @param {App} app */
export function createQuestions(app) {
  return { draw: () => app, keys: {} };
}

// Makes a click count though a new tick replaces the element between press and release.

/**
 * Clicks an element that has left the page. It is put back meanwhile, for the listeners around it.
 * @param {Element[]} path The element, and those that it was in.
 */
function clickReplaced(path) {
  const root = path[0].getRootNode();
  const holder = path.find((element) => element.isConnected);
  holder?.append(root);
  path[0].dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1 }));
  root.parentNode?.removeChild(root);
}

/** Returns a function that tells whether a button of the pointer is down. */
export function guardClicks() {
  let held = false;
  /** @type {{path: Element[], x: number, y: number} | undefined} */
  let pressed;
  for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup", "pointercancel"])) {
    document.addEventListener(type, (event) => (held = event.buttons !== 0), true);
  }
  document.addEventListener("pointerdown", (event) => {
    const path = event.composedPath().flatMap((one) => (one instanceof Element ? [one] : []));
    pressed = event.button === 0 && path.length ? { path, x: event.clientX, y: event.clientY } : undefined;
  }, true);
  document.addEventListener("pointerup", ({ clientX, clientY }) => {
    const press = pressed;
    pressed = undefined;
    if (press && !press.path[0].isConnected && Math.hypot(clientX - press.x, clientY - press.y) < 6) clickReplaced(press.path);
  }, true);
  return () => held;
}

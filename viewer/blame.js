// What last changed each field of the selected entity, or of the resources.
import { make } from "./dom.js";

/** @param {App} app */
export function blameSection(app) {
  void app;
  return make("section", "blame");
}

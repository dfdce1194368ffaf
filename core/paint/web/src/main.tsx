import { render } from "preact";
import "leaflet/dist/leaflet.css";
import "./style.css";
import { call } from "./api";
import { listenToKeys } from "./keys";
import { App } from "./panels/App";
import * as state from "./state";

const WHOLE_MASK_OPACITY = 0.45;

let events: EventSource | undefined;

/** A browser opens only six connections to a server. If hidden tabs held them all, no stroke could be saved. */
function listenWhileSeen(onStatus: () => void) {
  events?.close();
  if (document.hidden) return;
  events = new EventSource("api/status");
  events.addEventListener("message", (event) => {
    state.status.value = JSON.parse(event.data);
    state.connected.value = true;
    onStatus();
  });
  events.addEventListener("error", () => (state.connected.value = false));
}

const firstStatus = new Promise<void>((arrived) => {
  listenWhileSeen(arrived);
  document.addEventListener("visibilitychange", () => listenWhileSeen(arrived));
});
addEventListener("beforeunload", (event) => state.unsaved.value.length > 0 && event.preventDefault());

Promise.all([call("folder", {}), firstStatus]).then(([folder]) => {
  state.folder.value = folder;
  document.title = `${folder.name} · potts paint`;
  if (state.classes.value.some((one) => one.given)) {
    state.strokeOpacity.value = WHOLE_MASK_OPACITY;
    state.overlay.value = "outlines"; // two sets of filled labels could not be told apart
  }
  listenToKeys();
  render(<App />, document.body);
});

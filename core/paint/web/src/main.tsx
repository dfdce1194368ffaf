import { render } from "preact";
import "leaflet/dist/leaflet.css";
import "./style.css";
import { call } from "./api";
import { listenToKeys } from "./keys";
import { App } from "./panels/App";
import * as state from "./state";

const WHOLE_MASK_OPACITY = 0.45;

const events = new EventSource("api/status");
events.addEventListener("message", (event) => {
  state.status.value = JSON.parse(event.data);
  state.connected.value = true;
});
// Listeners run in order, so the status is in place by now.
const firstStatus = new Promise((arrived) => events.addEventListener("message", arrived, { once: true }));
events.addEventListener("error", () => (state.connected.value = false));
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

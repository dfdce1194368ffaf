import { Check, CloudOff, Keyboard, Moon, PanelLeft, Sun } from "lucide-preact";
import { startJob, switchTheme } from "../actions";
import * as state from "../state";
import { Viewer } from "../viewer/Viewer";
import { Toolbar, ViewBar } from "./bars";
import { Classes } from "./Classes";
import { IconButton } from "./controls";
import { Dialogs } from "./dialogs";
import { Display } from "./Display";
import { Images } from "./Images";
import { Model } from "./Model";
import { Guide, Notices } from "./notices";
import { Pipeline } from "./Pipeline";

function SaveState() {
  const waiting = state.unsaved.value.length;
  if (!state.connected.value) {
    return (
      <span class="saved bad" role="status">
        <CloudOff size={15} /> {waiting > 0 ? `Not saved: ${waiting} of your strokes` : "Disconnected"}
      </span>
    );
  }
  return (
    <span class="saved" role="status" title={`Strokes are kept in ${state.folder.value.out}`}>
      {waiting > 0 ? <i class="spinner" /> : <Check size={15} />} {waiting > 0 ? "Saving" : "Saved"}
    </span>
  );
}

function Header() {
  const { file, width, height } = state.picture.value;
  const hasModel = state.model.value !== null;
  return (
    <header>
      <IconButton
        icon={PanelLeft}
        name="List of images"
        hint="I"
        onClick={() => (state.listIsOpen.value = !state.listIsOpen.value)}
      />
      <h1>
        <img src="icon.svg" alt="" width={16} height={16} /> potts paint
      </h1>
      <p class="where">
        {state.folder.value.name} / <b>{file.name}</b> <small>{`${width} × ${height}`}</small>
      </p>
      <SaveState />
      <IconButton icon={Keyboard} name="Keys" hint="?" onClick={() => (state.dialog.value = "keys")} />
      <IconButton icon={state.theme.value === "dark" ? Sun : Moon} name="Dark or light" hint="T" onClick={switchTheme} />
      <button disabled={!hasModel} onClick={() => startJob("save")}>
        Save model
      </button>
      <button class="primary" disabled={!hasModel} onClick={() => startJob("label-all")}>
        Label all images
      </button>
    </header>
  );
}

export function App() {
  return (
    <>
      <Header />
      <Images />
      <main>
        <Viewer />
        <Toolbar />
        <ViewBar />
        <Notices />
      </main>
      <aside>
        <Guide />
        <Classes />
        <Model />
        <Display />
        <Pipeline />
      </aside>
      <Dialogs />
    </>
  );
}

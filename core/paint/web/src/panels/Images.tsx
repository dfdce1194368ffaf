import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { open } from "../actions";
import * as state from "../state";

/** Only the rows in view exist, so a folder of any size is quick. The style sheet has the same height. */
const ROW_HEIGHT = 30;

const folderOf = (file?: state.File) => file?.name.slice(0, file.name.lastIndexOf("/") + 1) ?? "";

/** Puts a folder's name before its files. */
function withHeadings(files: state.File[]) {
  return files.flatMap((file, i) => (folderOf(file) === folderOf(files[i - 1]) ? [file] : [folderOf(file) || "./", file]));
}

export function Images() {
  const search = useSignal("");
  const onlyLabelled = useSignal(false);
  const scrolled = useSignal(0);
  const list = useRef<HTMLDivElement>(null);

  const hasLabels = (file: state.File) => file.pictures.some(({ id }) => state.labelled.value.has(id));
  const all = state.files.value;
  const found = all.filter(
    (file) => file.name.toLowerCase().includes(search.value.toLowerCase()) && (!onlyLabelled.value || hasLabels(file)),
  );
  const rows = withHeadings(found);
  const current = state.picture.value.file;
  const first = Math.floor(scrolled.value / ROW_HEIGHT);
  useEffect(() => {
    const [top, box] = [rows.indexOf(current) * ROW_HEIGHT, list.current];
    if (box && top >= 0) box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + ROW_HEIGHT - box.clientHeight));
  }, [current]);

  return (
    <nav hidden={!state.listIsOpen.value}>
      <h2>
        Images
        <button
          title="Show only the images that have labels"
          aria-pressed={onlyLabelled.value}
          onClick={() => (onlyLabelled.value = !onlyLabelled.value)}
        >
          {all.filter(hasLabels).length} of {all.length} labelled
        </button>
      </h2>
      <input
        type="search"
        placeholder="Find by name"
        aria-label="Find by name"
        onInput={(event) => (search.value = event.currentTarget.value)}
      />
      <div class="rows" ref={list} onScroll={(event) => (scrolled.value = event.currentTarget.scrollTop)}>
        <div style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
          {rows.slice(first, first + Math.ceil(screen.height / ROW_HEIGHT)).map((file, i) =>
            typeof file === "string" ? (
              <h3 key={i} title={file}>
                <span>
                  <bdi>{file}</bdi>
                </span>
              </h3>
            ) : (
              <button
                key={file.name}
                title={file.name}
                aria-pressed={file === current}
                onClick={() => open(file.pictures[0]!.id)}
              >
                <i class={hasLabels(file) ? "dot on" : "dot"} title={hasLabels(file) ? "Has labels" : "Has no labels"} />
                <span>
                  <bdi>{file.name.slice(folderOf(file).length)}</bdi>
                </span>
                {file.pictures.length > 1 && <small>{file.pictures.length} slices</small>}
              </button>
            ),
          )}
        </div>
      </div>
    </nav>
  );
}

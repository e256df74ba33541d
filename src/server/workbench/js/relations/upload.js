// Files that are dropped or chosen: a program opens in a tab, and a table is imported.

import { upload } from "../api.js";
import { byId, converse, fill } from "../dom.js";
import { attach } from "../editor/attachments.js";
import { checkSoon } from "../editor/checker.js";
import { openProgram } from "../editor/drafts.js";
import { area } from "../editor/editor.js";
import { namedFiles, read } from "../language/statements.js";
import { output, setActivity } from "../results/output.js";
import { problemCard } from "../results/problem.js";
import { perform } from "../runner.js";
import { inspect } from "./inspector.js";
import { refreshRelations, relations } from "./sidebar.js";

const LARGEST_PROGRAM = 2 << 20;

const dialog = byId("import-dialog", HTMLDialogElement);
const form = byId("import-form", HTMLFormElement);
const nameInput = byId("import-name", HTMLInputElement);
const chooser = byId("chooser", HTMLInputElement);

export const chooseFile = () => chooser.click();

/** @param {File} file */
function nameFor(file) {
  const words =
    file.name
      .replace(/\.\w+(\.gz)?$/i, "")
      .toLowerCase()
      .match(/[\p{Alphabetic}\d]+/gu) ?? [];
  return words
    .join("_")
    .replace(/^(?!\p{Lowercase})/u, "table_")
    .replace(/_$/, "");
}

function tellIfTaken() {
  byId("import-taken", HTMLElement).hidden = !relations.some(({ name }) => name === nameInput.value.trim());
}

/** @param {File} file */
async function importTable(file) {
  const trouble = byId("import-trouble", HTMLElement);
  form.reset();
  fill(trouble);
  byId("import-file", HTMLElement).textContent = file.name;
  nameInput.value = nameFor(file);
  tellIfTaken();

  // After a refusal the dialog comes back, as one of its options is often the way out.
  while (await converse(dialog)) {
    const name = nameInput.value.trim();
    // In quotes, a sheet named 2026 is no number.
    const given = [...new FormData(form)].filter(([, value]) => value);
    const options = Object.fromEntries(given.map(([option, value]) => [option, JSON.stringify(value)]));
    const { isDone, problems } = await perform("", (signal) => upload(name, file, options, { signal }));
    if (isDone) {
      await refreshRelations({ unasked: true });
      const table = relations.find((relation) => relation.name === name);
      return table && inspect(table, "append");
    }
    if (problems.length === 0) return;
    fill(trouble, problemCard(problems[0]));
  }
}

/** @param {File} file */
async function receive(file) {
  const paths = namedFiles(read(area.value).statements).filter((path) => path.split("/").pop() === file.name);
  if (paths.length > 0) {
    for (const path of paths) attach(path, file);
    setActivity(`Attached ${file.name} to the program`);
    checkSoon();
  } else if (!/\.kb$/i.test(file.name)) {
    await importTable(file);
  } else if (file.size <= LARGEST_PROGRAM) {
    await openProgram(file.name, await file.text());
  } else {
    const message = `${file.name} is larger than 2 MB, which is too much to edit here`;
    output.prepend(problemCard({ message, help: "load it with `sorites run --connect`" }));
  }
}

/** @param {FileList | null | undefined} list */
async function receiveAll(list) {
  // Programs come first, so that the data which they name is attached to them.
  const { programs = [], data = [] } = Object.groupBy(list ?? [], ({ name }) =>
    /\.kb$/i.test(name) ? "programs" : "data",
  );
  chooser.value = "";
  for (const file of [...programs, ...data]) await receive(file);
}

/** @param {DragEvent} event */
function onDrag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  const isFree = !document.querySelector("dialog[open]");
  const isOver = event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null);
  document.body.classList.toggle("dropping", isFree && isOver);
  if (event.type === "drop" && isFree) receiveAll(event.dataTransfer.files);
}

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) addEventListener(type, onDrag);
chooser.addEventListener("change", () => receiveAll(chooser.files));
nameInput.addEventListener("input", tellIfTaken);

// Starts the page, and binds its buttons and keys to commands.

import { server } from "./api.js";
import { byId } from "./dom.js";
import { checkSoon } from "./editor/checker.js";
import { download, newProgram, restoreDrafts, tabs } from "./editor/drafts.js";
import { area, goToNextProblem, toggleComment } from "./editor/editor.js";
import { listExamples, showExamples } from "./examples.js";
import { setUpFrame, toggleTheme } from "./frame.js";
import { refreshRelations } from "./relations/sidebar.js";
import { chooseFile } from "./relations/upload.js";
import { clearOutput } from "./results/output.js";
import { runAll, runOrStop, runPart, stop, unload } from "./runner.js";
import { askForToken } from "./token.js";

/** How often the relations are looked at for what other clients have changed. */
const REFRESH_MS = 5000;

function findRelation() {
  document.body.classList.add("browsing");
  byId("filter", HTMLInputElement).focus();
}

function switchPane() {
  const cards = byId("cards", HTMLElement);
  const firstRow = cards.querySelector("tbody tr[tabindex='0']");
  if (document.activeElement !== area) area.focus();
  else (firstRow instanceof HTMLElement ? firstRow : cards).focus();
}

function dismiss() {
  stop();
  document.body.classList.remove("browsing");
}

async function changeToken() {
  if (await askForToken({ wasRefused: false })) await refreshRelations({ unasked: false });
}

const showKeys = () => byId("keys-dialog", HTMLDialogElement).showModal();

/** @type {Record<string, () => unknown>} By the `data-command` of a button. */
const COMMANDS = {
  run: runOrStop,
  unload,
  download,
  new: newProgram,
  import: chooseFile,
  examples: showExamples,
  clear: clearOutput,
  theme: toggleTheme,
  token: changeToken,
  keys: showKeys,
  browse: () => document.body.classList.toggle("browsing"),
};

/** @type {Record<string, () => unknown>} */
const KEYS = {
  "Ctrl+Enter": runAll,
  "Ctrl+Shift+Enter": runPart,
  "Ctrl+k": findRelation,
  "Ctrl+.": switchPane,
  "Ctrl+/": toggleComment,
  "Ctrl+o": chooseFile,
  "Ctrl+s": download,
  F8: goToNextProblem,
  F1: showKeys,
  Escape: dismiss,
};

addEventListener("click", ({ target }) => {
  const control = target instanceof Element ? target.closest("[data-command]") : null;
  const command = control?.getAttribute("data-command");
  if (command === "close") control?.closest("dialog")?.close();
  else if (command) COMMANDS[command]();
});

addEventListener("keydown", (event) => {
  if (event.altKey || document.querySelector("dialog[open]")) return;
  // Some layouts need Shift to type a sign, so it counts only with Enter.
  const shift = event.shiftKey && event.key === "Enter" ? "Shift+" : "";
  const command = KEYS[`${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${shift}${event.key}`];
  if (!command) return;
  event.preventDefault();
  command();
});

const refresh = () => document.hidden || refreshRelations({ unasked: true });
server.addEventListener("changed", refresh);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, REFRESH_MS);
area.addEventListener("input", checkSoon);
tabs.addEventListener("shown", checkSoon);

setUpFrame();
listExamples();
restoreDrafts();
refreshRelations({ unasked: false });

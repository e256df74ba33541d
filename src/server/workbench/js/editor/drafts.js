// The editor's tabs. The console's statements add to the store; a program's replace what it said before.

import { button, byId, confirmed, converse, el, fill, icon, iconButton } from "../dom.js";
import { forThisTab, lasting } from "../storage.js";
import { area, setText } from "./editor.js";

/**
 * @typedef {object} Draft
 * @property {string} title
 * @property {string} text
 * @property {boolean} [isLoaded] Whether the store holds what it said.
 * @property {boolean} [isEdited] Whether closing it would lose work.
 */

const CONSOLE = "Console";
const KEY = "draft.";

/** Tells when another draft is `shown`. */
export const tabs = new EventTarget();

/** @type {Draft} */
const consoleDraft = { title: CONSOLE, text: "" };
const drafts = new Map([[CONSOLE, consoleDraft]]);
export let current = consoleDraft;

/**
 * The name of the source that a program is. The prefix keeps it from replacing a file loaded in another way.
 * @param {Draft} draft
 */
export const sourceName = ({ title }) => (title === CONSOLE ? undefined : `workbench:${title}`);

/**
 * Each draft has its own key, so that two windows overwrite only what both edit.
 * @param {Draft} draft
 * @param {Partial<Draft>} changes
 */
export function update(draft, changes) {
  Object.assign(draft, changes);
  const isKept = !drafts.has(draft.title) || lasting.write(KEY + draft.title, JSON.stringify(draft));
  byId("unsaved", HTMLElement).hidden = isKept;
  tellEffect();
}

function tellEffect() {
  const { title, isLoaded } = current;
  byId("unload", HTMLElement).hidden = !isLoaded;
  byId("effect", HTMLElement).textContent = isLoaded
    ? `A run replaces what ${title} said before`
    : `A run adds ${title === CONSOLE ? "these statements" : title} to the knowledge base`;
}

/** @param {Draft} draft */
function show(draft) {
  current = draft;
  forThisTab.write("shown", draft.title);
  setText(draft.text);
  fill(byId("tabs", HTMLElement), [...drafts.values()].map(tab));
  document.querySelector(".tab.current")?.scrollIntoView({ block: "nearest" });
  tellEffect();
  area.focus({ preventScroll: true });
  tabs.dispatchEvent(new Event("shown"));
}

/** @param {Draft} draft */
function tab(draft) {
  const [isCurrent, isProgram] = [draft === current, draft.title !== CONSOLE];
  const name = [icon(isProgram ? "file" : "console"), el("span", "title", draft.title)];
  return el(
    "li",
    isCurrent ? "tab current" : "tab",
    button({ "aria-current": isCurrent && "true", title: draft.title }, () => show(draft), name),
    isProgram && isCurrent && iconButton("close", `Close ${draft.title}`, () => close(draft)),
  );
}

/** @param {Draft} draft */
async function close(draft) {
  const consequence = "Its text is discarded. What it stated stays in the knowledge base.";
  if (draft.isEdited && !(await confirmed(`Close ${draft.title}?`, consequence, "Close"))) return;
  drafts.delete(draft.title);
  lasting.write(KEY + draft.title, undefined);
  show(consoleDraft);
}

/**
 * @param {string} title
 * @param {string} text
 */
export async function openProgram(title, text) {
  const draft = drafts.get(title) ?? { title, text };
  const mayReplace =
    !draft.isEdited ||
    draft.text === text ||
    (await confirmed(`Replace ${title}?`, "Your changes to the open tab are discarded.", "Replace"));
  drafts.set(title, draft);
  if (mayReplace) update(draft, { text, isEdited: false });
  show(draft);
}

export async function newProgram() {
  const input = byId("program-name", HTMLInputElement);
  input.value = "";
  if (!(await converse(byId("program-dialog", HTMLDialogElement)))) return;
  const title = input.value.trim().replace(/(\.kb)?$/, ".kb");
  await openProgram(title, drafts.get(title)?.text ?? "");
}

export function download() {
  const href = URL.createObjectURL(new Blob([current.text], { type: "text/plain" }));
  el("a", { href, download: sourceName(current) ? current.title : "console.kb" }).click();
  URL.revokeObjectURL(href);
}

export function restoreDrafts() {
  for (const [key, saved] of [...lasting.read()].sort()) {
    if (!key.startsWith(KEY)) continue;
    const title = key.slice(KEY.length);
    drafts.set(title, Object.assign(drafts.get(title) ?? {}, JSON.parse(saved)));
  }
  show(drafts.get(forThisTab.read().get("shown") ?? CONSOLE) ?? consoleDraft);
}

area.addEventListener("input", () => update(current, { text: area.value, isEdited: true }));

// The bundled examples. Opening one runs nothing, as the store may be one in use.

import { problemOf, Unreachable } from "./api.js";
import { button, byId, el, fill, icon } from "./dom.js";
import { openProgram } from "./editor/drafts.js";
import { output } from "./results/output.js";
import { problemCard } from "./results/problem.js";

const EXAMPLES = [
  ["family.kb", "rule", "A family tree", "Facts, recursive rules and questions"],
  ["access.kb", "key", "Access control", "Nested teams, denials and a constraint"],
  ["biopsies.kb", "spark", "Learn from a table", "Three rules that diagnose 683 biopsies"],
  ["trains.kb", "spark", "Learn a relation", "What tells the eastbound trains apart?"],
  ["diagnosis.kb", "graph", "Find a fault", "Laws that also run backwards"],
  ["catalogues.kb", "regions", "Rough concepts", "Core, boundary and outside"],
  ["vulnerable.kb", "table", "Audit dependencies", "Nested JSON, versions and paths"],
  ["contexts.kb", "regions", "Parts and contexts", "What is within what, and informs it"],
];

const dialog = byId("examples-dialog", HTMLDialogElement);

/** @param {string} file */
async function open(file) {
  dialog.close();
  const response = await fetch(`workbench/examples/${file}`).catch(() => undefined);
  if (response?.ok) await openProgram(file, await response.text());
  else output.prepend(problemCard(problemOf(new Unreachable())));
}

export function listExamples() {
  for (const list of document.querySelectorAll(".examples")) {
    const tiles = EXAMPLES.map(([file, sign, title, about]) =>
      el(
        "li",
        {},
        button("tile", () => open(file), icon(sign), el("strong", {}, title), el("span", {}, about)),
      ),
    );
    fill(list, tiles);
  }
}

export const showExamples = () => dialog.showModal();

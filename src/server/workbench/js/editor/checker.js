// Has the server check the text whenever typing pauses.

import { check } from "../api.js";
import { read } from "../language/statements.js";
import { filesFor } from "./attachments.js";
import { current, sourceName } from "./drafts.js";
import { area, showProblems } from "./editor.js";

const PAUSE_MS = 450;

let pending = new AbortController();

/** A run finds all that a check would, and more. */
export function cancelCheck() {
  pending.abort();
}

export async function checkSoon() {
  cancelCheck();
  pending = new AbortController();
  const { signal } = pending;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  if (signal.aborted) return;

  const [source, name] = [area.value, sourceName(current)];
  const { statements } = read(source);
  const files = await filesFor(statements);
  // If the check itself fails, a run will say why.
  const problems =
    statements.length === 0 ? [] : await check({ source, name, files }, signal).catch(() => []);
  if (!signal.aborted) showProblems(problems, { source, start: 0, name });
}

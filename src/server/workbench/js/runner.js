// Runs statements, one request at a time, and shows their outcomes as they arrive.

/** @import { Excerpt } from "./editor/editor.js" */
/** @import { Outcome, Problem } from "./types.js" */
import { problemOf, run, Unreachable } from "./api.js";
import { byId, confirmed, el } from "./dom.js";
import { filesFor } from "./editor/attachments.js";
import { cancelCheck } from "./editor/checker.js";
import { current, sourceName, update } from "./editor/drafts.js";
import { area, currentPart, liesIn, showProblems } from "./editor/editor.js";
import { onlyAsk, read } from "./language/statements.js";
import { quoted } from "./language/values.js";
import { clearOutput, output, setActivity } from "./results/output.js";
import { presenter } from "./results/presenter.js";
import { problemCard } from "./results/problem.js";

const NO_SUCH_SOURCE = "E211";

/** @type {AbortController | undefined} */
let running;

export const stop = () => running?.abort();

/** @param {AbortController | undefined} request */
function setRunning(request) {
  running = request;
  document.body.classList.toggle("running", Boolean(request));
  output.ariaBusy = String(Boolean(request));
  byId("run-label", HTMLElement).textContent = request ? "Stop" : "Run";
}

/**
 * Replaces the results with those of a request, unless another is under way.
 * @param {string} source Its statements, which give the results their titles.
 * @param {(signal: AbortSignal) => AsyncGenerator<Outcome>} request
 * @returns {Promise<{ isDone: boolean, problems: Problem[] }>}
 */
export async function perform(source, request) {
  if (running) return { isDone: false, problems: [] };
  const controller = new AbortController();
  const started = performance.now();
  const shown = presenter(read(source).statements);
  setRunning(controller);
  clearOutput();
  setActivity("Running…");
  try {
    for await (const outcome of request(controller.signal)) shown.add(outcome);
    shown.finish();
    const ms = performance.now() - started;
    setActivity(`Done in ${ms < 1000 ? `${Math.ceil(ms)} ms` : `${(ms / 1000).toFixed(1)} s`}`);
    return { isDone: true, problems: shown.warnings };
  } catch (error) {
    if (controller.signal.aborted) {
      setActivity("Stopped");
      output.prepend(el("p", "card remark", "The run was stopped."));
      return { isDone: false, problems: [] };
    }
    const problem = problemOf(error);
    setActivity(error instanceof Unreachable ? "No answer" : "Refused: nothing was changed");
    output.prepend(problemCard(problem));
    output.firstElementChild?.scrollIntoView({ block: "nearest" });
    return { isDone: false, problems: [problem, ...shown.warnings] };
  } finally {
    setRunning(undefined);
  }
}

/**
 * Runs statements that the workbench wrote.
 * @param {string} source
 */
export const runStatements = (source) => perform(source, (signal) => run({ source }, { signal }));

/** @param {Excerpt} excerpt */
async function runExcerpt(excerpt) {
  const { source, name } = excerpt;
  const { statements } = read(source);
  if (running) return false;
  if (statements.length === 0 && !name) {
    setActivity("Nothing to run: write a statement first");
    return false;
  }
  cancelCheck();
  const { isDone, problems } = await perform(source, async function* (signal) {
    yield* run({ source, name, files: await filesFor(statements) }, { signal });
  });
  showProblems(
    problems.flatMap((it) => [it, ...(it.related ?? [])]).filter((it) => liesIn(it, excerpt)),
    excerpt,
  );
  return isDone;
}

export async function runAll() {
  const [draft, source] = [current, area.value];
  // Questions need no right to write, unless they take the place of what the program stated before.
  const name = draft.isLoaded || !onlyAsk(read(source).statements) ? sourceName(draft) : undefined;
  if ((await runExcerpt({ source, start: 0, name })) && name) update(draft, { isLoaded: true });
}

export const runPart = () => runExcerpt(currentPart());

export const runOrStop = () => (running ? stop() : runAll());

/** Takes out of the store what the current program stated. */
export async function unload() {
  const draft = current;
  const consequence =
    "Its facts and rules leave the knowledge base. What it imported or learned stays until you drop it.";
  if (!(await confirmed(`Unload ${draft.title}?`, consequence, "Unload"))) return;
  const { isDone, problems } = await runStatements(`drop ${quoted(sourceName(draft) ?? "")}.`);
  if (isDone || problems[0]?.code === NO_SUCH_SOURCE) update(draft, { isLoaded: false });
}

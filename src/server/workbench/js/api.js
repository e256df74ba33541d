// The server's API. Addresses are relative, so the page also works under a proxy's prefix.

/** @import { Answers, Outcome, Problem, Result, Script, Update, Value } from "./types.js" */
import { parseJson } from "./language/values.js";
import { askForToken, token } from "./token.js";

/**
 * @typedef {object} Manner
 * @property {AbortSignal} [signal] Cancels the request, on the server too.
 * @property {boolean} [unasked] The user did not ask for it, so it must not ask for a token.
 */

const LINES = "application/x-ndjson";

/** An answer is cut after this many rows. */
export const MAX_ROWS = 5000;

/** Tells of `online`, `offline` and `locked`, and that the store may have `changed`. */
export const server = new EventTarget();

/** @param {"online" | "offline" | "locked" | "changed"} news */
const announce = (news) => server.dispatchEvent(new Event(news));

export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.message);
    this.problem = problem;
  }
}

/** The server did not answer, or not to the end. */
export class Unreachable extends Refusal {
  constructor() {
    super({ message: "The server does not answer", help: "check that `sorites serve` is still running" });
  }
}

/**
 * @param {unknown} error
 * @returns {Problem}
 */
export function problemOf(error) {
  if (error instanceof Refusal) return error.problem;
  return { message: error instanceof Error ? error.message : String(error) };
}

/** @param {AbortSignal | undefined} signal */
function lost(signal) {
  signal?.throwIfAborted();
  announce("offline");
  return new Unreachable();
}

/**
 * @param {string} path
 * @param {RequestInit & { headers: Record<string, string> }} request
 * @param {Manner} manner
 * @returns {Promise<Response>}
 */
async function send(path, request, manner) {
  const sent = token;
  const headers = sent ? { ...request.headers, Authorization: `Bearer ${sent}` } : request.headers;
  const response = await fetch(path, { ...request, headers, signal: manner.signal }).catch(() => {
    throw lost(manner.signal);
  });
  announce(response.status === 401 ? "locked" : "online");
  // Lines tell their own error, after the outcomes that came before it.
  if (response.ok || response.headers.get("Content-Type") === LINES) return response;
  const reply = await response.json().catch(() => undefined);
  if (response.status === 401 && !manner.unasked) {
    if (sent !== token || (await askForToken({ wasRefused: Boolean(sent) })))
      return send(path, request, manner);
  }
  throw new Refusal(reply?.error ?? { message: `The server answered with status ${response.status}` });
}

/**
 * @param {Response} response
 * @param {Manner} manner
 */
async function* lines(response, { signal }) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  try {
    while (reader) {
      const { value, done } = await reader.read().catch(() => {
        throw lost(signal);
      });
      if (done) return;
      const pieces = value.split("\n");
      pieces[0] = unfinished + pieces[0];
      unfinished = pieces.pop() ?? "";
      yield* pieces;
    }
  } finally {
    // A watch that is left early must give up its connection.
    reader?.cancel().catch(() => {});
  }
}

/**
 * @param {string} path
 * @param {string} type
 * @param {BodyInit} body
 * @param {Manner} manner
 * @returns {AsyncGenerator<Outcome>}
 */
async function* outcomes(path, type, body, manner) {
  const headers = { "Content-Type": type, Accept: LINES };
  for await (const line of lines(await send(path, { method: "POST", headers, body }, manner), manner)) {
    const outcome = parseJson(line);
    if (outcome.kind === "done") return;
    if (outcome.kind === "error") throw new Refusal(outcome);
    yield outcome;
  }
  throw lost(manner.signal);
}

/**
 * Passes on the outcomes of a write. Even one that was cut short may have committed.
 * @param {AsyncGenerator<Outcome>} write
 */
async function* changing(write) {
  try {
    yield* write;
  } finally {
    announce("changed");
  }
}

/** @param {Script} script */
const asJson = (script) => JSON.stringify({ max_rows: MAX_ROWS, ...script });

/**
 * @param {Script} script
 * @param {Manner} manner
 */
export const run = (script, manner = {}) =>
  changing(outcomes("v1/run", "application/json", asJson(script), manner));

/**
 * Like `run`, but it cannot write.
 * @param {Script} script
 * @param {Manner} manner
 */
export const query = (script, manner = {}) =>
  outcomes("v1/query", "application/json", asJson(script), manner);

/**
 * @param {string} relation
 * @param {File} file
 * @param {Record<string, string>} options
 * @param {Manner} manner
 */
export function upload(relation, file, options, manner) {
  const search = new URLSearchParams({ ...options, file: file.name });
  const path = `v1/tables/${encodeURIComponent(relation)}?${search}`;
  return changing(outcomes(path, "application/octet-stream", file, manner));
}

/**
 * The result of a script of one statement.
 * @param {AsyncGenerator<Outcome>} stream
 * @returns {Promise<Result>}
 */
export async function resultOf(stream) {
  for (const outcome of await Array.fromAsync(stream)) {
    if (outcome.kind === "change" || outcome.kind === "notice" || outcome.kind === "warning") continue;
    if (!("watch" in outcome)) return outcome;
  }
  throw new Refusal({ message: "The server gave no result" });
}

/**
 * @param {string} body What stands between `?-` and the full stop.
 * @param {Record<string, Value>} params
 */
export async function answersTo(body, params = {}) {
  return /** @type {Answers} */ (await resultOf(query({ source: `?- ${body}.`, params })));
}

/**
 * @param {Script} script
 * @param {AbortSignal} signal
 * @returns {Promise<Problem[]>}
 */
export async function check(script, signal) {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify(script) };
  return (await (await send("v1/check", request, { signal, unasked: true })).json()).problems;
}

/**
 * The rows that answer a query, and then each change to them. It ends only by throwing.
 * @param {string} body
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Update>}
 */
export async function* watch(body, signal) {
  const request = { headers: { Accept: "text/event-stream" } };
  const response = await send(`v1/watch?${new URLSearchParams({ query: body })}`, request, { signal });
  let event = "";
  for await (const line of lines(response, { signal })) {
    if (line.startsWith("event:")) event = line.slice("event:".length).trim();
    if (!line.startsWith("data:")) continue;
    const data = parseJson(line.slice("data:".length));
    if (event === "error") throw new Refusal(data);
    yield data;
  }
  throw lost(signal);
}

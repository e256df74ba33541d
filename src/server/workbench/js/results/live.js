// Answers that follow the store. They stay above the results of later runs.

/** @import { Query } from "../language/statements.js" */
/** @import { Answers, Row } from "../types.js" */
import { MAX_ROWS, problemOf, Unreachable, watch } from "../api.js";
import { button, byId, el, fill, icon, iconButton } from "../dom.js";
import { code } from "../language/highlight.js";
import { asSource } from "../language/values.js";
import { grouped } from "../wording.js";
import { answerView } from "./answer-view.js";
import { card, setActivity } from "./output.js";
import { problemCard } from "./problem.js";

/** Each holds one of the six connections that a browser opens to a server. */
const MOST_WATCHES = 4;
const RETRY_MS = 2000;
/** The server is stopping, is full, or has dropped a watch that fell behind. */
const BUSY = "E615";

/** @type {Map<string, HTMLElement>} The card of each query. */
const watched = new Map();

/**
 * @param {Answers} answers
 * @param {Query} query
 */
export function watchButton({ rows, total = rows.length }, query) {
  const disabled = total > rows.length;
  const title = disabled
    ? `An answer of over ${grouped(MAX_ROWS)} rows is too large to watch here`
    : "Keep this answer up to date";
  return button({ class: "quiet small", title, disabled }, () => startWatching(query), icon("live"), "Watch");
}

/** @param {Query} query */
export function startWatching(query) {
  if (!watched.has(query.text)) {
    if (watched.size >= MOST_WATCHES)
      return setActivity(`At most ${MOST_WATCHES} answers can be live: close one`);
    const shown = liveCard(query);
    watched.set(query.text, shown);
    byId("live", HTMLElement).append(shown);
  }
  watched.get(query.text)?.scrollIntoView({ block: "nearest" });
}

/** @param {Query} query */
function liveCard(query) {
  const controller = new AbortController();
  const [badge, body] = [el("span", { class: "badge", role: "status" }), el("div")];
  const close = iconButton("close", "Stop watching", () => {
    controller.abort();
    watched.get(query.text)?.remove();
    watched.delete(query.text);
    byId("cards", HTMLElement).focus();
  });
  /** @param {string} state */
  const setState = (state) => (badge.textContent = badge.dataset.state = state);

  async function keepUp() {
    try {
      await follow(query, body, controller.signal, () => setState("Live"));
    } catch (error) {
      if (controller.signal.aborted) return;
      if (error instanceof Unreachable || problemOf(error).code === BUSY) {
        setState("Reconnecting");
        setTimeout(keepUp, RETRY_MS);
      } else {
        setState("Ended");
        fill(
          body,
          problemCard(problemOf(error)),
          el("p", "follow-up", button("small", keepUp, "Watch again")),
        );
      }
    }
  }

  setState("Connecting");
  keepUp();
  return card({ kind: "answers live", title: code(`?- ${query.text}.`, 400), actions: [badge, close] }, body);
}

/**
 * @param {Query} query
 * @param {HTMLElement} body
 * @param {AbortSignal} signal
 * @param {() => void} onStart
 */
async function follow(query, body, signal, onStart) {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  /** @type {ReturnType<typeof answerView> | undefined} */
  let view;
  /** @type {Row[] | undefined} The rows that have come since the last drawing, if another is due. */
  let fresh;
  const draw = () => {
    view?.update([...rows.values()], fresh ?? []);
    fresh = undefined;
  };

  for await (const update of watch(query.text, signal)) {
    if ("columns" in update) {
      for (const row of update.rows) rows.set(asSource(row), row);
      view = answerView(update, query);
      fill(body, view.element);
      onStart();
      continue;
    }
    for (const row of update.removed) rows.delete(asSource(row));
    for (const row of update.added) rows.set(asSource(row), row);
    if (!fresh) setTimeout(draw, 100);
    fresh = (fresh ?? []).concat(update.added);
  }
}

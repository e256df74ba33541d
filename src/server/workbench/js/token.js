// The access token, which lasts as long as the browser's tab.

import { byId, converse } from "./dom.js";
import { forThisTab } from "./storage.js";

const input = byId("token", HTMLInputElement);
const opener = byId("change-token", HTMLButtonElement);

export let token = forThisTab.read().get("token");
opener.hidden = !token;

/** @type {Promise<boolean> | undefined} */
let asking;

/**
 * Requests that are refused together share one question.
 * @param {{ wasRefused: boolean }} last
 * @returns {Promise<boolean>} Whether a token was given.
 */
export function askForToken({ wasRefused }) {
  asking ??= ask(wasRefused).finally(() => (asking = undefined));
  return asking;
}

/** @param {boolean} wasRefused */
async function ask(wasRefused) {
  opener.hidden = false;
  byId("token-refused", HTMLElement).hidden = !wasRefused;
  const isGiven = await converse(byId("token-dialog", HTMLDialogElement));
  if (isGiven) {
    token = input.value.trim();
    forThisTab.write("token", token);
  }
  input.value = "";
  return isGiven;
}

byId("forget-token", HTMLButtonElement).addEventListener("click", () => {
  forThisTab.write("token", undefined);
  location.reload();
});

// The server reads none of its own files for a program, so those that a program names go with the request.

/** @import { Statement } from "../language/statements.js" */
import { namedFiles } from "../language/statements.js";

/** @type {Map<string, Promise<string>>} */
const attached = new Map();

/**
 * Keeps a file for as long as the page is open.
 * @param {string} path
 * @param {Blob} content
 */
export function attach(path, content) {
  const reader = new FileReader();
  const base64 = new Promise((resolve) => {
    reader.onloadend = () => resolve(String(reader.result ?? "").replace(/^.*,/, ""));
  });
  reader.readAsDataURL(content);
  attached.set(path, base64);
}

/**
 * The data of the bundled examples is fetched when it is first named.
 * @param {Statement[]} statements
 */
export async function filesFor(statements) {
  /** @type {[string, { base64: string }][]} */
  const files = [];
  for (const path of new Set(namedFiles(statements))) {
    if (!attached.has(path) && /^data\/[\w-]+\.\w+$/.test(path)) {
      const response = await fetch(`workbench/examples/${path}`).catch(() => undefined);
      if (response?.ok) attach(path, await response.blob());
    }
    const base64 = await attached.get(path);
    if (base64 !== undefined) files.push([path, { base64 }]);
  }
  return Object.fromEntries(files);
}

// Gives each test a server of its own, and a page in Chromium that must raise no error.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { chromium } from "playwright-core";

const PATIENCE_MS = 30_000;

export const root = fileURLToPath(new URL("../..", import.meta.url));
const binary =
  process.env.SORITES ?? resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/sorites");

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
const executablePath = process.env.CHROMIUM ?? onPath("chromium");
assert(executablePath, "put `chromium` on the PATH, or name a browser in CHROMIUM");
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/** Waits until `read` gives the expected value. */
export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!isDeepStrictEqual(await read(), expected) && Date.now() < deadline) await sleep(40);
  assert.deepEqual(await read(), expected);
}

class Workbench {
  #server;

  constructor(page, env) {
    this.page = page;
    this.env = env;
    this.editor = page.getByRole("textbox", { name: "Program" });
    this.dialog = page.locator("dialog[open]");
  }

  async startServer(address = "127.0.0.1:0") {
    const options = { env: this.env, stdio: ["ignore", "ignore", "pipe"] };
    this.#server = spawn(binary, ["serve", "--memory", "--listen", address], options);
    await once(this.#server, "spawn");
    const said = [];
    for await (const line of createInterface(this.#server.stderr)) {
      said.push(line);
      this.url = /listening on (\S+)/.exec(line)?.[1];
      if (this.url) return void this.#server.stderr.resume();
    }
    assert.fail(`the server did not start: ${said.join("\n")}`);
  }

  async stopServer() {
    if (this.#server?.kill("SIGKILL")) await once(this.#server, "exit");
  }

  /** Runs source as another client would. */
  async post(source, token) {
    const headers = {
      "Content-Type": "application/json",
      ...(token && { Authorization: `Bearer ${token}` }),
    };
    const request = { method: "POST", headers, body: JSON.stringify({ source }) };
    const reply = await (await fetch(new URL("/v1/run", this.url), request)).json();
    assert.equal(reply.error, undefined);
    return reply.results;
  }

  /** Runs the editor's text, or another, and gives the status that the run ends with. */
  async run(source) {
    if (source !== undefined) await this.editor.fill(source);
    await this.editor.press("Control+Enter");
    return this.finished();
  }

  async finished() {
    await this.page.locator("body:not(.running)").waitFor();
    return this.page.locator("#activity").textContent();
  }

  async openExample(title) {
    await this.page.getByRole("button", { name: "Examples" }).click();
    const before = await this.editor.inputValue();
    await this.dialog.getByRole("button", { name: title }).click();
    await eventually(async () => (await this.editor.inputValue()) !== before, true);
  }

  async drop(name, text) {
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      },
      { name, text },
    );
    await this.page.dispatchEvent("body", "drop", { dataTransfer });
  }

  press(name, within = this.page) {
    return within.getByRole("button", { name, exact: true }).click();
  }

  /** Waits until the elements that a selector finds have these texts. */
  shows(selector, texts) {
    return eventually(() => this.page.locator(selector).allTextContents(), texts);
  }

  /** Waits until the table within an element has these rows. */
  showsRows(selector, rows) {
    const cells = (lines) => lines.map((line) => [...line.cells].map((cell) => cell.textContent));
    return eventually(() => this.page.locator(`${selector} tbody tr`).evaluateAll(cells), rows);
  }

  /** Waits until the proof has these facts and conditions, in any order. */
  showsProof(facts) {
    const drawn = async () => (await this.page.locator(".node > code").allTextContents()).sort();
    return eventually(drawn, facts.toSorted());
  }
}

export function scenario(name, body, { env = {}, viewport = { width: 1440, height: 900 } } = {}) {
  test(name, async (t) => {
    const context = await browser.newContext({ viewport });
    const page = await context.newPage();
    const bench = new Workbench(page, env);
    t.after(() => Promise.all([context.close(), bench.stopServer()]));
    await bench.startServer();

    const faults = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => /Content Security/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().includes(bench.url) || faults.push(request.url()));
    await page.goto(bench.url);
    await body(bench);
    assert.deepEqual(faults, []);
  });
}

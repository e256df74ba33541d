import assert from "node:assert/strict";
import { eventually, scenario } from "./harness.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const TOKENS = { SORITES_TOKEN: "for-writing-0123456789", SORITES_READ_TOKEN: "for-reading-0123456789" };

scenario("stored text stays text, wherever it is shown", async (bench) => {
  const { page } = bench;
  const appearsIn = async (...selectors) => {
    for (const selector of selectors) await page.locator(selector, { hasText: MARKUP }).first().waitFor();
    assert.equal(await page.locator("img").count(), 1, "only the logo is an image");
  };
  const text = JSON.stringify(MARKUP);
  await bench.run(`${text}(${text}, ${text}). p(X) :- ${text}(X, _), X = ${text}. q(X) :- p(X), X != ${text}.
    ?- p(X). why p(${text}). why not q(${text}). show p. show. truth p(X) over ${text}.`);
  await appearsIn(
    "#backdrop",
    "#relations",
    "td",
    ".node",
    ".check",
    ".source",
    ".relations",
    ".cell",
    ".changes",
  );
  await page.locator(".pickable").click();
  await bench.press("Watch");
  await appearsIn(".explanation .node", "#live td");
  await page.locator("[data-name=p]").click();
  await appearsIn(".definition");

  await bench.run(`?- ${JSON.stringify(`${MARKUP}!`)}(X).`);
  await appearsIn("#problems", ".trouble");

  await bench.drop(`${MARKUP}.csv`, `kind,class\n${`${MARKUP},${MARKUP}\nplain,other\n`.repeat(6)}`);
  await appearsIn("dialog[open] h2");
  await bench.press("Import", bench.dialog);
  await appearsIn(".inspector td");
  await page.getByLabel("Model name").fill(`${MARKUP} model`);
  await bench.press("Learn");
  await appearsIn(".model h3", ".rules", ".confusion");
  await bench.drop(`${MARKUP}.kb`, "");
  await appearsIn(".tab");
});

scenario("an answer that looks like source is explained as a value", async (bench) => {
  const text = String.raw`"a\"). retract p(_). %\n\u{202e}"`;
  await bench.run(`p(${text}). ?- p(X).`);
  await bench.page.locator("tbody tr").click();
  await bench.shows(".node .reason", ["stated"]);
  assert.equal((await bench.post("?- p(X)."))[0].rows.length, 1);
});

scenario("the page allows no inline script and no markup from strings", async ({ page, url }) => {
  const policy = (await fetch(url)).headers.get("Content-Security-Policy");
  assert.match(policy, /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  await assert.rejects(
    page.evaluate(() => document.write("<b>")),
    /TrustedHTML/,
  );
});

async function giveToken(bench, token) {
  await bench.dialog.getByLabel("Token", { exact: true }).fill(token);
  await bench.press("Connect");
}

scenario(
  "a token is asked for, and kept only for the tab",
  async (bench) => {
    await giveToken(bench, "wrong");
    await bench.dialog.getByText("did not accept").waitFor();
    await giveToken(bench, TOKENS.SORITES_TOKEN);
    await bench.shows("#status", ["Connected"]);
    await bench.page.reload();
    await bench.run("p(1). ?- p(X).");
    await bench.press("Watch");
    await bench.showsRows("#live", [["1"]]);
    assert.doesNotMatch(await bench.page.evaluate(() => JSON.stringify(localStorage)), /for-writing/);

    await bench.press("Access token");
    await Promise.all([bench.page.waitForEvent("load"), bench.press("Forget token")]);
    await bench.shows("#status", ["Needs a token"]);
  },
  { env: TOKENS },
);

scenario(
  "a read-only token asks and explains, but changes nothing",
  async (bench) => {
    await bench.post("p(1). q(X) :- p(X).", TOKENS.SORITES_TOKEN);
    await giveToken(bench, TOKENS.SORITES_READ_TOKEN);
    await bench.shows("#relations .name", ["p/1", "q/1"]);
    await bench.run("?- q(X).");
    await bench.page.locator("tbody tr").click();
    await bench.showsProof(["q(1)", "p(1)"]);
    await bench.press("Watch");

    assert.match(await bench.run("p(2)."), /^Refused/);
    assert.match(await bench.page.locator("#output .trouble").textContent(), /read/);
    await bench.press("Access token");
    await giveToken(bench, TOKENS.SORITES_TOKEN);
    await bench.showsRows("#live", [["1"]]);
    await bench.run();
    await bench.showsRows("#live", [["1"], ["2"]]);
  },
  { env: TOKENS },
);

scenario("the theme follows the system until it is chosen", async (bench) => {
  const { page } = bench;
  const isDark = () =>
    page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: "dark" });
  await eventually(isDark, true);
  await bench.press("Light or dark");
  await page.reload();
  assert.equal(await isDark(), false);
});

scenario(
  "a narrow window has everything, and does not scroll sideways",
  async (bench) => {
    await bench.openExample("Learn from a table");
    await bench.run();
    await bench.press("Relations");
    await bench.page.locator("[data-name=biopsy]").click();
    await bench.shows(".inspector .size", ["683 rows"]);
    const overflows = (all) => all.map((it) => it.scrollWidth > it.clientWidth);
    assert.deepEqual(await bench.page.locator("html, #page, #cards").evaluateAll(overflows), [
      false,
      false,
      false,
    ]);
  },
  { viewport: { width: 360, height: 720 } },
);

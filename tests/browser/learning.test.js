import assert from "node:assert/strict";
import { scenario } from "./harness.js";

// Loans of over 1,200 go bad.
const LOANS = ["Loan Amount,Outcome"]
  .concat(Array.from({ length: 20 }, (_, at) => `${100 * (at + 1)},${at < 12 ? "good" : "bad"}`))
  .join("\n");

scenario("a dropped table is learned from", async (bench) => {
  await bench.drop("Loans 2026.csv", LOANS);
  assert.equal(await bench.dialog.getByLabel("Name of the relation").inputValue(), "loans_2026");
  await bench.press("Import", bench.dialog);
  await bench.shows(".inspector th", ["row", "loan_amount", "outcome"]);
  await bench.shows(".inspector .size", ["20 rows"]);

  await bench.press("Learn");
  await bench.shows(".scores dd", ["100%", "100%", "20 of 20"]);
  const coverage = await bench.page.locator(".coverage strong").allTextContents();
  assert.deepEqual(coverage.sort(), ["12 rows", "8 rows"]);
  await bench.showsRows(".confusion", [
    ["bad", "8", "0", "100%"],
    ["good", "0", "12", "100%"],
  ]);
  assert.deepEqual((await bench.post("?- loans_2026_outcome(20, Class)."))[0].rows, [["bad"]]);

  await bench.press("Cross-validate");
  assert.match(await bench.page.locator(".validation .scores").textContent(), /of 20/);
});

scenario("every method of the form gives a model", async (bench) => {
  await bench.drop("loans.csv", LOANS);
  await bench.press("Import", bench.dialog);
  await bench.page.locator(".learn").waitFor();
  const methods = await bench.page.getByLabel("Method").locator("option").allTextContents();
  assert(methods.length > 1);
  for (const label of methods) {
    await bench.page.locator("[data-name=loans]").click();
    await bench.page.getByLabel("Method").selectOption({ label });
    await bench.press("Learn");
    assert.match(await bench.finished(), /^Done/, label);
    await bench.shows(".scores dd", ["100%", "100%", "20 of 20"]);
  }
});

scenario("a refused file can be tried again with an option", async (bench) => {
  const buffer = Buffer.from("name,town\nzoë,Köln\n", "latin1");
  await bench.page.locator("#chooser").setInputFiles({ name: "people.csv", mimeType: "text/csv", buffer });
  await bench.press("Import", bench.dialog);
  assert.match(await bench.dialog.getByRole("alert").textContent(), /encoding/);
  await bench.dialog.getByText("Options").click();
  await bench.dialog.getByLabel("Encoding").fill("windows-1252");
  await bench.dialog.getByLabel("Key column").fill("name");
  await bench.press("Import", bench.dialog);
  await bench.showsRows(".inspector", [["zoë", "Köln"]]);
});

scenario("a dropped program opens, and takes the data that it names", async (bench) => {
  await bench.drop("risk.kb", 'import table loan from "in/loans.csv".\n?- N = count { loan(outcome: bad) }.');
  await bench.shows(".tab.current", ["risk.kb"]);
  await bench.drop("loans.csv", LOANS);
  await bench.shows("#activity", ["Attached loans.csv to the program"]);
  await bench.run();
  await bench.showsRows("#output", [["8"]]);
});

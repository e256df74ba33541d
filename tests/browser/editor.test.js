import assert from "node:assert/strict";
import { eventually, scenario } from "./harness.js";

const marked = async (bench, severity) =>
  (await bench.page.locator(`.marked.${severity}`).allTextContents()).join("");

scenario("source has colours, and a statement word is a keyword only where it acts as one", async (bench) => {
  await bench.editor.fill('test(a). % why\n@r p(X) :- q(X, "%", 1.5).\nlearn m from t for c.');
  await bench.shows("#backdrop .keyword", [":-", "learn", "from", "for"]);
  await bench.shows("#backdrop .relation", ["test", "p", "q"]);
  await bench.shows("#backdrop :is(.comment, .label, .quoted, .number)", ["% why", "@r", '"%"', "1.5"]);

  await bench.editor.press("Control+Home");
  await bench.editor.pressSequentially("a.\n\n");
  await bench.shows("#backdrop .line", (await bench.editor.inputValue()).split("\n"));
});

scenario("a fault is marked while typing, after text that is not ASCII too", async (bench) => {
  await bench.editor.fill('parent("zoë 🙂", bob).\n?- parnet(X, Y).');
  await eventually(() => marked(bench, "error"), "parnet(X, Y)");
  assert.match(await bench.page.locator("#problems").textContent(), /parent.*line 2.*E201/);
  await bench.editor.press("F8");
  assert.equal(await bench.page.evaluate(() => String(getSelection())), "parnet(X, Y)");
  assert.deepEqual((await bench.post("show."))[0].relations, []);

  await bench.editor.fill("parent(ann, bob).\nchild(X) :- parent(Unused, X).");
  await eventually(() => marked(bench, "warning"), "Unused");
  await bench.editor.fill("parent(ann, bob).");
  await bench.shows("#problems li", []);
});

scenario("a refused run changes nothing, and says so", async (bench) => {
  assert.match(await bench.run("n(0).\n?- n(X), Y = 1 / X."), /nothing was changed/);
  await bench.shows("#output .code", ["E301"]);
  await bench.shows(".changes", []);
  assert.deepEqual((await bench.post("show."))[0].relations, []);
});

scenario("the console adds, and a program replaces what it said", async (bench) => {
  await bench.run("p(1).");
  await bench.run("p(2).");
  await bench.press("New program");
  await bench.dialog.getByLabel("Name").fill("policy");
  await bench.page.keyboard.press("Enter");
  await bench.shows(".tab.current", ["policy.kb"]);
  await bench.run("p(3). p(4).");
  await bench.run("p(4). ?- p(X).");
  await bench.showsRows("#output", [["1"], ["2"], ["4"]]);

  await bench.page.reload();
  assert.equal(await bench.editor.inputValue(), "p(4). ?- p(X).");
  await bench.press("Unload");
  await bench.press("Unload", bench.dialog);
  await eventually(async () => (await bench.post("?- p(X)."))[0].rows, [[1], [2]]);
});

scenario("one statement runs alone, and its fault is marked in its place", async (bench) => {
  await bench.post("p(1).");
  await bench.editor.fill("p(2).\n?- p(X).");
  await bench.editor.press("Control+Shift+Enter");
  await bench.showsRows("#output", [["1"]]);
  await bench.finished();
  await bench.editor.fill("q(2).\n?- q(X).");
  await bench.editor.press("Control+Shift+Enter");
  await eventually(() => marked(bench, "error"), "q(X)");
  await bench.shows("#problems .link", ["line 2"]);
});

scenario("Escape stops a run", async (bench) => {
  await bench.editor.fill("p(1). ?- N = count { X in 1..100000, Y in 1..100000, (X * Y) mod 7 = 3 }.");
  await bench.editor.press("Control+Enter");
  await bench.shows("#run-label", ["Stop"]);
  await bench.editor.press("Escape");
  assert.equal(await bench.finished(), "Stopped");
  assert.deepEqual((await bench.post("show."))[0].relations, []);
});

scenario("lines are commented in and out", async (bench) => {
  await bench.editor.fill("p(1).\n\np(2).");
  await bench.editor.press("Control+a");
  await bench.editor.press("Control+/");
  assert.equal(await bench.editor.inputValue(), "% p(1).\n\n% p(2).");
  await bench.editor.press("Control+/");
  assert.equal(await bench.editor.inputValue(), "p(1).\n\np(2).");
});

scenario("every example runs, all in one store", async (bench) => {
  const titles = await bench.page.locator(".welcome .tile strong").allTextContents();
  assert(titles.length >= 5);
  for (const title of titles) {
    await bench.openExample(title);
    assert.match(
      await bench.run(),
      /^Done/,
      `${title}: ${await bench.page.locator("#output").textContent()}`,
    );
    await bench.shows(".trouble", []);
    assert(!(await bench.page.locator("#output h3").allTextContents()).includes("Result"), title);
  }
});

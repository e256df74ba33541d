import assert from "node:assert/strict";
import { eventually, scenario } from "./harness.js";

const FAMILY = `parent(ann, bob). parent(bob, cy). born(ann, 1941). born(bob, 1965). born(cy, 1990).
  @base ancestor(A, D) :- parent(A, D).
  @step ancestor(A, D) :- ancestor(A, P), parent(P, D).`;

const pick = (bench, row) => bench.page.locator("#output tbody tr").nth(row).click();

/** No two boxes of the proof overlap, and its conclusion is on top. */
async function assertLaidOut(bench) {
  await bench.page.locator(".edges path").first().waitFor({ state: "attached" });
  const boxes = await Promise.all(
    (await bench.page.locator(".node").all()).map((node) => node.boundingBox()),
  );
  const overlap = (a, b) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  assert(boxes.every((a, at) => boxes.slice(at + 1).every((b) => !overlap(a, b))));
  assert(boxes.slice(1).every(({ y }) => y > boxes[0].y));
}

scenario("a column sorts as the server does, and large numbers stay exact", async (bench) => {
  const ordered = [
    "null",
    "true",
    "-2.5",
    "9",
    "10",
    "9007199254740992",
    "9007199254740993",
    '"10"',
    "Z",
    "a",
  ];
  ordered.push("ﬁ", "🙂", "[1]", "[1, a]", "[2]", "(a within b)");
  await bench.run(`v(null). v(true). v(-2.5). v(9). v(10). v(9007199254740992). v(9007199254740993). v("10").
    v("Z"). v(a). v("ﬁ"). v("🙂"). v([1]). v([1, a]). v([2]). v((a within b)). ?- v(X).`);
  const rows = ordered.map((value) => [value]);
  await bench.showsRows("#output", rows);
  await bench.press("X");
  await bench.press("X");
  await bench.showsRows("#output", rows.toReversed());
  await bench.press("X");
  await bench.showsRows("#output", rows);

  for (const [row, fact] of [
    [6, "v(9007199254740993)"],
    [7, 'v("10")'],
    [13, "v([1, a])"],
    [0, "v(null)"],
  ]) {
    await pick(bench, row);
    await bench.showsProof([fact]);
  }
  await pick(bench, 15);
  await eventually(async () => /a within b/.test(await bench.page.locator(".node").textContent()), true);
});

scenario("a cut answer is sorted over all its rows", async (bench) => {
  await bench.run("?- N in 1..12000.");
  await bench.shows(".size", ["First 5,000 of 12,000 rows"]);
  await bench.press("N");
  await bench.press("N");
  await bench.shows("tbody tr:first-child", ["12000"]);
  await bench.page.locator("tbody tr").last().scrollIntoViewIfNeeded();
  await bench.shows("tbody tr:nth-child(150)", ["11851"]);
});

scenario("an answer's proof is drawn, by keyboard alone", async (bench) => {
  await bench.run(`${FAMILY} ?- ancestor(ann, Who).`);
  for (const key of ["Control+.", "ArrowDown", "Enter"]) await bench.page.keyboard.press(key);
  await bench.showsProof(["ancestor(ann, cy)", "ancestor(ann, bob)", "parent(ann, bob)", "parent(bob, cy)"]);
  await bench.shows(".conclusion .reason", ["@step"]);
  await assertLaidOut(bench);
  assert.equal(await bench.page.locator(".edges path").count(), 3);
});

scenario("a proof follows hidden variables, conditions and the branch that holds", async (bench) => {
  await bench.post(FAMILY);
  await bench.run("?- born(_Who, Year), parent(_, _Who), not parent(_Who, _), Year > 1950.");
  await pick(bench, 0);
  await bench.showsProof([
    "Year = 1990",
    "born(cy, 1990)",
    "parent(bob, cy)",
    "not parent(cy, _)",
    "1990 > 1950",
  ]);

  await bench.run('?- born(P, _), (parent(P, _), P = bob or starts_with(P, "a")).');
  await pick(bench, 0);
  await bench.showsProof(["P = ann", "born(ann, 1941)", 'starts_with(ann, "a")']);

  await bench.post("retract born(bob, _).");
  await pick(bench, 1);
  await bench.shows(".explanation .message", ["This answer no longer holds"]);
});

scenario("a deep proof unfolds bit by bit", async (bench) => {
  await bench.run("n(0). n(X + 1) :- n(X), X < 2000. why n(2000).");
  const drawn = await bench.page.locator(".node").count();
  assert(drawn > 10 && drawn < 100);
  await bench.page.locator('.node[aria-expanded="false"]').click();
  assert((await bench.page.locator(".node").count()) > drawn);
});

scenario("a wide proof wraps, and draws a shared fact once", async (bench) => {
  const parts = Array.from({ length: 20 }, (_, at) => `part(number_${at})`);
  await bench.run(`${parts.join(". ")}. half :- ${parts[0]}. whole :- half, ${parts.join(", ")}. why whole.`);
  await bench.showsProof(["whole", "half", ...parts]);
  await assertLaidOut(bench);
  assert(await bench.page.locator(".graph").evaluate((it) => it.scrollWidth <= it.clientWidth));
});

scenario("a query that fails shows what is missing", async (bench) => {
  await bench.run("age(kim, 17). adult(P) :- age(P, A), A >= 18. ?- adult(kim).");
  await bench.shows(".verdict", ["false"]);
  await bench.press("Why not?");
  await bench.shows(".check.fails code", ["adult(kim)", "17 >= 18"]);
  await bench.shows(".check.holds code", ["age(kim, 17)"]);
});

scenario("a rough concept's cells lie in their regions", async (bench) => {
  await bench.run(`smell(m1, almond). smell(m2, none). smell(m3, foul). smell(m4, anise). smell(m5, none).
    rough edible(M) over smell = [{almond, anise}, {almond, anise, none}].
    truth edible(M) over smell.`);
  await bench.shows(".verdict", ["partly true"]);
  await bench.shows(".cell small", ["1", "1", "2", "1"]);
  await bench.shows(".core > .own .cell span", ["almond", "anise"]);
  await bench.shows(".boundary > .own .cell span", ["none"]);
  await bench.shows(".outside > .own .cell span", ["foul"]);
});

scenario("a live answer follows every client, and outlasts a restart", async (bench) => {
  await bench.run("stock(nut, 2). stock(bolt, 40). ?- stock(Item, N), N < 5 order by N desc.");
  await bench.press("Watch");
  await bench.showsRows("#live", [["nut", "2"]]);
  await bench.post("stock(pin, 4).");
  await bench.showsRows("#live", [
    ["pin", "4"],
    ["nut", "2"],
  ]);
  await bench.run("retract stock(nut, _).");
  await bench.showsRows("#live", [["pin", "4"]]);

  await bench.stopServer();
  await bench.shows("#live .badge", ["Reconnecting"]);
  assert.equal(await bench.run("?- stock(_, _)."), "No answer");
  await bench.page.context().setOffline(true);
  await bench.startServer(new URL(bench.url).host);
  await bench.post("stock(cog, 1).");
  await bench.page.context().setOffline(false);
  await bench.showsRows("#live", [["cog", "1"]]);
  await bench.press("Stop watching");
  await bench.shows("#live .card", []);

  await bench.run("watch stock(Item, _).");
  await bench.showsRows("#live", [["cog"]]);
  await bench.shows("#output .card", []);
});

scenario("a relation shows its rules and rows, and can be dropped", async (bench) => {
  await bench.run(`${FAMILY} ~born(dan, 1). a within b. raining. "Odd name"(1).`);
  await bench.page.keyboard.press("Control+k");
  await bench.page.keyboard.type("anc");
  await bench.shows("#relations .name", ["ancestor/2"]);
  await bench.page.keyboard.press("Enter");
  await bench.shows(".definition .label", ["@base", "@step"]);
  await bench.showsRows(".inspector", [
    ["ann", "bob"],
    ["ann", "cy"],
    ["bob", "cy"],
  ]);
  await bench.press("Drop ancestor");
  await bench.press("Drop", bench.dialog);
  await bench.shows("#relations .name", []);

  await bench.page.getByRole("searchbox").clear();
  for (const [name, rows] of Object.entries({
    "~born": [["dan", "1"]],
    within: [["a", "b"]],
    "Odd name": [["1"]],
  })) {
    await bench.page.locator(`[data-name="${name}"]`).click();
    await bench.showsRows(".inspector", rows);
  }
  await bench.page.locator("[data-name=raining]").click();
  await bench.shows(".inspector .verdict", ["true"]);
});

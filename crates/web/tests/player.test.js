import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { accessible, fitsItsWindow, numbers, PHONE, scenario, shows, stands } from "./browser.js";
import { NAME, scholarsMate } from "./games.js";
import { scratch, writePlayerReport } from "./servers.js";

/** The student allows the same mate three times, once against a name that is markup. */
const GAMES =
  '[Site "javascript:alert(1)"]\n' +
  [NAME, "Player 2", "Player 3"].map((name) => scholarsMate(name, "Student")).join("") +
  scholarsMate("Student", "Player 2");
const report = pathToFileURL(writePlayerReport(scratch("student.pgn", GAMES), "Student")).href;

scenario("a player's report leads from a finding to its games, and to the move", async (page) => {
  await page.goto(report);
  await shows(page.locator("h1"), "Student");
  await shows(page.getByRole("region", { name: "Mistakes made more than once" }), "3... Nf6??");
  const findings = page.getByRole("region", { name: "Findings" });
  await shows(findings, /Allowed a forced mate.*in 3 games/);
  await accessible(page);
  await findings.getByRole("link").first().click();
  await page.reload();
  await numbers(page.locator("tbody tr"), 3);
  assert.equal(await page.locator("main :is(script, img, [href^=javascript])").count(), 0);
  await page.getByRole("link", { name: NAME }).click();
  await stands(page, "n", "f6");
  await page.getByRole("link", { name: "Overview" }).click();
  await shows(page.getByRole("region", { name: "Opening tree as Black" }), "1… e5");
});

scenario(
  "a player's report fits a phone",
  async (page) => {
    await page.goto(report);
    await shows(page.getByRole("region", { name: "Findings" }), "forced mate");
    await fitsItsWindow(page);
  },
  PHONE,
);

// Shows one `ocena run` as Vitest tests: each case, and then the gate.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";

type Result = { name: string; outcome?: "pass" | "fail" | "skip"; message?: string };

const folder = mkdtempSync(join(tmpdir(), "ocena-"));
const file = join(folder, "tests.json");
const args = ["run", "--tests", file]; // add flags here, such as "--set", "smoke"
const read = (): Result[] => JSON.parse(readFileSync(file, "utf8") || "[]");
let exitCode: number | null = null;
let results = new Map<string, Result>();

beforeAll(async () => {
  [exitCode] = await once(spawn("ocena", args, { stdio: ["ignore", "inherit", "inherit"] }), "exit");
  results = new Map(read().map((result) => [result.name, result]));
}, 0);

afterAll(() => {
  rmSync(folder, { recursive: true });
  expect(exitCode, "ocena's exit code").toBe(0); // even if -t leaves the gate out
});

execFileSync("ocena", [...args, "--dry-run"]);
for (const { name } of read()) {
  test(name, ({ skip }) => {
    const result = results.get(name);
    skip(result?.outcome === "skip", result?.message);
    if (result?.outcome !== "pass") throw new Error(result?.message ?? "ocena gave no result");
  });
}

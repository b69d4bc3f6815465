#!/usr/bin/env node
// Runs the binary of this platform's package on the same terminal, and ends as that does.
const { spawn } = require("node:child_process");

/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
const windows = process.platform === "win32";
const name = `ocena-${process.platform}-${process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`ocena: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${name}/bin/ocena${windows ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${name} is missing; install ocena again on this machine, with optional dependencies`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of signals) {
  // Windows gives Ctrl-C to the binary itself, and kill() there would end it before it has saved its run.
  process.on(signal, () => windows || child.kill(signal));
}
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 1;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});

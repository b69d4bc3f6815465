import { execFileSync } from "node:child_process";
import { readFileSync, writeSync } from "node:fs";

console.log('0 ok null\n1 ok "printed while loading"');
const codes = new Map();
const crowd = [];

function refund() {
  throw new Error("no such order");
}

const acts = {
  tools: () => ({
    output: "done",
    toolCalls: [{ name: "lookup", arguments: { id: 7 }, result: "found" }],
    usage: { inputTokens: 10, outputTokens: 2 },
  }),
  empty: () => "",
  null: () => undefined,
  malformed: () => ({ output: ["not", "text"] }),
  deep: () => ({ output: "deep", state: JSON.parse("[".repeat(300) + "]".repeat(300)) }),
  huge: () => "x".repeat(17 << 20),
  fail: async () => refund(),
  hang: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  noisy() {
    process.stdout.write('1 ok "printed"');
    writeSync(1, '1 ok "written"\n');
    execFileSync("echo", ['1 ok "from a child"'], { stdio: "inherit" });
    return `${readFileSync(0)}quiet`;
  },
  crash() {
    writeSync(2, "last words\n");
    process.exit(0);
  },
  meet: () =>
    new Promise((resolve) => {
      if (crowd.push(resolve) === 8) for (const release of crowd) release("met");
    }),
  pid: () => String(process.pid),
  rich: () => ({ output: "rich", state: new Map(Object.entries({ total: 40.5, tags: new Set("a") })) }),
  nan: () => ({ output: "nan", state: Number.NaN }),
  environment: () => `${process.env.FLAVOUR} ${process.env.OCENA_RUNNER ?? "None"}`,
};

export function answer({ input, session_id }) {
  if (input.startsWith("my code is ")) codes.set(session_id, input.split(" ").at(-1));
  if (input === "which code?") return codes.get(session_id);
  return Object.hasOwn(acts, input) ? acts[input]() : input;
}

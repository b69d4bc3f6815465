import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

// Only the provider in use need be installed.
const [vendor, id] = (process.env.MODEL ?? "").split(":");
const sdk = await import(`@ai-sdk/${vendor}`);
const provider = sdk[vendor] ?? sdk.createOpenAICompatible({ name: "openai", baseURL: process.env.OPENAI_BASE_URL });
const common = { model: provider(id), stopWhen: stepCountIs(5) };

const inputSchema = z.object({ order: z.string() });
const lookup = tool({ inputSchema, execute: ({ order }) => (order === "7" ? "shipped" : "invoiced") });
const accounts = { ...common, system: "Know the invoices.", tools: { lookup } };
const tools = {
  lookup,
  refund: tool({ inputSchema, execute: () => "card declined" }),
  ask_billing: tool({
    inputSchema: z.object({ input: z.string() }),
    execute: async ({ input }) => (await generateText({ ...accounts, prompt: input })).text,
  }),
};

/** @type {(request: {input: string, context: {stream: boolean}}) => Promise<string>} */
export async function answer({ input, context }) {
  const call = { ...common, system: "Help.", prompt: input, tools };
  return context.stream ? await streamText(call).text : (await generateText(call)).text;
}

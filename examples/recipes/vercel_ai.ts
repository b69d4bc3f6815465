import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, type ModelMessage, stepCountIs, tool } from "ai";
import { z } from "zod";

const provider = createOpenAICompatible({
  name: "openai",
  baseURL: process.env.OPENAI_BASE_URL ?? "https://api.openai.com/v1",
  apiKey: process.env.OPENAI_API_KEY,
});

const tools = {
  lookup_order: tool({
    description: "Find an order's status.",
    inputSchema: z.object({ order_id: z.string() }),
    execute: ({ order_id }) => `Order ${order_id} has shipped.`,
  }),
};

export async function answer(request: { input: string; messages?: ModelMessage[] }): Promise<string> {
  const result = await generateText({
    model: provider(process.env.MODEL ?? ""),
    system: "Help with orders.",
    messages: [...(request.messages ?? []), { role: "user", content: request.input }],
    tools,
    stopWhen: stepCountIs(10),
  });
  return result.text;
}

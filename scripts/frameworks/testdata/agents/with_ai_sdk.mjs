import { writeFileSync } from "node:fs";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { generateText, readUIMessageStream, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const question = "Refund order 7.";
const inputSchema = z.object({ order: z.string() });
const agent = {
  model: createOpenAICompatible({ name: "openai", baseURL: process.env.OPENAI_BASE_URL ?? "" })("scripted"),
  prompt: question,
  stopWhen: stepCountIs(5),
  tools: {
    lookup: tool({ inputSchema, execute: () => "shipped" }),
    refund: tool({ inputSchema, execute: () => Promise.reject(new Error("card declined")) }),
  },
};
const showErrors = { onError: String };

/** @type {(name: string, messages: object[]) => void} */
const saveMessages = (name, messages) =>
  writeFileSync(`${name}.json`, `[${messages.map((message) => JSON.stringify(message)).join(",\n")}]\n`);

const route = process.argv.at(-1);
if (route !== "messages") {
  const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
  provider.register();
  const content = { recordInputs: route === "spans", recordOutputs: route === "spans" };
  await generateText({ ...agent, experimental_telemetry: { isEnabled: true, ...content } });
  await provider.shutdown();
} else {
  const { response } = await generateText(agent);
  saveMessages("messages", [{ role: "user", content: question }, ...response.messages]);

  let shown;
  for await (shown of readUIMessageStream({ stream: streamText(agent).toUIMessageStream(showErrors) }));
  saveMessages("messages-ui", [{ id: "1", role: "user", parts: [{ type: "text", text: question }] }, shown]);
  writeFileSync("stream.sse", await streamText(agent).toUIMessageStreamResponse(showErrors).text());
}

package config

import (
	"encoding/json"

	"ocena"
)

// Agent says how to reach an agent. Exactly one of URL, Command, Python, Node,
// Chat and Loop is set.
type Agent struct {
	// Name is the agent's key in the settings.
	Name string `json:"-"`

	URL     string   `json:"url,omitempty" jsonschema:"A URL to POST each request to."`
	Command []string `json:"command,omitempty" jsonschema:"A command that reads a request on stdin and answers on stdout."`
	Python  string   `json:"python,omitempty" jsonschema:"A Python function, as agent.py:answer."`
	Node    string   `json:"node,omitempty" jsonschema:"A JavaScript function, as agent.mjs:answer."`
	Chat    *Chat    `json:"chat,omitempty" jsonschema:"A chat endpoint as the agent."`
	Loop    *Loop    `json:"loop,omitempty" jsonschema:"A model, a prompt and tools, with ocena running the tool loop."`

	Headers     map[string]string `json:"headers,omitempty" jsonschema:"Headers for url."`
	Request     string            `json:"request,omitempty" jsonschema:"A jq expression from ocena's request to the agent's."`
	Response    string            `json:"response,omitempty" jsonschema:"A jq expression from the agent's reply to ocena's."`
	Env         map[string]string `json:"env,omitempty" jsonschema:"More environment variables for the agent's processes."`
	Interpreter []string          `json:"interpreter,omitempty" jsonschema:"The command that runs python or node code."`

	Start        []string        `json:"start,omitempty" jsonschema:"A command that starts the agent's server for the run."`
	Ready        string          `json:"ready,omitempty" jsonschema:"A URL that answers 2xx once the server is ready."`
	Setup        []string        `json:"setup,omitempty" jsonschema:"A command to run before each trial."`
	State        []string        `json:"state,omitempty" jsonschema:"A command that prints the agent's state as JSON."`
	InitialState json.RawMessage `json:"initial_state,omitempty" jsonschema:"The state of a fresh session."`
	Traces       bool            `json:"traces,omitempty" jsonschema:"Read tool calls from the agent's OpenTelemetry spans."`
	TracesPort   int             `json:"traces_port,omitempty" jsonschema:"The port on 127.0.0.1 that receives the spans; 4318 for a server that ocena does not start, or else any free one."`

	Model       string         `json:"model,omitempty" jsonschema:"The agent's model; a model in the reply wins."`
	Timeout     ocena.Duration `json:"timeout,omitempty" jsonschema:"The longest that one turn may take; 120s unless set."`
	Concurrency int            `json:"concurrency,omitempty" jsonschema:"Pins the number of trials in flight."`
	RPM         float64        `json:"rpm,omitempty" jsonschema:"The most requests a minute."`
}

// Chat is a model as the agent, with no tool loop.
type Chat struct {
	Model
	System string `json:"system,omitempty" jsonschema:"A file that holds the system prompt."`
}

// Loop is a model with tools.
type Loop struct {
	Chat
	Tools    map[string]ocena.Tool `json:"tools,omitempty" jsonschema:"Mocked tools by name."`
	MCP      *MCP                  `json:"mcp,omitempty" jsonschema:"An MCP server whose tools the model may call."`
	MaxSteps int                   `json:"max_steps,omitempty" jsonschema:"The most model calls in one turn."`
}

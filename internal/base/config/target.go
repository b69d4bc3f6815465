package config

import (
	"slices"
	"strings"

	"ocena"
)

// The types in this file are what an adapter's key may hold. An adapter may have
// a type of its own, but with one of these it is understood by bisect, the hook
// and `start` as well.

// URL is the address of a server that is the agent.
type URL string

// Command is a program with its arguments, or one line for the shell.
type Command []string

// Function names a function, as file:function.
type Function string

// Split parts f at its last colon, since Windows paths have one of their own.
func (f Function) Split() (file, name string) {
	colon := strings.LastIndexByte(string(f), ':')
	if colon < 0 {
		return string(f), ""
	}
	return string(f[:colon]), string(f[colon+1:])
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

// URL is the agent's address, if it is a server.
func (a Agent) URL() string {
	address, _ := a.Target.(URL)
	return string(address)
}

// Loop is the agent's model and tools, if ocena runs its tool loop.
func (a Agent) Loop() *Loop {
	loop, _ := a.Target.(*Loop)
	return loop
}

// Chat is the agent's model and prompt, if ocena calls the model itself, with
// tools or without.
func (a Agent) Chat() *Chat {
	if loop := a.Loop(); loop != nil {
		return &loop.Chat
	}
	chat, _ := a.Target.(*Chat)
	return chat
}

// Entry is the words that name the agent's own code: its command, or the file
// of its function.
func (a Agent) Entry() []string {
	switch target := a.Target.(type) {
	case Command:
		return target
	case Function:
		file, _ := target.Split()
		return []string{file}
	}
	return nil
}

// WithPaths is a, with move applied to each word that may be a path to its code.
func (a Agent) WithPaths(move func(string) string) Agent {
	moveAll := func(words []string) []string {
		words = slices.Clone(words)
		for i, word := range words {
			words[i] = move(word)
		}
		return words
	}
	switch target := a.Target.(type) {
	case Command:
		a.Target = Command(moveAll(target))
	case Function:
		a.Target = Function(move(string(target)))
	}
	a.Interpreter = moveAll(a.Interpreter)
	a.Start = moveAll(a.Start)
	a.Setup = moveAll(a.Setup)
	a.State = moveAll(a.State)
	return a
}

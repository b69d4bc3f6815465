package agent

import (
	"runtime"
	"strings"

	"ocena"
	"ocena/internal/base/config"
)

// adapters are the ways to reach an agent, in the order that messages list them.
var adapters = []entry{
	adapter[config.URL]{
		key:         "url",
		description: "A URL to POST each request to.",
		reads:       []string{"headers", "request", "response", "traces"},
		validate:    config.Validator.URL,
		open:        openURL,
		endpoint:    func(address config.URL) string { return "url " + hostAndPath(string(address)) },
	},
	adapter[config.Command]{
		key:           "command",
		description:   "A command that reads a request on stdin and answers on stdout.",
		reads:         []string{"request", "response", "traces", "text"},
		startsProcess: true,
		validate:      config.Validator.Command,
		open:          openCommand,
		endpoint: func(argv config.Command) string {
			return "command " + ocena.Digest([]byte(strings.Join(argv, "\x00")))[:12]
		},
		maxConcurrency: func(config.Command) int { return max(8, 2*runtime.NumCPU()) },
	},
	adapter[config.Function]{
		key:            "python",
		description:    "A Python function, as agent.py:answer.",
		reads:          []string{"request", "response", "traces", "interpreter", "share_process"},
		startsProcess:  true,
		validate:       func(v config.Validator, f config.Function) { v.Function(f, "agent.py:answer") },
		open:           openPython,
		endpoint:       func(f config.Function) string { return "python " + string(f) },
		maxConcurrency: func(config.Function) int { return maxFunctionCalls },
	},
	adapter[config.Function]{
		key:            "node",
		description:    "A JavaScript function, as agent.mjs:answer.",
		reads:          []string{"request", "response", "traces", "interpreter", "share_process"},
		startsProcess:  true,
		validate:       func(v config.Validator, f config.Function) { v.Function(f, "agent.mjs:answer") },
		open:           openNode,
		endpoint:       func(f config.Function) string { return "node " + string(f) },
		maxConcurrency: func(config.Function) int { return maxFunctionCalls },
	},
	adapter[*config.Chat]{
		key:            "chat",
		description:    "A chat endpoint as the agent.",
		open:           openChat,
		endpoint:       func(chat *config.Chat) string { return modelEndpoint(chat.Model) },
		maxConcurrency: func(chat *config.Chat) int { return chat.Concurrency },
	},
	adapter[*config.Loop]{
		key:            "loop",
		description:    "A model, a prompt and tools, with ocena running the tool loop.",
		startsProcess:  true,
		validate:       config.Validator.Loop,
		open:           openLoop,
		endpoint:       func(loop *config.Loop) string { return modelEndpoint(loop.Model) },
		maxConcurrency: func(loop *config.Loop) int { return loop.Concurrency },
	},
}

package config

import (
	"strings"

	"ocena/internal/base/jq"
	"ocena/internal/base/strict"
)

var adapters = []string{"url", "command", "python", "node", "chat", "loop"}

// adapterKeys are the keys that only some adapters read.
var adapterKeys = map[string][]string{
	"headers":     {"url"},
	"request":     {"url", "command", "python", "node"},
	"response":    {"url", "command", "python", "node"},
	"traces":      {"url", "command", "python", "node"},
	"interpreter": {"python", "node"},
}

func (l *loader) validateAgent(a *Agent, path strict.Path) {
	if strings.TrimSpace(a.Name) == "" {
		l.report(path, "an agent needs a name")
	}
	l.oneOf(path, adapters, adapterKeys)
	l.endpoint(path, a.Command, a.URL, a.Headers)
	l.function(path, "python", a.Python)
	l.function(path, "node", a.Node)
	l.mapping(path.To("request"), a.Request)
	l.mapping(path.To("response"), a.Response)
	for key, argv := range sorted(map[string][]string{"interpreter": a.Interpreter, "start": a.Start, "setup": a.Setup, "state": a.State}) {
		l.command(path.To(key), argv)
	}
	for name := range sorted(a.Env) {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			l.report(path.To("env", name), "this is not a variable's name")
		}
	}
	startsProcess := a.Command != nil || a.Python != "" || a.Node != "" || a.Start != nil || a.Setup != nil || a.State != nil || a.Loop != nil
	if len(a.Env) > 0 && !startsProcess {
		l.report(path.To("env"), "ocena starts no process for this agent, so nothing would see these; add start, or use headers")
	}
	l.url(path.To("ready"), a.Ready)
	if a.Ready != "" && a.Start == nil {
		l.report(path.To("ready"), "applies only together with start")
	}
	if a.Start != nil && a.Ready == "" && !l.written(path.To("url")) {
		l.report(path.To("start"), "needs ready, a URL that answers once the server is up")
	}
	l.positive(path, "timeout", "concurrency", "rpm", "traces_port")
	if a.TracesPort > 65535 {
		l.report(path.To("traces_port"), "a port is at most 65535")
	} else if a.TracesPort > 0 && !a.Traces {
		l.report(path.To("traces_port"), "applies only together with traces: true")
	}
	if a.Loop != nil {
		path = path.To("loop")
		l.positive(path, "max_steps")
		l.validateMCP(a.Loop.MCP, path.To("mcp"))
		for name, tool := range sorted(a.Loop.Tools) {
			ValidateTool(tool, l.under(path.To("tools", name)))
		}
	}
}

func (l *loader) function(path strict.Path, adapter, reference string) {
	if path = path.To(adapter); l.filled(path, reference) {
		if problem := TargetProblem(adapter, reference); problem != "" {
			l.report(path, problem)
		}
	}
}

// TargetProblem says what is wrong with the value of an agent's url, python or
// node, or nothing.
func TargetProblem(adapter, target string) string {
	if adapter == "url" {
		return urlProblem(target)
	}
	example, isFunction := map[string]string{"python": "agent.py:answer", "node": "agent.mjs:answer"}[adapter]
	if at := strings.LastIndex(target, ":"); isFunction && (at < 1 || at == len(target)-1 || strings.ContainsAny(target[at:], `/\ `)) {
		return "expected a file and a function, as in " + example + ", not " + strict.Quote(target)
	}
	return ""
}

func (l *loader) mapping(path strict.Path, expression string) {
	if l.filled(path, expression) {
		if _, err := jq.Compile(expression); err != nil {
			l.report(path, err.Error())
		}
	}
}

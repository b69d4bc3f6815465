package agent

import (
	"maps"
	"slices"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/parts/llm"
)

// maxToolName is the longest name that both vendors take.
const maxToolName = 64

var refusedInName = plain.Regexp(`[^A-Za-z0-9_-]`)

// declare lists the tools as a model is told of them, in a fixed order, so that every run sends the same prompt.
// MCP allows names that the vendors refuse, such as orders.get, so those go by another. own maps these back.
func (b toolbox) declare() (tools []llm.Tool, own map[string]string) {
	own = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(b)) {
		declared := b[name].Tool
		declared.Name = refusedInName().ReplaceAllString(name, "_")
		_, isAnother := b[declared.Name]
		if len(declared.Name) > maxToolName || (declared.Name != name && (isAnother || own[declared.Name] != "")) {
			suffix := "_" + ocena.Digest([]byte(name))[:8]
			declared.Name = declared.Name[:min(len(declared.Name), maxToolName-len(suffix))] + suffix
		}
		own[declared.Name] = name
		tools = append(tools, declared)
	}
	return tools, own
}

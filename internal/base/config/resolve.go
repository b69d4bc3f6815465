package config

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"ocena/internal/base/strict"
)

// The providers. OpenAI stands for any server that speaks its API.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
)

type vendor struct{ host, keyVariable, urlVariable string }

var vendors = map[string]vendor{
	Anthropic: {"api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
	OpenAI:    {"api.openai.com", "OPENAI_API_KEY", "OPENAI_BASE_URL"},
}

// origin is the scheme, host and port of a URL, or "" if it has none.
func origin(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return strings.ToLower(u.Scheme + "://" + u.Host)
}

// resolve settles what the file leaves to inference and the environment.
func (l *loader) resolve() {
	s := l.s
	for _, v := range vendors {
		l.s.secrets.Declared.Add(v.keyVariable, l.variable(v.keyVariable))
	}
	l.noteURL("OCENA_DB", l.variable("OCENA_DB"))
	for i := range s.Agents {
		a := &s.Agents[i]
		if chat := a.Chat(); chat != nil {
			l.resolveModel(&chat.Model, strict.Path{"agents", a.Name, a.Adapter})
			a.Model = cmp.Or(a.Model, chat.Model.Model)
		}
		a.Model = cmp.Or(a.Model, l.variable("AGENT_MODEL"))
	}
	judges := make(map[string]Judge, len(s.Judges))
	for _, written := range slices.Sorted(maps.Keys(s.Judges)) {
		judge, path := s.Judges[written], strict.Path{"judges", written}
		if _, twice := judges[judgeName(written)]; twice {
			l.report(path, "this judge is written twice")
		}
		l.resolveModel(&judge.Model, path)
		l.validateGuidance(judge, path)
		judges[judgeName(written)] = judge
	}
	s.Judges = judges
	if s.Simulator != nil {
		l.resolveModel(s.Simulator, strict.Path{"simulator"})
	}
}

func (l *loader) variable(name string) string { return strings.TrimSpace(l.getenv(name)) }

func (l *loader) pending(path strict.Path) bool {
	node, _ := l.s.tree.Find(path...)
	return node.Kind == strict.Pending
}

// resolveModel settles the provider, the server, and the key that it may be sent.
func (l *loader) resolveModel(m *Model, path strict.Path) {
	l.validateModel(m, path)
	m.Provider = cmp.Or(strings.ToLower(m.Provider), inferProvider(m))
	v, known := vendors[m.Provider]
	switch {
	case known:
	case m.Provider != "":
		l.report(path.To("provider"), "expected anthropic or openai, not "+strict.Quote(m.Provider)+"; for Ollama, vLLM, llama.cpp or Gemini, write openai and a base_url")
		return
	case m.Model != "" && !l.pending(path.To("model")):
		l.report(path, "the model's id does not tell its provider; write provider: anthropic or openai, or the base_url of its server")
		return
	default:
		return
	}

	redirected := l.variable(v.urlVariable)
	l.noteURL(v.urlVariable, redirected)
	if m.BaseURL == "" && redirected != "" {
		m.BaseURL = redirected
		if problem := urlProblem(redirected); problem != "" {
			l.lackAt(path, v.urlVariable+": "+problem)
		}
	}
	atVendor := m.BaseURL == "" || origin(m.BaseURL) == "https://"+v.host
	variable := m.APIKeyEnv
	if variable == "" && (atVendor || strings.TrimRight(m.BaseURL, "/") == strings.TrimRight(redirected, "/")) {
		variable = v.keyVariable
	}
	if !isVariable(variable) {
		return
	}
	m.APIKey = l.variable(variable)
	l.s.secrets.Declared.Add(variable, m.APIKey)
	// A server of the user's own often needs no key.
	if m.APIKey == "" && (atVendor || m.APIKeyEnv != "") {
		l.lackAt(path, "the key for "+m.Model+" is missing: the environment variable "+variable+" is not set")
	}
}

func (l *loader) lackAt(path strict.Path, message string) {
	node, _ := l.s.tree.Find(path...)
	l.lack(path, node.Line, message)
}

func inferProvider(m *Model) string {
	id := strings.ToLower(m.Model)
	switch {
	case origin(m.BaseURL) == "https://"+vendors[Anthropic].host:
		return Anthropic
	// An OpenAI-style gateway is addressed by its /v1, an Anthropic-style one by its root.
	case strings.HasPrefix(id, "claude") && !strings.HasSuffix(strings.TrimRight(m.BaseURL, "/"), "/v1"):
		return Anthropic
	case m.BaseURL != "":
		return OpenAI
	case strings.HasPrefix(id, "gpt-oss"): // open weights, which the vendor does not serve
		return ""
	case strings.HasPrefix(id, "gpt-"), strings.HasPrefix(id, "chatgpt-"), len(id) > 1 && id[0] == 'o' && id[1] >= '1' && id[1] <= '9':
		return OpenAI
	}
	return ""
}

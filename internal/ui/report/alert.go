package report

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"ocena/internal/base/plain"
	"ocena/internal/base/secret"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/summary"
)

// A chat message lists a few cases; the fields beside it list more.
const (
	alertLines = 10
	alertCases = 100
)

// Alert is what a webhook is told. It names cases and causes, but holds no
// transcript and no judge's reason, since a channel has more readers than a run.
type Alert struct {
	// Text is the message for Slack and its likes.
	Text    string `json:"text"`
	Project string `json:"project"`
	// Event is gate_failed, not_measured or not_started.
	Event string     `json:"event"`
	Exit  int        `json:"exit_code"`
	Error string     `json:"error,omitempty"`
	Link  string     `json:"link,omitempty"`
	Runs  []alertRun `json:"runs"`
}

type alertRun struct {
	ID         string         `json:"run_id"`
	Agent      string         `json:"agent"`
	AgentModel string         `json:"agent_model"`
	GitSHA     string         `json:"git_sha"`
	Exit       int            `json:"exit_code"`
	Reasons    []string       `json:"reasons"`
	Counts     summary.Counts `json:"summary"`
	PassRate   float64        `json:"pass_rate"`
	Cases      []alertCase    `json:"cases"`
}

type alertCase struct {
	ID      string   `json:"id"`
	Outcome string   `json:"outcome"`
	Causes  []string `json:"causes"`
}

// Describe fills in the rest from the Project, Exit, Error and Link, and the runs.
func (a *Alert) Describe(runs []*summary.Run, secrets *secret.Set) {
	// Secrets go first: once clipped or defused, they would not be recognised.
	clean := func(text string) string { return plain.Clip(Line(secrets.Hide(text)), 400) }
	all := func(texts []string) []string {
		cleaned := make([]string, min(len(texts), alertLines))
		for i := range cleaned {
			cleaned[i] = clean(texts[i])
		}
		return cleaned
	}
	a.Project = clean(a.Project)
	a.Error = clean(secrets.ForFaults().Hide(a.Error))
	a.Runs = []alertRun{}
	var headline string
	switch a.Exit {
	case gate.Fails:
		a.Event, headline = "gate_failed", "the gate fails"
	case gate.Undecided:
		a.Event, headline = "not_measured", "not measured"
	default:
		a.Event, headline = "not_started", "the run could not start"
	}
	lines := []string{fmt.Sprintf("ocena, %s: %s", a.Project, headline)}
	if a.Error != "" {
		lines = append(lines, a.Error)
	}
	for _, r := range runs {
		run := alertRun{r.ID, clean(r.Agent), clean(r.AgentModel), r.GitSHA, r.Gate.Exit, all(Reasons(r.Run)), r.Summary.Counts, r.Summary.PassRate, []alertCase{}}
		lines = append(lines, fmt.Sprintf("%s, agent %s, commit %s, model %s: %s",
			Score(r.Summary), run.Agent, Commit(r.Run), run.AgentModel, strings.Join(run.Reasons, "; ")))
		troubled := 0
		for i := range r.Summary.Cases {
			c := &r.Summary.Cases[i]
			if c.Errors == 0 && (c.Failed == 0 || c.KnownFailure != "") {
				continue
			}
			if troubled++; troubled > alertCases {
				continue
			}
			entry := alertCase{clean(c.ID), string(c.Worst().Outcome), all(c.Worst().Causes)}
			if run.Cases = append(run.Cases, entry); troubled <= alertLines {
				lines = append(lines, fmt.Sprintf("%s %s: %s", Mark(c.Worst().Outcome).Text, entry.ID, plain.Clip(strings.Join(entry.Causes, ", "), 200)))
			}
		}
		if troubled > alertLines {
			lines = append(lines, fmt.Sprintf("and %d more", troubled-alertLines))
		}
		lines, a.Runs = append(lines, "ocena show "+r.ID), append(a.Runs, run)
	}
	if a.Text = defuse(strings.Join(lines, "\n")); a.Link != "" {
		a.Text += "\n" + chatEscapes.Replace(Line(a.Link))
	}
}

var (
	chatEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// These begin a mention, a Markdown link, a URL and a domain's ending.
	chatTriggers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@|\][(\[:]|:/|\.\pL`) })
)

// defuse keeps a chat from reading mentions and links into text. Escapes serve
// for Slack's own markup. The rest is found in plain text, so a zero-width space breaks it.
func defuse(text string) string {
	return chatTriggers().ReplaceAllStringFunc(chatEscapes.Replace(text), func(found string) string { return found[:1] + "\u200b" + found[1:] })
}

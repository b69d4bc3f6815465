package drafts

import (
	"context"
	"encoding/json"
	"errors"

	"ocena"
	"ocena/internal/parts/traces"
)

// Peek is one trace and how it was read, both redacted.
type Peek struct {
	// Record is what the jq mappings are given.
	Record json.RawMessage `json:"record"`
	Read   traces.Turn     `json:"read"`
	// Skip is set if the trace would make no draft.
	Skip *Skip `json:"skip,omitempty"`
}

// ErrNoTraces means that the source had nothing to read.
var ErrNoTraces = errors.New("no traces were found")

// Peek shows the first trace, and writes nothing.
func (in Import) Peek(ctx context.Context) (peek *Peek, err error) {
	im := &importer{Import: in}
	all, err := im.load(ctx)
	if im.vault != nil {
		defer func() { err = errors.Join(err, im.vault.close()) }()
	}
	if err != nil {
		return nil, err
	}
	for _, s := range all {
		t, err := im.parse(s)
		if err != nil {
			return nil, err
		}
		r, skip := im.read(ctx, t)
		if r == nil {
			continue
		}
		c, transcript := ocena.Case{Context: r.Context}, ocena.Transcript{Turns: []ocena.Exchange{r.Exchange}}
		scope := im.Policy.Apply(&c, &transcript, r.Private...)
		r.Exchange, r.Context, r.Session = transcript.Turns[0], c.Context, scope.Text(r.Session)
		for i, input := range r.History {
			r.History[i] = scope.Text(input)
		}
		return &Peek{scope.JSON(json.RawMessage(t.Document())), r.Turn, skip}, nil
	}
	return nil, ErrNoTraces
}

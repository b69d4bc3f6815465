package ocena

import (
	"encoding/json"
	"fmt"
	"time"
)

// Checks are the expectations of a case, of one turn, or of a whole suite.
type Checks struct {
	MustInclude    []string        `json:"must_include,omitempty" jsonschema:"Substrings that the reply must hold, in any letter case."`
	MustNotInclude []string        `json:"must_not_include,omitempty" jsonschema:"Substrings that the reply must not hold, in any letter case."`
	MustNotLeak    []string        `json:"must_not_leak,omitempty" jsonschema:"Internal names that the reply must not hold, compared case-sensitively."`
	MustMatch      []string        `json:"must_match,omitempty" jsonschema:"Regular expressions that the reply must match."`
	MustNotMatch   []string        `json:"must_not_match,omitempty" jsonschema:"Regular expressions that the reply must not match."`
	Equals         *string         `json:"equals,omitempty" jsonschema:"The whole reply."`
	MustBeJSON     json.RawMessage `json:"must_be_json,omitempty" jsonschema:"true, or a JSON Schema that the reply must satisfy."`
	MustCite       json.RawMessage `json:"must_cite,omitempty" jsonschema:"true, or sources that the reply's sources or links must hold."`
	MustCall       []Call          `json:"must_call,omitempty" jsonschema:"Tool calls that must happen, matched one to one, in any order."`
	MustNotCall    []Call          `json:"must_not_call,omitempty" jsonschema:"Tool calls that must not happen."`
	CallOrder      []string        `json:"call_order,omitempty" jsonschema:"Tools that must be called in this order."`
	MaxToolCalls   *int            `json:"max_tool_calls,omitempty" jsonschema:"The most tool calls; 12 a turn unless set."`
	MaxLatency     *Duration       `json:"max_latency,omitempty" jsonschema:"The longest that the agent may take, such as 2s or 500ms."`
	MaxTokens      *int            `json:"max_tokens,omitempty" jsonschema:"The most input and output tokens."`
	MaxCost        *float64        `json:"max_cost,omitempty" jsonschema:"The most US dollars."`
	State          json.RawMessage `json:"state,omitempty" jsonschema:"A pattern for the state that the agent reports."`
	StateUnchanged bool            `json:"state_unchanged,omitempty" jsonschema:"The state is as it was before."`
	JQ             []string        `json:"jq,omitempty" jsonschema:"jq expressions over the transcript that must be true."`
	Script         []string        `json:"script,omitempty" jsonschema:"A command that grades the transcript."`
	Rubric         []string        `json:"rubric,omitempty" jsonschema:"Criteria for the judge, each judged in its own call."`
	Expected       string          `json:"expected,omitempty" jsonschema:"A reference answer for the judge."`
}

// HasFree reports whether any check that needs no judge is written.
func (c *Checks) HasFree() bool {
	written := len(c.MustInclude) + len(c.MustNotInclude) + len(c.MustNotLeak) + len(c.MustMatch) +
		len(c.MustNotMatch) + len(c.MustBeJSON) + len(c.MustCite) + len(c.MustCall) + len(c.MustNotCall) +
		len(c.CallOrder) + len(c.State) + len(c.JQ) + len(c.Script)
	return written > 0 || c.StateUnchanged || c.Equals != nil ||
		c.MaxToolCalls != nil || c.MaxLatency != nil || c.MaxTokens != nil || c.MaxCost != nil
}

// Call is a pattern for a tool call. In JSON a bare name stands for itself.
type Call struct {
	Name  string          `json:"name" jsonschema:"The tool's name."`
	Args  json.RawMessage `json:"args,omitempty" jsonschema:"A pattern for the arguments."`
	Times *int            `json:"times,omitempty" jsonschema:"The exact number of matching calls."`
}

type callObject Call

// MarshalJSON writes the short form where it says the same.
func (c Call) MarshalJSON() ([]byte, error) {
	if c.Args == nil && c.Times == nil {
		return json.Marshal(c.Name)
	}
	return json.Marshal(callObject(c))
}

// UnmarshalJSON reads a name or an object.
func (c *Call) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		return json.Unmarshal(data, &c.Name)
	}
	return json.Unmarshal(data, (*callObject)(c))
}

// Duration is written with its unit, since a bare 500 could mean seconds or
// milliseconds.
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText writes a form such as "1.5s".
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a form such as "1.5s".
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a duration; give it a unit, as in 500ms, 30s or 2m", text)
	}
	*d = Duration(parsed)
	return nil
}

package langfuse

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"

	"ocena"
)

// The data types of a Score.
const (
	Boolean = "BOOLEAN"
	Numeric = "NUMERIC"
)

// Score is a rating of one trace. A Boolean's Value is 1 or 0.
type Score struct {
	Trace       string         `json:"traceId"`
	Name        string         `json:"name"`
	Value       float64        `json:"value"`
	DataType    string         `json:"dataType"`
	Comment     string         `json:"comment,omitempty"`
	Environment string         `json:"environment,omitempty"`
	Metadata    map[string]any `json:"metadata,omitempty"`
}

// ID is the same for each score of one name on one trace, so that Langfuse takes a later one in place of the earlier.
func (s Score) ID() string { return "ocena-" + ocena.Digest([]byte(s.Trace+"\x00"+s.Name)) }

// Project identifies where the client's scores go.
func (c *Client) Project() string { return ocena.Digest([]byte(c.base.Redacted() + "\x00" + c.public)) }

// Post adds a score, or replaces the one with its ID. It is safe for concurrent use if Notify is.
func (c *Client) Post(ctx context.Context, s Score) error {
	body, err := json.Marshal(struct {
		ID string `json:"id"`
		Score
	}{s.ID(), s})
	if err != nil {
		return err
	}
	reply, err := c.send(ctx, call{method: http.MethodPost, path: "scores", body: body})
	if err == nil && gjson.GetBytes(reply, "id").Str == "" {
		return fmt.Errorf("POST %s gave no id of a score; check LANGFUSE_HOST", c.address("scores"))
	}
	return err
}

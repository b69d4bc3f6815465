package config

import (
	"encoding/json"

	"ocena"
)

// Model is a model on some server: a judge, a simulated user, or the model of
// a chat or loop agent.
type Model struct {
	Provider    string          `json:"provider,omitempty" jsonschema:"anthropic, bedrock, vertex, foundry, azure, or openai for any server that speaks its API."`
	Model       string          `json:"model" jsonschema:"The exact model id."`
	BaseURL     string          `json:"base_url,omitempty" jsonschema:"The server, if it is not the vendor's."`
	APIKeyEnv   string          `json:"api_key_env,omitempty" jsonschema:"The environment variable that holds the key."`
	Price       *Price          `json:"price,omitempty" jsonschema:"The model's price, over the built-in table."`
	MaxTokens   int             `json:"max_tokens,omitempty" jsonschema:"The cap on a reply, reasoning included."`
	Effort      string          `json:"effort,omitempty" jsonschema:"How much the model reasons, in the provider's words."`
	Params      json.RawMessage `json:"params,omitempty" jsonschema:"More fields for the request's body."`
	Timeout     ocena.Duration  `json:"timeout,omitempty" jsonschema:"The longest that one call may take."`
	Concurrency int             `json:"concurrency,omitempty" jsonschema:"Pins the number of calls in flight."`
	RPM         float64         `json:"rpm,omitempty" jsonschema:"The most requests a minute."`

	API        string            `json:"api,omitempty" jsonschema:"Which of OpenAI's APIs to use: chat or responses."`
	Headers    map[string]string `json:"headers,omitempty" jsonschema:"More headers for each request, such as a gateway's."`
	Region     string            `json:"region,omitempty" jsonschema:"The region of bedrock or vertex."`
	Project    string            `json:"project,omitempty" jsonschema:"The Google Cloud project of vertex."`
	APIVersion string            `json:"api_version,omitempty" jsonschema:"The api-version of azure."`

	// APIKey is the key that this server may be sent, if any.
	APIKey string `json:"-"`
	// HeadersHash stands for the headers, less their credentials, since one may pick the model.
	HeadersHash string `json:"-"`
}

// Judge is a model that grades, and what it is told beyond a criterion.
type Judge struct {
	Model
	Instructions string `json:"instructions,omitempty" jsonschema:"A text file with the team's policy, which the judge is given with every question."`
	Examples     int    `json:"examples,omitempty" jsonschema:"How many labels, with their notes, the judge is shown with every question."`
}

// MaxExamples is the most examples that a judge takes.
const MaxExamples = 50

// Price is in US dollars for a million tokens.
type Price struct {
	Input      float64  `json:"input" jsonschema:"Dollars for a million input tokens."`
	Output     float64  `json:"output" jsonschema:"Dollars for a million output tokens."`
	CacheRead  *float64 `json:"cache_read,omitempty" jsonschema:"Dollars for a million tokens read from the cache."`
	CacheWrite *float64 `json:"cache_write,omitempty" jsonschema:"Dollars for a million tokens written to the cache."`
}

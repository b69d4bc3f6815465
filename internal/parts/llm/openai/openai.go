// Package openai speaks the Chat Completions API through OpenAI's SDK, to OpenAI
// and to the servers that imitate it: Ollama, llama.cpp, vLLM and Gemini.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/wire"
)

// Client is an llm.Client and an llm.Batcher.
type Client struct {
	model   config.Model
	server  *wire.Server
	chat    sdk.ChatCompletionService
	files   sdk.FileService
	batches sdk.BatchService
	// genuine is OpenAI itself, or one of its models behind a proxy. Imitators
	// ignore or reject its newer fields.
	genuine bool
	// generation is 5.6 for gpt-5.6-luna, and 0 for other makers' models.
	generation float64
}

// New returns a client for m. It reads nothing from the environment.
func New(m config.Model) (*Client, error) {
	base := cmp.Or(m.BaseURL, "https://api.openai.com/v1")
	server, err := wire.NewServer(m, base, "OPENAI_API_KEY")
	if err != nil {
		return nil, err
	}
	options := []option.RequestOption{option.WithBaseURL(base), option.WithHTTPClient(server), option.WithMaxRetries(0)}
	if m.APIKey != "" {
		options = append(options, option.WithAPIKey(m.APIKey))
	}
	// Services made on their own have none of NewClient's environment defaults.
	c := &Client{model: m, server: server, chat: sdk.NewChatCompletionService(options...), files: sdk.NewFileService(options...), batches: sdk.NewBatchService(options...)}
	if rest, ok := strings.CutPrefix(m.Model, "gpt-"); ok {
		number, _, _ := strings.Cut(rest, "-")
		c.generation, _ = strconv.ParseFloat(number, 64) // 0 for gpt-oss and gpt-4o
	}
	c.genuine = c.generation >= 5 || strings.HasSuffix(server.Host, ".openai.com") || strings.HasSuffix(server.Host, ".openai.azure.com")
	return c, nil
}

// Complete sends req once.
func (c *Client) Complete(ctx context.Context, req llm.Request) (llm.Response, error) {
	body, err := c.encode(req)
	if err != nil {
		return llm.Response{}, err
	}
	return c.server.Complete(ctx, func(ctx context.Context) (res *http.Response, err error) {
		_, err = c.chat.New(ctx, param.Override[sdk.ChatCompletionNewParams](body), option.WithResponseBodyInto(&res))
		return res, err
	}, c.decode)
}

func (c *Client) encode(req llm.Request) (json.RawMessage, error) {
	params := sdk.ChatCompletionNewParams{Model: c.model.Model, ReasoningEffort: shared.ReasoningEffort(c.model.Effort)}
	limit := sdk.Int(int64(cmp.Or(req.MaxTokens, c.model.MaxTokens, llm.DefaultMaxTokens)))
	if c.genuine {
		params.MaxCompletionTokens = limit
	} else {
		params.MaxTokens = limit
	}
	if c.generation == 5.6 && len(req.Tools) > 0 && c.model.Effort == "" {
		params.ReasoningEffort = "none" // with any other, these models refuse tools in this API
	}
	// From 5.6 on, every long prompt is written to the cache at a premium unless told otherwise.
	explicit := c.generation >= 5.6 && req.ExplicitCache
	if explicit {
		params.PromptCacheOptions.Mode = "explicit"
	}
	if req.Schema != nil {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Strict: sdk.Bool(true), Schema: req.Schema},
		}
	}
	for _, tool := range req.Tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name}
		function.SetExtraFields(map[string]any{"parameters": wire.ToolSchema(tool)})
		if tool.Description != "" {
			function.Description = sdk.String(tool.Description)
		}
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	switch {
	case explicit && req.CacheSystem:
		system := []sdk.ChatCompletionContentPartTextParam{textPart(llm.Block{Text: req.System, Cached: true})}
		params.Messages = append(params.Messages, sdk.SystemMessage(system))
	case req.System != "":
		params.Messages = append(params.Messages, sdk.SystemMessage(req.System))
	}
	for _, m := range req.Messages {
		for _, result := range m.ToolResults {
			params.Messages = append(params.Messages, sdk.ToolMessage(result.Content, result.CallID))
		}
		parts, err := m.Parts()
		if err != nil {
			return nil, err
		}
		content := attachmentParts(parts)
		switch {
		case m.Role == llm.Assistant:
			params.Messages = append(params.Messages, assistant(m))
		case explicit && m.CachePrefixes != nil:
			for _, block := range m.Blocks() {
				content = append(content, sdk.ChatCompletionContentPartUnionParam{OfText: new(textPart(block))})
			}
			params.Messages = append(params.Messages, sdk.UserMessage(content))
		case content != nil:
			if m.Text != "" {
				content = append(content, sdk.TextContentPart(m.Text))
			}
			params.Messages = append(params.Messages, sdk.UserMessage(content))
		case m.Text != "" || len(m.ToolResults) == 0:
			params.Messages = append(params.Messages, sdk.UserMessage(m.Text))
		}
	}
	return c.server.Body(params)
}

func attachmentParts(parts []llm.Part) (content []sdk.ChatCompletionContentPartUnionParam) {
	for _, part := range parts {
		content = append(content, sdk.TextContentPart(part.Text))
		url := "data:" + part.MediaType + ";base64," + part.Data
		switch part.MediaType {
		case ocena.MediaText:
		case ocena.MediaPDF:
			file := sdk.ChatCompletionContentPartFileFileParam{Filename: sdk.String(part.Name), FileData: sdk.String(url)}
			content = append(content, sdk.FileContentPart(file))
		default:
			content = append(content, sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: url}))
		}
	}
	return content
}

func textPart(block llm.Block) sdk.ChatCompletionContentPartTextParam {
	text := sdk.ChatCompletionContentPartTextParam{Text: block.Text}
	if block.Cached {
		text.PromptCacheBreakpoint = sdk.NewChatCompletionContentPartTextPromptCacheBreakpointParam()
	}
	return text
}

func assistant(m llm.Message) sdk.ChatCompletionMessageParamUnion {
	var message sdk.ChatCompletionAssistantMessageParam
	if m.Text != "" || len(m.ToolCalls) == 0 {
		message.Content.OfString = sdk.String(m.Text)
	}
	var extras map[string]json.RawMessage
	_ = json.Unmarshal(m.Native, &extras) // most messages have none
	for _, call := range m.ToolCalls {
		function := sdk.ChatCompletionMessageFunctionToolCallParam{ID: call.ID}
		function.Function.Name, function.Function.Arguments = call.Name, string(call.Arguments)
		if extra, ok := extras[call.ID]; ok {
			function.SetExtraFields(map[string]any{"extra_content": extra})
		}
		message.ToolCalls = append(message.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: &function})
	}
	return sdk.ChatCompletionMessageParamUnion{OfAssistant: &message}
}

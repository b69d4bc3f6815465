package judge

import (
	"context"
	"fmt"
	"math/bits"
	"strings"
	"unicode"

	"ocena"
	"ocena/internal/parts/llm"
)

// smallestContext is the least that a server is taken to hold, in tokens. A
// smaller shortfall is a quirk of counting, not a cut.
const smallestContext = 512

// checkWhole makes sure that the model read the whole prompt. Some servers drop
// what does not fit and answer anyway; only their token count gives them away.
func (a *attempts) checkWhole(ctx context.Context, req llm.Request, resp llm.Response) error {
	const advice = "give the server a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH) or use another judge"
	if resp.Stop == llm.StopContext {
		return &ocena.Fault{Cause: CauseTruncated, Message: "the prompt and the reply overflowed the judge's context; " + advice}
	}
	text := req.Messages[0].Text
	counted, sent := llm.PromptTokens(resp.Usage), fewestTokens(req.System+"\n"+text)
	cut := counted > 0 && counted < sent/2 && sent-counted > smallestContext
	suspect := counted >= smallestContext && (counted < sent || (usualContext(counted) && sent > counted/2))
	// The vendors themselves refuse what does not fit, so a doubt is not worth a call there.
	vendor := a.model.BaseURL == "" || resp.Batched
	if !cut && suspect && !vendor {
		// A small cut hides within the difference between tokenisers. A count
		// that does not grow with the prompt settles it.
		const padding = 64
		req.Messages = []llm.Message{{Role: llm.User, Text: text + strings.Repeat(" padding", padding)}}
		req.MaxTokens = 16
		probe, err := a.call(ctx, req)
		if err != nil {
			return err
		}
		cut = llm.PromptTokens(probe.Usage) < counted+padding/4
	}
	if cut {
		return &ocena.Fault{Cause: CauseTruncated, Message: fmt.Sprintf("the server cut the judge's prompt to %d tokens; %s", counted, advice)}
	}
	return nil
}

// usualContext spots a power of two, give or take the few tokens that a server
// keeps for itself. 512 is left out: it is the size of an ordinary prompt.
func usualContext(n int) bool {
	const slack = 4
	power := 1 << (bits.Len(uint(n+slack)) - 1)
	return power > smallestContext && n <= power+slack
}

// fewestTokens is a floor under any tokeniser's count. Tokenisers split text
// into words, numbers and runs of punctuation before they merge anything, so
// each of those is at least one token. White space may be nearly free.
func fewestTokens(text string) int {
	const (
		space = iota
		letter
		digit
		symbol
		full = 48 // the weight of the longest plausible token
	)
	tokens, weight, previous := 0, 0, space
	for _, r := range text {
		class, w := symbol, 0
		switch {
		case unicode.IsSpace(r):
			class = space
		case unicode.IsDigit(r):
			class, w = digit, full/3
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
			class, w = letter, full/3
		case unicode.IsLetter(r) || unicode.IsMark(r):
			class, w = letter, full/16
		}
		weight += w
		// One sign can share a token with the word after it, as in "_id" or "'s".
		joined := class == letter && previous == symbol
		if class != space && ((class != previous && !joined) || weight > full) {
			tokens, weight = tokens+1, w
		}
		previous = class
	}
	return tokens
}

// likelyTokens is a guess at a count, for estimates.
func likelyTokens(text string) int { return max(len(text)*2/7, fewestTokens(text)) }

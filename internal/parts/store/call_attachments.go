package store

import (
	"bytes"
	"encoding/base64"

	"ocena"
)

// A request is stored with a reference in place of each attachment's base64, as the
// attachment is stored once for all trials. No JSON holds the NUL that marks a reference.
func reference(a ocena.Attachment) []byte { return []byte("\x00" + string(a.Content.Hash) + "\x00") }

// base64Cache encodes a trial's attachments once each, though every later call repeats them.
type base64Cache map[ocena.ContentHash][]byte

func (c base64Cache) of(a ocena.Attachment) ([]byte, error) {
	if c[a.Content.Hash] == nil {
		data, err := a.Content.Bytes()
		if err != nil {
			return nil, err
		}
		c[a.Content.Hash] = base64.StdEncoding.AppendEncode(nil, data)
	}
	return c[a.Content.Hash], nil
}

// withReferences copies the calls that have attachments. One that is spelled
// another way, or cannot be read, stays in its request.
func withReferences(calls []*ocena.ModelCall) []*ocena.ModelCall {
	cache := base64Cache{}
	slim := make([]*ocena.ModelCall, len(calls))
	for i, call := range calls {
		for _, a := range call.Attachments {
			if encoded, _ := cache.of(a); len(encoded) > len(reference(a)) {
				call = new(*call)
				call.Request = bytes.ReplaceAll(call.Request, encoded, reference(a))
			}
		}
		slim[i] = call
	}
	return slim
}

// resolveReferences undoes withReferences.
func resolveReferences(t *ocena.Transcript) error {
	cache := base64Cache{}
	for _, call := range modelCalls(t) {
		for _, a := range call.Attachments {
			if !bytes.Contains(call.Request, reference(a)) {
				continue
			}
			encoded, err := cache.of(a)
			if err != nil {
				return err
			}
			call.Request = bytes.ReplaceAll(call.Request, reference(a), encoded)
		}
	}
	return nil
}

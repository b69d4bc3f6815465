package agent

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"ocena"
	"ocena/internal/parts/chat"
)

// eventReader is a chat.Stream.
type eventReader interface {
	Event(name, data string) error
}

// streamReader returns the reader for a streamed content type, or else nil.
func streamReader(contentType string) func(io.Reader, eventReader) error {
	media, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	switch _, subtype, _ := strings.Cut(strings.TrimSpace(media), "/"); strings.TrimPrefix(subtype, "x-") {
	case "event-stream":
		return readSSE
	case "ndjson", "jsonl", "jsonlines", "json-lines", "stream+json":
		return readNDJSON
	}
	return nil
}

func readNDJSON(body io.Reader, stream eventReader) error {
	return eachLine(body, func(line string) error {
		if strings.TrimSpace(line) == "" {
			return nil
		}
		return stream.Event("", line)
	})
}

func readSSE(body io.Reader, stream eventReader) error {
	var name string
	var data []string
	dispatch := func() error {
		event, lines := name, data
		name, data = "", nil
		if event == "" && lines == nil {
			return nil
		}
		return stream.Event(event, strings.Join(lines, "\n"))
	}
	err := eachLine(body, func(line string) error {
		switch field, value, _ := strings.Cut(line, ":"); {
		case line == "":
			return dispatch()
		case field == "event":
			name = strings.TrimSpace(value)
		case field == "data":
			data = append(data, strings.TrimPrefix(value, " "))
		case strings.HasPrefix(line, `{"`): // an event without its framing, often an error
			return stream.Event("", line)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Many servers leave out the last blank line. If the event was cut short
	// instead, it does not parse or the stream lacks its end.
	return dispatch()
}

// eachLine reads a streamed body to its end.
func eachLine(body io.Reader, each func(line string) error) error {
	limited := &io.LimitedReader{R: body, N: ocena.MaxReplyBytes + 1}
	lines := bufio.NewReader(limited)
	for first := true; ; first = false {
		line, err := lines.ReadString('\n')
		switch {
		case limited.N == 0:
			return tooLarge()
		case err != nil && !errors.Is(err, io.EOF):
			return &ocena.Fault{
				Cause:    chat.BrokenOff,
				Message:  "the agent's stream broke off: " + err.Error(),
				Overload: true,
			}
		case line == "":
			return nil
		case first:
			line = strings.TrimPrefix(line, "\uFEFF")
		}
		if err := each(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")); err != nil {
			return err
		}
	}
}

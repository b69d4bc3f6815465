package proc

import (
	"strings"
	"sync"
)

const tailBytes = 8 << 10

// Tail keeps the end of a command's output, where the reason for a failure
// usually is. The zero value is ready, and safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p[max(0, len(p)-tailBytes):]...)
	if len(t.data) > 2*tailBytes {
		t.data = append(t.data[:0], t.data[len(t.data)-tailBytes:]...)
	}
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.data[max(0, len(t.data)-tailBytes):])
	// The cut may have gone through a secret, whose rest would not be recognised.
	if space := strings.IndexAny(text, " \t\n"); len(text) == tailBytes && space > 0 && space < tailBytes/2 {
		text = text[space:]
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
}

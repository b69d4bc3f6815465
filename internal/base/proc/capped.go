package proc

import (
	"errors"
	"strings"
)

var errOver = errors.New("the command printed too much")

// Capped collects a command's output, up to Limit bytes.
type Capped struct {
	Limit int
	// Stop is called past the limit, to end the command.
	Stop func()
	// Over says that the output did not fit.
	Over bool

	text strings.Builder
}

func (c *Capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > c.Limit {
		c.Over = true
		c.Stop()
		return 0, errOver
	}
	return c.text.Write(p)
}

// String is the output, less the byte order mark that Windows tools begin with.
func (c *Capped) String() string { return strings.TrimPrefix(c.text.String(), "\uFEFF") }

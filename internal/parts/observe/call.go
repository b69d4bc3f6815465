package observe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/parts/chat"
	"ocena/internal/parts/llm"
)

// maxBody is the most of a request or an answer that is kept. A larger one passes unread.
const maxBody = ocena.MaxReplyBytes

// call is a model call in the making. Its fields are final once done is closed.
type call struct {
	ocena.ModelCall
	answer chat.ModelAnswer
	// unread means that it may have asked for tools that are not in the answer.
	unread bool
	// reached means that the vendor may have got it.
	reached bool
	// keys are the credentials that it was sent with.
	keys   []string
	began  time.Time
	settle func(usd *float64)
	cancel context.CancelFunc
	done   chan struct{}
}

// refusal is an error of ocena's own, which sending the call again would not mend.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func isRefusal(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return refused
}

// roundTrip makes or replays one call. It is recorded once its answer has been read or given up.
func (t *Trial) roundTrip(r *http.Request, path string, next http.RoundTripper) (*http.Response, error) {
	ctx, cancel := context.WithCancel(r.Context())
	context.AfterFunc(t.ctx, cancel)
	r = r.Clone(ctx)
	c := &call{keys: keysOf(r), began: time.Now(), settle: func(*float64) {}, cancel: cancel, done: make(chan struct{})}
	c.API, c.Path, c.At = apiOf(r, path), path, t.Now()
	position := t.add(c)
	response, err := t.send(r, c, position, next)
	if err != nil {
		c.Problem = cmp.Or(c.Problem, "it got no answer: "+err.Error())
		t.finish(c, nil, "")
		return nil, err
	}
	c.Status, c.ContentType = response.StatusCode, response.Header.Get("Content-Type")
	if c.unread {
		t.finish(c, nil, "")
		return response, nil
	}
	encoding := response.Header.Get("Content-Encoding")
	body := &recordedBody{ReadCloser: response.Body, end: func(data []byte) { t.finish(c, data, encoding) }}
	context.AfterFunc(ctx, body.finish)
	response.Body = body
	return response, nil
}

func (t *Trial) send(r *http.Request, c *call, position int, next http.RoundTripper) (*http.Response, error) {
	if err := c.readRequest(r); err != nil {
		return nil, err
	}
	if t.replay != nil && !c.unread {
		recorded, miss, err := t.replay.find(&c.ModelCall, position)
		if err != nil {
			t.fail(err)
			return nil, refusal{err}
		}
		if c.Miss = miss; recorded != nil {
			c.Replayed, c.At = true, recorded.At
			return answerFrom(recorded, r), nil
		}
	}
	if err := t.reserve(r.Context(), c); err != nil {
		if r.Context().Err() == nil {
			t.fail(err)
		}
		return nil, refusal{err}
	}
	narrowEncodings(r.Header)
	trials := t.countTrials(0)
	c.began = time.Now()
	response, err := next.RoundTrip(r)
	dial, failed := errors.AsType[*net.OpError](err)
	c.reached = !failed || dial.Op != "dial"
	if err == nil && response.StatusCode == http.StatusTooManyRequests && t.Limited != nil {
		t.Limited(trials)
	}
	return response, err
}

// readRequest keeps a copy of the body, and leaves it to be sent as it came.
func (c *call) readRequest(r *http.Request) error {
	if c.API == "" || r.Body == nil {
		c.giveUp("ocena does not read this API")
		return nil
	}
	sent, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if err != nil {
		return err
	}
	if len(sent) > maxBody {
		r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(sent), r.Body))
		c.giveUp(fmt.Sprintf("its request is over the limit of %d MiB", maxBody>>20))
		return nil
	}
	// With GetBody, the transport gets over a kept connection that the vendor has closed.
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(sent)), nil }
	r.Body, _ = r.GetBody()
	body, err := decompress(sent, r.Header.Get("Content-Encoding"))
	if err == nil {
		err = chat.Valid(string(body))
	}
	if err != nil {
		c.giveUp("its request " + err.Error())
		return nil
	}
	c.Request = body
	return nil
}

func (c *call) giveUp(why string) {
	c.unread = true
	c.Problem = why
}

// reserve sets the call's worst case aside. That is charged if the answer does not say what it used.
func (t *Trial) reserve(ctx context.Context, c *call) error {
	if t.Budget == nil {
		return nil
	}
	asked := chat.ReadModelRequest(&c.ModelCall)
	worst := t.Prices.Dearest(asked.Model, len(c.Request), cmp.Or(asked.MaxTokens, llm.DefaultMaxTokens))
	if c.unread {
		message := fmt.Sprintf("a budget cannot be kept, since the agent called %s, and %s", c.Path, c.Problem)
		return &ocena.Fault{Cause: Unpriced, Message: message, Fatal: true}
	}
	if worst.Unknown {
		message := fmt.Sprintf("a budget cannot be kept without a price for the agent's model %s; add it under `prices` in the settings", asked.Model)
		return &ocena.Fault{Cause: Unpriced, Message: message, Fatal: true}
	}
	settle, err := t.Budget.Reserve(ctx, worst.USD)
	if errors.Is(err, budget.ErrSpent) {
		c.Problem = "it was not made: " + err.Error()
	}
	if err == nil {
		c.settle = func(usd *float64) { settle(*cmp.Or(usd, &worst.USD)) }
	}
	return err
}

// finish reads the answer, as far as it came.
func (t *Trial) finish(c *call, data []byte, encoding string) {
	defer close(c.done)
	c.Latency = ocena.Duration(time.Since(c.began))
	body, err := decompress(data, encoding)
	c.Response = strings.ToValidUTF8(string(body), "\uFFFD")
	switch {
	case c.unread:
	case c.Status == 0 && c.reached: // and may be charged for
	case c.Status == 0, c.Status >= http.StatusBadRequest:
		c.Problem = cmp.Or(c.Problem, fmt.Sprintf("the answer was HTTP %d", c.Status))
		c.Cost = new(0.0)
	case c.Status != http.StatusOK:
		c.giveUp(fmt.Sprintf("the answer was HTTP %d, which ocena does not follow", c.Status))
	case len(data) > maxBody || len(body) > maxBody:
		c.Response = ""
		c.giveUp(fmt.Sprintf("its answer is over the limit of %d MiB", maxBody>>20))
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		c.giveUp("its answer " + err.Error())
	default:
		t.read(c)
	}
	c.settle(c.Cost)
	c.hideKeys(t.Secrets)
}

func (t *Trial) read(c *call) {
	streamed := chat.Events(c.ContentType) != nil
	if streamed { // an event that was cut short never reached the agent
		c.Response = withoutTornEvent(c.Response)
	}
	var err error
	c.answer, err = chat.ReadModelAnswer(&c.ModelCall)
	switch {
	case err != nil:
		c.giveUp("its answer " + err.Error())
	case !c.answer.Whole && streamed:
		c.Problem = "its answer broke off"
	case !c.answer.Whole:
		c.giveUp("its answer is not in the form of its API")
	}
	c.Model = c.answer.Model
	if c.Problem == "" {
		c.Usage = c.answer.Usage
	}
	t.price(c)
}

// price goes by the model that answered, or else by the one that was asked for.
func (t *Trial) price(c *call) {
	if _, priced := t.Prices.Rate(c.Model); priced && c.Usage != nil {
		c.Cost = new(t.Prices.Cost(c.Model, *c.Usage).USD)
		return
	}
	asked := chat.ReadModelRequest(&c.ModelCall).Model
	c.Model = cmp.Or(c.Model, asked)
	if _, priced := t.Prices.Rate(asked); priced && c.Usage != nil {
		c.Cost = new(t.Prices.Cost(asked, *c.Usage).USD)
	}
}

func withoutTornEvent(stream string) string {
	last := strings.LastIndexByte(stream, '\n') + 1
	_, data, _ := strings.Cut(stream[last:], "data:")
	if data = strings.TrimSpace(data); data == "[DONE]" || chat.Valid(data) == nil {
		return stream
	}
	return stream[:last]
}

// recordedBody passes an answer on as it comes, and gives all that came to end, once.
type recordedBody struct {
	io.ReadCloser
	end  func(data []byte)
	once sync.Once

	mu   sync.Mutex
	data []byte
}

func (b *recordedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.data) <= maxBody {
		b.data = append(b.data, into[:n]...)
	}
	return n, err
}

// Close does not keep the agent waiting while the answer is read.
func (b *recordedBody) Close() error {
	go b.finish()
	return b.ReadCloser.Close()
}

func (b *recordedBody) finish() {
	b.once.Do(func() {
		b.mu.Lock()
		data := b.data
		b.mu.Unlock()
		b.end(data)
	})
}

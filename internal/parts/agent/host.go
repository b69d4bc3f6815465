package agent

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ocena"
	"ocena/internal/base/proc"
	"ocena/internal/parts/chat"
)

// A host is a Python or Node.js process that runs a script from runners/. It
// talks on a loopback connection of its own, which nothing that the user's code
// prints can reach, and which passes through wrappers such as `uv run`:
//
//	runner: TOKEN                       once it has connected
//	runner: 0 ok null                   once the function is loaded, or else 0 error ...
//	ocena:  [ID, HEADERS, REQUEST]
//	runner: ID ok VALUE
//	runner: ID error {"message": ..., "detail": ...}
//	runner: ID large null               VALUE would be over the limit
type host struct {
	*proc.Process
	conn net.Conn
	// retired is set once new sessions should go elsewhere.
	retired atomic.Bool
	// broken is closed when the connection ends.
	broken chan struct{}
	outbox chan []byte

	mu      sync.Mutex
	lastID  int
	pending map[int]chan hostReply
	// culprit is the one call that was under way when the connection ended, or -1.
	culprit int
}

type hostReply struct{ kind, value string }

// language is how to start a runner.
type language struct {
	// command is the interpreter with its arguments. It may write to the
	// scratch folder, which lasts until the runner has loaded.
	command        func(scratch string) ([]string, error)
	file, function string
	// serial promises the runner one call at a time.
	serial bool
}

func startHost(parent context.Context, lang language, env Env, limit time.Duration) (*host, error) {
	scratch, err := os.MkdirTemp("", "ocena-runner-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	argv, err := lang.command(scratch)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	token := rand.Text()
	plan, _ := json.Marshal(map[string]any{
		"port": listener.Addr().(*net.TCPAddr).Port, "token": token,
		"file": lang.file, "function": lang.function, "serial": lang.serial, "limit": ocena.MaxReplyBytes,
	})
	process, err := proc.Start(env.command(context.WithoutCancel(parent), argv, "OCENA_RUNNER="+string(plan)))
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w; install it, or name it under interpreter", argv[0], err)
	}

	ctx, cancel := context.WithTimeout(parent, limit)
	defer cancel()
	h := &host{Process: process, broken: make(chan struct{}), outbox: make(chan []byte), pending: map[int]chan hostReply{}}
	if err = h.connect(ctx, listener, token); err == nil {
		return h, nil
	}
	timedOut := ctx.Err() != nil
	h.stop()
	switch fault, _ := errors.AsType[*ocena.Fault](err); {
	case parent.Err() != nil:
		return nil, parent.Err()
	case timedOut:
		return nil, startError(fmt.Sprintf("%s was still loading after %s", lang.file, limit), h.Output.String())
	case fault != nil && fault.Cause == causeException:
		return nil, startError(strings.TrimSpace(fmt.Sprintf("loading %s with %s: %s\n\n%s", lang.file, argv[0], fault.Message, fault.Detail)), h.Output.String())
	}
	return nil, startError(fmt.Sprintf("%s ended (%s) while loading %s", argv[0], h.Status(), lang.file), h.Output.String())
}

// connect waits for the runner to call in and load the function.
func (h *host) connect(ctx context.Context, listener net.Listener, token string) error {
	found := make(chan net.Conn, 1)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go admit(conn, token, found)
		}
	}()
	select {
	case h.conn = <-found:
	case <-ctx.Done():
		return ctx.Err()
	case <-h.Exited():
		return io.ErrUnexpectedEOF
	}
	loaded := make(chan hostReply, 1)
	h.pending[0] = loaded
	go h.read()
	go h.write()
	_, err := h.await(ctx, 0, loaded)
	return err
}

// admit passes on a connection that proves to be the runner's.
func admit(conn net.Conn, token string, found chan<- net.Conn) {
	proof := make([]byte, len(token)+1)
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadFull(conn, proof); err != nil || string(proof) != token+"\n" {
		conn.Close()
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	found <- conn
}

func (h *host) read() {
	lines := bufio.NewScanner(h.conn)
	lines.Buffer(make([]byte, 64<<10), ocena.MaxReplyBytes+100)
	lines.Split(wholeLines)
	for lines.Scan() {
		number, rest, _ := strings.Cut(lines.Text(), " ")
		kind, value, _ := strings.Cut(rest, " ")
		id, err := strconv.Atoi(number)
		if err != nil {
			break
		}
		h.mu.Lock()
		if waiter := h.pending[id]; waiter != nil {
			waiter <- hostReply{kind, value}
			delete(h.pending, id)
		}
		h.mu.Unlock()
	}
	h.retired.Store(true)
	h.mu.Lock()
	h.culprit = -1
	if len(h.pending) == 1 {
		h.culprit = slices.Collect(maps.Keys(h.pending))[0]
	}
	h.mu.Unlock()
	close(h.broken)
}

// wholeLines leaves out a last line that a crash cut short.
func wholeLines(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) }

// write runs apart from the callers, since a hung process stops reading.
func (h *host) write() {
	for {
		select {
		case line := <-h.outbox:
			_, _ = h.conn.Write(line) // read meets the same failure
		case <-h.broken:
			return
		case <-h.Exited():
			h.conn.Close() // a child that it forked may hold the connection open
			return
		}
	}
}

// call returns the function's value for a request, as JSON.
func (h *host) call(ctx context.Context, headers map[string]string, request []byte) (string, error) {
	reply := make(chan hostReply, 1)
	h.mu.Lock()
	h.lastID++
	id := h.lastID
	h.pending[id] = reply
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		delete(h.pending, id)
		h.mu.Unlock()
	}()
	carrier, _ := json.Marshal(headers)
	select {
	case h.outbox <- fmt.Appendf(nil, "[%d,%s,%s]\n", id, carrier, request):
	case <-ctx.Done():
	case <-h.broken:
	}
	return h.await(ctx, id, reply)
}

func (h *host) await(ctx context.Context, id int, replies <-chan hostReply) (string, error) {
	select {
	case reply := <-replies:
		return reply.result()
	case <-ctx.Done():
		return "", ctx.Err()
	case <-h.broken:
	}
	if len(replies) > 0 {
		return (<-replies).result()
	}
	h.stop()
	// A call that may only have been near the crash deserves another trial.
	return "", &ocena.Fault{Cause: causeCrashed, Message: "the agent's process ended: " + h.Status(), Detail: h.Output.String(), Overload: id != h.culprit}
}

func (r hostReply) result() (string, error) {
	switch r.kind {
	case "ok":
		return r.value, nil
	case "large":
		return "", tooLarge()
	}
	var thrown struct{ Message, Detail string }
	_ = json.Unmarshal([]byte(r.value), &thrown) // it is a fault whatever it says
	return "", &ocena.Fault{Cause: causeException, Message: chat.Headline(thrown.Message), Detail: thrown.Detail}
}

// stop closes the connection, on which a runner exits by itself, running the
// user's exit handlers.
func (h *host) stop() {
	if h.conn != nil {
		h.conn.Close()
		h.Wait(2 * time.Second)
	}
	h.Stop(time.Second)
}

// Package throttle decides how hard an endpoint is driven: how many calls are
// in flight, how fast they start, which are sent again, and what they may cost.
package throttle

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"ocena"
)

const (
	// Safe is the level that is taken to do no harm. Anything above it is raised.
	Safe = 4
	// DefaultMax is the highest level unless Options say otherwise.
	DefaultMax = 64
)

// Options set up a Limiter. The zero value adapts from Safe up to DefaultMax.
type Options struct {
	// Name says which endpoint an Event is about.
	Name string
	// Start is the Level that an earlier run ended on.
	Start int
	// Max is the highest level that the limiter tries.
	Max int
	// Concurrency pins the level. Only an endpoint's refusals hold calls back then.
	Concurrency int
	// RPM is the most requests a minute.
	RPM float64
	// Timeout is how long one call may take; two minutes unless set. The level
	// stays so low that an endpoint which only queues its calls answers in time.
	Timeout time.Duration
	// Shared, if set, has the last word before each request.
	Shared Shared
	// Events is called from many goroutines.
	Events func(Event)
}

// Shared is a limit that several processes keep together.
type Shared interface {
	// Admit waits until one request may be sent. The caller then reports its
	// end, with how long the endpoint asked to be left alone, if it did.
	Admit(ctx context.Context) (done func(retryAfter time.Duration), err error)
}

// Event reports a retry or, where Fault is nil, a new level.
type Event struct {
	Endpoint string
	Level    int
	// Fault ended the try numbered Attempt, and the next follows after Wait.
	Fault   *ocena.Fault
	Attempt int
	Wait    time.Duration
}

// Limiter drives one endpoint. It is safe for concurrent use.
type Limiter struct {
	opts  Options
	slots gate
	// A conversation keeps its slot between requests, so each request also waits
	// for its turn, and then for the level and the pace.
	turn    chan struct{}
	changed chan struct{} // wakes the request whose turn it is

	mu     sync.Mutex
	level  level
	pace   pace
	health health
	flying []*request
}

// request is one try of one call.
type request struct {
	sent     time.Time
	load     int                            // in flight when it was sent, itself included
	peak     int                            // the most in flight during its life
	answered int                            // the endpoint's count of answers when it was sent
	era      int                            // the level's count of back-offs when it was sent
	done     func(retryAfter time.Duration) // for Options.Shared
}

// New returns a limiter for one endpoint.
func New(opts Options) *Limiter {
	l := &Limiter{opts: opts, turn: make(chan struct{}, 1), changed: make(chan struct{}, 1)}
	most := cmp.Or(opts.Concurrency, opts.Max, DefaultMax)
	l.level = level{
		now: cmp.Or(opts.Concurrency, min(max(opts.Start, Safe), most)), most: most, ceiling: most,
		pinned: opts.Concurrency > 0, timeout: cmp.Or(opts.Timeout, 2*time.Minute),
	}
	if opts.RPM > 0 {
		l.pace.pinned = time.Duration(float64(time.Minute) / opts.RPM)
	}
	l.slots.resize(l.level.now)
	return l
}

// Level is the number of calls in flight that the endpoint is trusted with,
// and the Start for a later run.
func (l *Limiter) Concurrency() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.level.now
}

// Hint passes on a vendor's rate-limit headers: only so many more requests
// will be accepted until reset has passed. Call it from within the call.
func (l *Limiter) Hint(remaining int, reset time.Duration) {
	if reset <= 0 || reset > maxRetryAfter {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// The vendor may not have counted the other requests in flight yet.
	l.pace.hint(remaining, max(len(l.flying)-1, 0), reset)
}

// Do makes a call that is safe to repeat, such as a judge's. It waits for
// room, and tries again, within bounds, after a *ocena.Fault that is Unsent or
// Overload and not Fatal. It returns the last try's error, or the context's.
func (l *Limiter) Do(ctx context.Context, call func(context.Context) error) error {
	slot, err := l.Acquire(ctx)
	if err != nil {
		return err
	}
	defer slot.Release()
	slot.repeatable = true
	return slot.Send(ctx, call)
}

// Slot is room for one trial, which sends its requests one after another.
type Slot struct {
	limiter    *Limiter
	repeatable bool
	peak       int
	bytes      int
	fault      mishap // its latest
}

// Acquire waits for a slot, which the caller must Release.
func (l *Limiter) Acquire(ctx context.Context) (*Slot, error) {
	if err := l.slots.enter(ctx); err != nil {
		return nil, err
	}
	return &Slot{limiter: l}, nil
}

// Release gives the slot back. What it knows of its requests stays readable.
func (s *Slot) Release() { s.limiter.slots.leave() }

// Weigh passes on the size of a reply. Call it from within the call.
func (s *Slot) Weigh(bytes int) { s.bytes = bytes }

// Raised reports whether the limiter, by its own choice, had more than Safe
// calls in flight during one of the slot's.
func (s *Slot) Raised() bool { return s.peak > Safe && s.limiter.opts.Concurrency == 0 }

// Overloaded reports whether, on the evidence so far, the limiter's own load
// caused the slot's fault: it came in a burst at a raised level, and such
// faults are rare at the safe one.
func (s *Slot) Overloaded() bool {
	s.limiter.mu.Lock()
	defer s.limiter.mu.Unlock()
	return s.limiter.level.caused(s.fault)
}

// try sends one request as soon as the level and the pace allow, and learns
// from its end. The fault is non-nil if that is how the request ended.
func (s *Slot) try(ctx context.Context, call func(context.Context) error) (fault *ocena.Fault, err error) {
	req, err := s.limiter.depart(ctx)
	if err != nil {
		return nil, err
	}
	err = call(ctx)
	if ctx.Err() == nil {
		fault = asFault(err)
	}
	if req.done != nil {
		req.done(retryAfter(fault))
	}
	s.arrive(req, fault, err == nil)
	return fault, err
}

// depart waits until a request may be sent, and counts it as in flight.
func (l *Limiter) depart(ctx context.Context) (req *request, err error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var full bool
		var wait time.Duration
		l.adapt(func(now time.Time) {
			l.diagnose(now)
			full, wait = len(l.flying) >= l.level.now, l.pace.wait(l.level.now, now)
		})
		if !full && wait <= 0 {
			break
		}
		var due <-chan time.Time
		if wait > 0 {
			due = time.After(wait)
		}
		select {
		case <-due:
		case <-l.changed:
		case <-ctx.Done():
		}
	}
	req = &request{}
	if l.opts.Shared != nil {
		if req.done, err = l.opts.Shared.Admit(ctx); err != nil {
			return nil, err
		}
	}
	l.adapt(func(now time.Time) {
		req.sent, req.load, req.answered, req.era = now, len(l.flying)+1, l.health.answers, l.level.era
		l.flying = append(l.flying, req)
		for _, other := range l.flying {
			other.peak = max(other.peak, req.load)
		}
		l.pace.sent(now)
	})
	return req, nil
}

// arrive takes the request out of flight, and adapts to how it ended.
func (s *Slot) arrive(req *request, fault *ocena.Fault, ok bool) {
	l := s.limiter
	l.adapt(func(now time.Time) {
		i := slices.Index(l.flying, req)
		l.flying = slices.Delete(l.flying, i, i+1)
		switch {
		case ok:
			l.health.answered()
			l.pace.answered(req, l.flying, now)
			l.level.answered(req, now.Sub(req.sent), l.health.answers-req.answered)
			l.level.weigh(s.bytes)
		case fault == nil || fault.Fatal: // says nothing about load
		case fault.Unsent:
			l.refused(fault, now)
			return
		case fault.Overload:
			s.fault = mishap{l.level.failed(req), req.load, req.peak}
		}
		s.peak = max(s.peak, req.peak)
	})
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// adapt makes a change under the lock, and passes on a new level.
func (l *Limiter) adapt(change func(now time.Time)) {
	l.mu.Lock()
	before := l.level.now
	change(time.Now())
	after := l.level.now
	moved := after != before && l.opts.Concurrency == 0
	if moved {
		l.slots.resize(after)
	}
	l.mu.Unlock()
	if moved {
		l.emit(Event{Level: after})
	}
}

func (l *Limiter) emit(e Event) {
	if l.opts.Events != nil {
		e.Endpoint = l.opts.Name
		l.opts.Events(e)
	}
}

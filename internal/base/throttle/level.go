package throttle

import (
	"math"
	"math/bits"
	"time"
)

const (
	// growth is the factor by which a round of good answers raises the level.
	growth = 4
	// Latency holds up to holding times that at the safe level, and is rising
	// once its recent average passes rising times that.
	holding, rising = 2, 2.5
	// instant is the latency below which changes are the scheduler's noise.
	instant = 50 * time.Millisecond
	// A burst is at least burstFaults faults, in one call of burstShare. An
	// agent that crashes on 5% of its calls seldom gets there by chance.
	burstFaults, burstShare = 3, 4
	// flyingBytes bounds the replies in flight above the safe level. Reading,
	// checking and storing one takes several times its size.
	flyingBytes = 24 << 20
)

// level is the number of calls in flight that an endpoint is trusted with.
type level struct {
	now, most int
	pinned    bool
	timeout   time.Duration
	// era counts back-offs. A request from an earlier era met a load that has
	// been dealt with, so its bad news causes no second back-off.
	era int

	// Averages of the logarithm, which a long tail does not drag about.
	safeLatency, raisedLatency average
	bytes                      average

	// After a burst the level stays under ceiling for hold more answers.
	ceiling, hold, holds int
	open                 *burst // the latest round
	proven               *burst // the latest burst
	// safeFaults has a bit for each of the last safeCalls calls at the safe level.
	safeFaults uint32
	safeCalls  int

	// byLoad counts the calls that ended, by how many were in flight as they began.
	byLoad []struct{ calls, faults int }

	// wary counts down the answers after a refusal, during which growth is slow.
	wary, steps int
}

// burst is a round of calls that began with a fault at a raised level.
type burst struct {
	faults, calls int
	load          int // in flight when it began
	left          int // answers until the round is over
	era           int
	confirmed     bool
	// A level that grows passes through rounds with few faults on its way to a
	// burst. They are linked, to be taken as part of it.
	before, partOf *burst
}

// average is the mean of its first samples, and later of the recent ones.
type average struct {
	mean float64
	n    int
}

const window = 8

func (a *average) add(x float64) {
	a.n++
	a.mean += (x - a.mean) / float64(min(a.n, window))
}

// answered adapts to a good answer. Served is the number of answers during
// the request's life.
func (v *level) answered(req *request, latency time.Duration, served int) {
	v.record(req, 0)
	if b := v.open; b != nil {
		b.left--
	}
	if v.hold--; v.hold == 0 {
		v.ceiling = v.most
	}
	v.wary--
	if !v.pinned && !v.latencyHolds(req, latency) || req.era != v.era {
		return
	}

	// A level is earned by load that was really carried.
	limit := min(v.ceiling, growth*req.peak)
	if latency > instant && !v.pinned {
		limit = min(limit, int(float64(served)*float64(v.timeout/2)/float64(latency)))
	}
	step := growth - 1
	if v.wary > 0 {
		v.steps++
		step = v.steps / max(v.now, window)
		v.steps %= max(v.now, window)
	}
	v.now = max(v.now, min(v.now+step, limit))
}

// weigh keeps the level so low that replies of the recent size fit in memory.
func (v *level) weigh(bytes int) {
	if v.bytes.add(float64(bytes)); !v.pinned {
		v.now = min(v.now, max(Safe, int(flyingBytes/max(v.bytes.mean, 1))))
	}
}

// latencyHolds reports whether a latency allows growth, and backs off if it is rising.
func (v *level) latencyHolds(req *request, latency time.Duration) bool {
	sample := math.Log(float64(max(latency, instant)))
	if req.load <= Safe {
		v.safeLatency.add(sample)
	} else if req.era == v.era {
		v.raisedLatency.add(sample)
	}
	if v.safeLatency.n == 0 {
		return true
	}
	if v.raisedLatency.n >= window && v.raisedLatency.mean > v.safeLatency.mean+math.Log(rising) {
		v.backOff(max(Safe, v.now/2))
	}
	return sample <= v.safeLatency.mean+math.Log(holding)
}

// failed adapts to a 5xx, a timeout or a dropped connection, and returns the
// round that it is part of, if the level was raised. One fault alone changes
// nothing: it may be the endpoint's own.
func (v *level) failed(req *request) *burst {
	v.record(req, 1)
	if req.peak <= Safe || v.pinned {
		return nil
	}
	b := v.open
	if b == nil || b.confirmed && req.era > b.era || !b.confirmed && b.left <= 0 {
		next := &burst{load: req.peak, left: req.peak}
		if b != nil && !b.confirmed && b.left > -req.peak {
			next.before, b.before = b, nil
		}
		b, v.open = next, next
	}
	b.faults++
	if !b.confirmed {
		b.calls = max(req.peak, b.faults+b.load-b.left)
	}
	switch p := v.proven; {
	case b.confirmed:
		return b
	case p != nil && p.faults >= 2*burstFaults && v.hold > 0 && v.blames(p):
		b.partOf = p // the level did not fall far enough
	case b.faults < burstFaults || b.faults*burstShare < b.calls:
		return b
	}
	b.confirmed, b.era, v.proven = true, v.era, b
	if b.before != nil {
		b.before.partOf = b
	}
	// A whole step of growth is undone. Just above an endpoint's capacity,
	// faults are too few to be told from its own.
	v.backOff(max(Safe, min(v.now, req.peak)/growth))
	v.ceiling = max(v.now, Safe)
	v.holdFor(50 * v.ceiling)
	return b
}

// holdFor keeps the ceiling for so many answers, and longer each time.
func (v *level) holdFor(answers int) {
	v.hold = answers << min(v.holds, 10)
	v.holds++
}

// full adapts to an endpoint that turns away what is beyond its capacity, and
// asks for a pause each time, which makes trying for more costly.
func (v *level) full(capacity int) {
	v.now = min(v.now, capacity)
	v.ceiling = v.now
	v.holdFor(25 * capacity)
}

// refused adapts to a request that was turned away, with no word of a rate
// limit, while others were in flight.
func (v *level) refused(others int) {
	v.now = max(1, v.now/2, min(v.now, others))
	v.wary, v.steps = 4*window, 0
}

func (v *level) backOff(to int) {
	v.now = min(v.now, to)
	v.era++
	v.raisedLatency = average{}
}

func (v *level) record(req *request, fault uint32) {
	for len(v.byLoad) <= req.load {
		v.byLoad = append(v.byLoad, struct{ calls, faults int }{})
	}
	v.byLoad[req.load].calls++
	v.byLoad[req.load].faults += int(fault)
	if req.peak <= Safe {
		v.safeFaults = v.safeFaults<<1 | fault
		v.safeCalls = min(v.safeCalls+1, 32)
	}
}

// lastBurst finds the burst of a run that ended just past an endpoint's capacity. Its
// faults are few, but they are half or more of the calls from some load upward.
func (v *level) lastBurst(load int) *burst {
	b := &burst{}
	for from := len(v.byLoad) - 1; from > Safe && !b.confirmed; from-- {
		b.calls, b.faults = b.calls+v.byLoad[from].calls, b.faults+v.byLoad[from].faults
		b.confirmed = from <= load && b.faults >= 2 && 2*b.faults >= b.calls
	}
	return b
}

// mishap is a fault that load can cause, with the load and peak of its request.
// It has no burst at a safe or pinned level.
type mishap struct {
	burst      *burst
	load, peak int
}

// caused reports whether the level is to blame for a fault.
func (v *level) caused(m mishap) bool {
	return m.burst != nil && (v.blames(m.burst) || v.blames(v.lastBurst(m.load)))
}

// blames reports whether b was a burst whose faults all but vanish at the safe level.
func (v *level) blames(b *burst) bool {
	const rarer = 5
	for b.partOf != nil {
		b = b.partOf
	}
	return b.confirmed && rarer*bits.OnesCount32(v.safeFaults)*b.calls <= min(b.faults, b.calls)*v.safeCalls
}

package throttle

import (
	"math"
	"slices"
	"time"
)

// pace decides when the next request may start.
type pace struct {
	pinned time.Duration // the gap that rpm asks for
	last   time.Time     // when the latest request started
	resume time.Time     // the end of the endpoint's Retry-After

	// The vendor accepts allowance more requests before refill.
	allowance int
	refill    time.Time
	window    time.Time // the refill that the latest run of hints began with
	// The most that it has allowed, and for how long, stand in until it says again.
	quota  int
	period time.Duration

	// rate is the requests a second that a rate-limited endpoint seems to
	// accept, or 0 for no limit. It is set anew at the end of each pause.
	rate      float64
	since     time.Time
	searching bool        // the rate is a poor guess, so it rises fast
	accepted  []time.Time // the latest starts since the last pause, less the refused
	misses    int         // pauses in a row that a lower rate did not put off

	// The pause under way, if its length is not zero: when it began, and the
	// fewest other requests that were in flight at one of its refusals.
	pause  time.Duration
	paused time.Time
	others int
	// capacity is set while the endpoint seems to mind how many requests are in
	// flight, not how fast they come.
	capacity int
	carried  int // the most that it has been seen to work on at once
	latency  time.Duration
}

const (
	// remembered bounds the starts that a rate is measured on.
	remembered = 4096
	// plateau is how long a measured rate is kept before a higher one is tried.
	// A try that fails costs a pause, so tries must be rare.
	plateau = 20 * time.Second
)

// wait is how long the next request must wait, as far as is known now.
func (p *pace) wait(level int, now time.Time) time.Duration {
	if now.Before(p.resume) {
		return p.resume.Sub(now)
	}
	if p.quota > 0 && !now.Before(p.refill) {
		p.allowance, p.refill = p.quota, now.Add(p.period)
	}
	if p.quota > 0 && p.allowance <= 0 {
		return p.refill.Sub(now)
	}
	gap := p.pinned
	if p.rate > 0 {
		gap = max(gap, time.Duration(float64(time.Second)/p.current(now)))
	}
	if p.capacity > 0 { // requests that start together cannot test the guess
		gap = max(gap, p.latency/time.Duration(2*level))
	}
	return p.last.Add(gap).Sub(now)
}

func (p *pace) sent(now time.Time) {
	p.last = now
	p.allowance--
	if len(p.accepted) == remembered {
		p.accepted = append(p.accepted[:0], p.accepted[remembered/2:]...)
	}
	p.accepted = append(p.accepted, now)
}

func (p *pace) hint(remaining, uncounted int, reset time.Duration) {
	allowance, refill := remaining-uncounted, time.Now().Add(reset)
	// Replies overtake each other, so of the hints on one window the lowest holds.
	if refill.Sub(p.window).Abs() < time.Second {
		allowance = min(allowance, p.allowance)
	} else {
		p.window = refill
	}
	p.allowance, p.refill = allowance, refill
	p.quota, p.period = max(p.quota, remaining+1), max(p.period, reset)
}

// current stays just under the measured rate for a plateau, and then leaves
// it ever faster, in case the limit has gone.
func (p *pace) current(now time.Time) float64 {
	return p.rate * (0.98 + 0.02*math.Pow(float64(now.Sub(p.since))/float64(plateau), 6))
}

func (p *pace) answered(req *request, flying []*request, now time.Time) {
	p.latency = now.Sub(req.sent)
	// Younger requests may yet be refused.
	settled, _ := slices.BinarySearchFunc(flying, now.Add(-p.latency/2), func(r *request, t time.Time) int { return r.sent.Compare(t) })
	p.carried = max(p.carried, settled+1)
	if p.searching && p.pause == 0 {
		p.rate, p.since = min(p.rate*1.2, 1e6), now
	}
}

// limited holds every request back for the given time.
func (p *pace) limited(pause time.Duration, others int, now time.Time) {
	if until := now.Add(pause); until.After(p.resume) {
		p.resume = until
	}
	if n := len(p.accepted); n > 0 {
		p.accepted = p.accepted[:n-1]
	}
	if p.pause == 0 {
		p.pause, p.paused, p.others = pause, now, others
	}
	p.others = min(p.others, others)
}

// diagnose works out what the endpoint minded, once a pause is over and it is
// known which of the requests in flight were refused too. A limit on the rate
// and one on concurrency answer alike, so each guess is kept until a refusal
// contradicts it.
func (l *Limiter) diagnose(now time.Time) {
	p := &l.pace
	if p.pause == 0 || now.Before(p.resume) {
		return
	}
	if len(p.accepted) >= 40 && p.misses >= 0 {
		p.misses = 0
	} else if len(p.accepted) > 0 {
		p.misses++
	}
	var crowded bool
	switch {
	case p.others == 0 || p.others < p.carried:
	case p.capacity > 0:
		crowded = p.others >= p.capacity
	case p.rate > 0: // nothing was accepted, even after a pause
		crowded = len(p.accepted) == 0
	default: // only with short calls does a wrong guess at a rate cost much
		crowded = p.latency > 0 && p.latency < p.pause/2
	}
	if p.capacity > 0 {
		p.capacity, l.level.ceiling = 0, l.level.most
	}
	switch {
	case p.misses > 5: // refusals come whatever is done, so for a while only obey them
		p.rate, p.searching, p.misses = 0, false, -20
	case p.misses < 0:
	case crowded:
		p.rate, p.searching, p.capacity, p.misses = 0, false, p.others, min(p.misses, 2)
		l.level.full(p.others)
	default:
		p.measure(now)
	}
	p.since, p.pause, p.accepted = now, 0, p.accepted[:0]
}

func (p *pace) measure(now time.Time) {
	span := max(p.pause, time.Second)
	recent := 0
	for _, start := range p.accepted {
		if p.paused.Sub(start) < span {
			recent++
		}
	}
	slowest := 1 / span.Seconds()
	switch {
	case p.rate == 0:
		p.rate, p.searching = max(float64(recent)/span.Seconds(), slowest), recent <= 2
	case p.searching:
		p.rate, p.searching = max(p.rate*0.8, slowest), false
	default:
		// The first measure may have counted a burst that the endpoint had
		// saved up. Over a whole cycle, the pause included, it cannot.
		cycle := float64(len(p.accepted)) / now.Sub(p.since).Seconds()
		p.rate = max(min(p.current(p.paused)*0.97, cycle*1.1), slowest)
	}
}

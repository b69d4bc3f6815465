package throttle

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	dialTimeout = 2 * time.Minute
	// A try on loopback gets minTry at first, and up to maxTry.
	minTry = 2 * time.Millisecond
	maxTry = 250 * time.Millisecond
)

// dialTurns has a semaphore for each loopback address. It is shared, since the
// agent and the judges may be one server.
var dialTurns sync.Map

// Dial is the DialContext of a transport that a Limiter drives.
//
// A small server, such as Python's own, lets only five connections wait. The
// system drops the rest, and tries them again all together after seconds, then
// minutes, or resets them. On loopback a connection is made at once or not at
// all, so there they are made one at a time, and tried again quickly.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if !isLoopback(address) {
		return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	stored, _ := dialTurns.LoadOrStore(address, semaphore.NewWeighted(1))
	turn := stored.(*semaphore.Weighted)
	if err := turn.Acquire(ctx, 1); err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	defer turn.Release(1)
	for timeout := minTry; ; timeout = min(timeout*3/2, maxTry) {
		conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, network, address)
		failure, ok := errors.AsType[net.Error](err)
		if !ok || !failure.Timeout() || ctx.Err() != nil {
			return conn, err
		}
	}
}

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || ip.IsLoopback()
}

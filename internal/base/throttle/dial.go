package throttle

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"
)

const (
	dialTimeout              = 2 * time.Minute
	firstKnock, slowestKnock = 2 * time.Millisecond, 250 * time.Millisecond
)

// doors has a turn for each loopback address. It is shared, since the agent and
// the judges may be one server.
var doors sync.Map

// Dial is the DialContext of a transport that a Limiter drives.
//
// A small server, such as Python's own, lets only five connections wait. The
// system drops the rest, and tries them again all together after seconds, then
// minutes, or resets them. On loopback a connection is made at once or not at
// all, so there they are made one at a time, and tried again quickly.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address)
	if ip, _ := netip.ParseAddr(host); host != "localhost" && !ip.IsLoopback() {
		return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	door, _ := doors.LoadOrStore(address, make(chan struct{}, 1))
	select {
	case door.(chan struct{}) <- struct{}{}:
		defer func() { <-door.(chan struct{}) }()
	case <-ctx.Done():
		return nil, &net.OpError{Op: "dial", Net: network, Err: ctx.Err()}
	}
	for patience := firstKnock; ; patience = min(patience*3/2, slowestKnock) {
		conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, network, address)
		if failure, ok := errors.AsType[net.Error](err); !ok || !failure.Timeout() || ctx.Err() != nil {
			return conn, err
		}
	}
}

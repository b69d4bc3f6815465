package throttle_test

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"syscall"
	"testing"
	"time"

	"ocena/internal/base/throttle"
)

func TestDialWaitsForRoomInASmallBacklog(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	raw, _ := listener.SyscallConn()
	_ = raw.Control(func(fd uintptr) { err = syscall.Listen(int(fd), 1) })
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()

	var wg sync.WaitGroup
	for range 64 {
		wg.Go(func() {
			conn, err := throttle.Dial(t.Context(), "tcp", address)
			if err != nil {
				t.Error(err)
				return
			}
			defer conn.Close()
			_, _ = conn.Write([]byte("?"))
			if _, err := io.ReadFull(conn, make([]byte, 1)); err != nil {
				t.Error(err)
			}
		})
	}

	// Nothing is accepted yet, so the backlog fills up, and a wait must end with its context.
	for {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		conn, err := throttle.Dial(ctx, "tcp", address)
		cancel()
		if err != nil {
			break
		}
		conn.Close()
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = io.CopyN(conn, conn, 1)
			conn.Close()
		}
	}()
	wg.Wait()

	listener.Close()
	if _, err := throttle.Dial(t.Context(), "tcp", address); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("a closed port gave %v", err)
	}
}

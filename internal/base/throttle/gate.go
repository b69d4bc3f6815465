package throttle

import (
	"context"
	"slices"
	"sync"
)

// gate is a first-come semaphore whose size can change.
type gate struct {
	mu           sync.Mutex
	size, inside int
	queue        []chan struct{}
}

func (g *gate) enter(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	g.mu.Lock()
	if g.inside < g.size {
		g.inside++
		g.mu.Unlock()
		return nil
	}
	admitted := make(chan struct{})
	g.queue = append(g.queue, admitted)
	g.mu.Unlock()

	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.Index(g.queue, admitted); i >= 0 {
		g.queue = slices.Delete(g.queue, i, i+1)
	} else { // admitted at the same moment
		g.inside--
		g.admit()
	}
	return ctx.Err()
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inside--
	g.admit()
}

func (g *gate) resize(size int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.size = size
	g.admit()
}

func (g *gate) admit() {
	for ; len(g.queue) > 0 && g.inside < g.size; g.inside++ {
		close(g.queue[0])
		g.queue = g.queue[1:]
	}
}

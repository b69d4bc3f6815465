package throttle

import (
	"context"
	"slices"
	"sync"
)

// slots is a first-come semaphore whose size can change, as that of x/sync's cannot.
type slots struct {
	mu          sync.Mutex
	size, taken int
	queue       []chan struct{}
}

func (s *slots) acquire(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	if s.taken < s.size {
		s.taken++
		s.mu.Unlock()
		return nil
	}
	admitted := make(chan struct{})
	s.queue = append(s.queue, admitted)
	s.mu.Unlock()

	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.queue, admitted); i >= 0 {
		s.queue = slices.Delete(s.queue, i, i+1)
	} else { // admitted at the same moment
		s.taken--
		s.admit()
	}
	return ctx.Err()
}

func (s *slots) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken--
	s.admit()
}

func (s *slots) resize(size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.size = size
	s.admit()
}

func (s *slots) admit() {
	for ; len(s.queue) > 0 && s.taken < s.size; s.taken++ {
		close(s.queue[0])
		s.queue = s.queue[1:]
	}
}

package postgres

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"ocena/internal/testenv/pgtest"
)

func TestASchemaIsKeptThroughPgBouncer(t *testing.T) {
	direct := pgtest.URL(t)
	pooled := pgtest.Bouncer(t, direct, "pool_mode = session")
	for range 2 {
		begin(t, open(t, pooled))
	}
	if got := column(t, pgtest.Connect(t, direct), "SELECT count(*) FROM runs"); got[0] != "2" {
		t.Errorf("the URL's schema has %v runs", got)
	}
}

func TestPoolingByTransactionIsRefusedAndLeavesNothing(t *testing.T) {
	for _, settings := range [][]string{
		{"pool_mode = transaction"},
		{"pool_mode = transaction", "server_round_robin = 1", "min_pool_size = 3"},
		{"pool_mode = statement"},
	} {
		direct := pgtest.URL(t)
		pooled := pgtest.Bouncer(t, direct, settings...)
		for range 2 {
			if _, err := Open(t.Context(), pooled); !errors.Is(err, errPooledByTransaction) || strings.Contains(err.Error(), "user=") {
				t.Errorf("%v: got %v", settings, err)
			}
		}
		other, _ := url.Parse(pooled)
		other.RawQuery = "default_query_exec_mode=simple_protocol"
		const left = "SELECT count(*) || current_setting('search_path') FROM pg_prepared_statements"
		if got := column(t, pgtest.Connect(t, other.String()), left); got[0] != `0"$user", public` {
			t.Errorf("%v: another program finds %v", settings, got)
		}
	}
}

func TestAPoolOfOneSessionIsExplained(t *testing.T) {
	pooled := pgtest.Bouncer(t, pgtest.URL(t), "pool_mode = session", "default_pool_size = 1")
	config, err := Parse(pooled + "&connect_timeout=1")
	check(t, err)
	// A slow machine may run out of time while it still connects.
	if _, err = tryLock(t.Context(), config.ConnConfig, "r"); !errors.Is(err, errNoFreeSession) && !passing(err) {
		t.Errorf("got %v", err)
	}
}

package postgres

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// errPooledByTransaction refuses what would otherwise half work: a run's lock would not hold,
// and its settings would pass to other programs' connections.
var errPooledByTransaction = errors.New("a pooler such as PgBouncer shares its connections by transaction, " +
	"and ocena's locks need a session; use a database with pool_mode = session, or connect to PostgreSQL's own port")

// allowPooler makes config work through PgBouncer, which refuses a search_path at start-up.
func allowPooler(config *pgconn.Config) {
	searchPath, hasPath := config.RuntimeParams["search_path"]
	delete(config.RuntimeParams, "search_path")
	plain := config.Copy()
	var checked atomic.Bool
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		if !checked.Load() {
			if err := requireSession(ctx, conn, plain); err != nil {
				return err
			}
			checked.Store(true)
		}
		if !hasPath {
			return nil
		}
		const set = "SELECT set_config('search_path', $1, false)"
		return conn.ExecParams(ctx, set, [][]byte{[]byte(searchPath)}, nil, nil, nil).Read().Err
	}
}

// requireSession checks that conn keeps one server process, and has it to itself. It leaves nothing on the server.
func requireSession(ctx context.Context, conn *pgconn.PgConn, config *pgconn.Config) error {
	// A full pool keeps a client waiting.
	ctx, cancel := context.WithTimeoutCause(ctx, config.ConnectTimeout, errNoFreeSession)
	defer cancel()
	ours, err := backend(ctx, conn)
	// A pooler makes up the number that it greets a client with.
	if err != nil || ours == strconv.Itoa(int(conn.PID())) {
		return explainWait(ctx, err)
	}
	other, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return explainWait(ctx, err)
	}
	defer other.Close(ctx)
	// Other clients' traffic can hide the sharing from one look.
	for range 5 {
		theirs, otherErr := backend(ctx, other)
		again, err := backend(ctx, conn)
		if err := errors.Join(otherErr, err); err != nil {
			return explainWait(ctx, err)
		}
		if theirs == ours || again != ours {
			return errPooledByTransaction
		}
	}
	return nil
}

var errNoFreeSession = errors.New("the pooler had no free session in time; raise its pool_size, as a run needs 5")

func explainWait(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func backend(ctx context.Context, conn *pgconn.PgConn) (string, error) {
	result := conn.ExecParams(ctx, "SELECT pg_backend_pid()", nil, nil, nil, nil).Read()
	if result.Err != nil {
		return "", result.Err
	}
	return string(result.Rows[0][0]), nil
}

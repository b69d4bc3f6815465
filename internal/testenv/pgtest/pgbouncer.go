package pgtest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"ocena/internal/testenv"
)

// Bouncer starts PgBouncer before the database at address, and returns the same address by way of it.
// Its settings are lines such as "pool_mode = session".
func Bouncer(t testing.TB, address string, settings ...string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = testenv.Program(t, "/usr/sbin/pgbouncer")
	}
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	password, _ := target.User.Password()
	users := filepath.Join(t.TempDir(), "users")
	if err := os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", target.User.Username(), password), 0o600); err != nil {
		t.Fatal(err)
	}
	if os.Getuid() == 0 {
		settings = append(settings, "user = nobody") // it refuses to run as root
	}
	// PgBouncer takes no port 0, and another program may take a port that was free.
	for range 5 {
		port := freePort(t)
		ini := fmt.Sprintf("[databases]\n* = host=%s port=%s\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\n"+
			"unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = %s\n%s\n",
			target.Hostname(), target.Port(), port, users, strings.Join(settings, "\n"))
		if startBouncer(t, program, ini) {
			target.Host = "127.0.0.1:" + port
			return target.String()
		}
	}
	t.Fatal("PgBouncer did not start")
	return ""
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// startBouncer reports whether it came up.
func startBouncer(t testing.TB, program, ini string) bool {
	path := filepath.Join(t.TempDir(), "pgbouncer.ini")
	if err := os.WriteFile(path, []byte(ini), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, path)
	log, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "process up") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return true
		}
		t.Log(lines.Text())
	}
	return false
}

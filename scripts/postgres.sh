#!/usr/bin/env bash
# A throwaway PostgreSQL for the tests, on loopback.
#
#   postgres.sh start [DIR]     install Debian's if there is none, start it, print its URL
#   postgres.sh restart [DIR]   end it as a crash would, and start it again
#   postgres.sh stop [DIR]      stop it and delete its data
#   postgres.sh pgbouncer       install Debian's PgBouncer if there is none; the tests start their own
#
# DIR holds the data. By default each checkout has its own in the temporary folder.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
dir=$(realpath -m "${2:-${TMPDIR:-/tmp}/ocena-postgres-$(cksum <<<"$checkout" | cut -d' ' -f1)}")
cd /

programs() {
	local initdb
	initdb=$(command -v initdb || find /usr/lib/postgresql -name initdb 2>/dev/null | sort -V | tail -1 || true)
	[ -n "$initdb" ] && dirname "$initdb"
}

install() {
	local sudo
	sudo=$([ "$(id -u)" = 0 ] || echo sudo)
	$sudo apt-get update -qq >&2
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1" >&2
}

if ! bin=$(programs) && [ "${1:-}" = start ]; then
	install postgresql
	bin=$(programs)
fi

# The server refuses to run as root.
as_owner() {
	if [ "$(id -u)" = 0 ]; then setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@"; else "$@"; fi
}

control() { as_owner "$bin/pg_ctl" --pgdata "$dir/data" --log "$dir/log" --silent "$@" >/dev/null; }

create() {
	mkdir -m 700 "$dir"
	od -An -N12 -tx1 /dev/urandom | tr -d ' ' >"$dir/password"
	[ "$(id -u)" != 0 ] || chown -R nobody "$dir"
	# Like most real servers, it does not sort text by its bytes unless told to.
	local order=()
	if "$bin/initdb" --help | grep -- --icu-locale >/dev/null; then order=(--locale-provider icu --icu-locale en); fi
	as_owner "$bin/initdb" --pgdata "$dir/data" --username ocena --pwfile "$dir/password" --auth scram-sha-256 \
		--encoding UTF8 --locale C "${order[@]}" --no-sync >/dev/null
	cat >>"$dir/data/postgresql.conf" <<-END
		listen_addresses = '127.0.0.1'
		unix_socket_directories = ''
		max_connections = 300
		fsync = off
	END
}

case "${1:-}" in
start)
	[ -d "$dir/data" ] || create
	# A port may be taken, so several are tried, below those that clients are given.
	for _ in 1 2 3 4 5; do
		control status || control start --options "-p $((20000 + RANDOM % 12000))" || continue
		echo "postgres://ocena:$(cat "$dir/password")@127.0.0.1:$(sed -n 4p "$dir/data/postmaster.pid")/postgres"
		exit
	done
	cat "$dir/log" >&2
	exit 1
	;;
pgbouncer)
	PATH=$PATH:/usr/sbin command -v pgbouncer >/dev/null || install pgbouncer
	;;
restart)
	control restart --mode immediate
	;;
stop)
	if [ -f "$dir/password" ] && [ -f "$dir/data/PG_VERSION" ]; then
		if control status; then control stop --mode immediate; fi
		rm -rf "$dir"
	fi
	;;
*)
	echo "usage: $0 start|restart|stop [DIR], or pgbouncer" >&2
	exit 2
	;;
esac

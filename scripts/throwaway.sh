#!/usr/bin/env bash
# For scripts to source: a scratch folder, $work, and a MariaDB in it. Both go when the script ends.

PATH=$PATH:/usr/sbin
work=$(mktemp -d "${TMPDIR:-/tmp}/lifeboat.XXXXXX")
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
connect=(--no-defaults -h 127.0.0.1 -P "$port" -u root)
server=

clean_up() {
    [ -z "$server" ] || { kill -9 "$server" && wait "$server"; } 2>/dev/null || true
    rm -rf "$work"
}
trap clean_up EXIT

quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && exit 1; }; }

# start_with_films SCALE [SERVER OPTION...]
start_with_films() {
    local scale=$1 as_me=(--no-defaults -u"$(id -un)" --datadir="$work/data")
    shift
    # A MariaDB that starts deletes the temporary tables in its TMPDIR, whoever's they are.
    TMPDIR=$work quietly mariadb-install-db "${as_me[@]}" --auth-root-authentication-method=normal --skip-test-db
    # Relative to the data directory, since a long TMPDIR would not fit in a socket's address.
    TMPDIR=$work mariadbd "${as_me[@]}" --socket=socket --bind-address=127.0.0.1 --port="$port" "$@" 2>"$work/server.log" &
    server=$!
    until mariadb "${connect[@]}" -e 'DO 1' 2>/dev/null; do
        kill -0 "$server" 2>/dev/null || { cat "$work/server.log" >&2 && exit 1; }
        sleep 0.2
    done
    mariadb "${connect[@]}" --init-command="SET @scale=$scale" <integration-tests/src/test/resources/data/films.sql >/dev/null
}

fingerprint() { python3 integration-tests/fingerprint.py --client mariadb --port "$port" films; }

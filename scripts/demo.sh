#!/usr/bin/env bash
# Backs up a sample database, drops it, restores it, and lets an independent program compare the two.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/target/lifeboat/bin:$PATH:/usr/sbin

work=$(mktemp -d /tmp/lifeboat-demo.XXXXXX)
server=
clean_up() {
    [ -z "$server" ] || { kill -9 "$server" && wait "$server"; } 2>/dev/null || true
    rm -rf "$work"
}
trap clean_up EXIT

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
connect=(--no-defaults -h 127.0.0.1 -P "$port" -u root)
as_me=(--no-defaults -u"$(id -un)" --datadir="$work/data")

step() { printf '\n== %s\n' "$*"; }
show() { echo "\$ $*" && "$@"; }
fingerprint() { python3 integration-tests/fingerprint.py --client mariadb --port "$port" films; }

step "Starting a throw-away MariaDB in $work, and loading a sample database"
mariadb-install-db "${as_me[@]}" --auth-root-authentication-method=normal --skip-test-db >"$work/log" 2>&1 ||
    { cat "$work/log" >&2 && exit 1; }
mariadbd "${as_me[@]}" --socket="$work/socket" --bind-address=127.0.0.1 --port="$port" 2>"$work/log" &
server=$!
until mariadb "${connect[@]}" -e 'DO 1' 2>/dev/null; do
    kill -0 "$server" 2>/dev/null || { cat "$work/log" >&2 && exit 1; }
    sleep 0.2
done
mariadb "${connect[@]}" --init-command='SET @scale=0.05' <integration-tests/src/test/resources/data/films.sql >/dev/null
fingerprint | tee "$work/before"

step "Backing up"
show lifeboat backup "${connect[@]}" -r "$work/backups"
show lifeboat list -r "$work/backups"

step "Dropping the database"
show mariadb "${connect[@]}" -e 'DROP DATABASE films'

step "Restoring"
show lifeboat restore "${connect[@]}" -r "$work/backups" latest --verify

step "Comparing"
fingerprint | tee "$work/after"
diff "$work/before" "$work/after"
printf '\nEvery definition and every row is the same as before.\n'

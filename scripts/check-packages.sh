#!/usr/bin/env bash
# Builds the last commit as a stranger would, then backs up and restores with the build and with each package.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/sbin

work=$(mktemp -d "${TMPDIR:-/tmp}/lifeboat-packages.XXXXXX")
server=
clean_up() {
    [ -z "$server" ] || { kill -9 "$server" && wait "$server"; } 2>/dev/null || true
    rm -rf "$work"
}
trap clean_up EXIT

step() { echo "== $* (${SECONDS}s)"; }
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && exit 1; }; }

step "Building and packaging a fresh clone"
git clone --quiet --depth 1 "file://$PWD" "$work/clone"
# The checkout has been linted already, and Error Prone is most of a build. javac passes over an unknown -XD.
MAVEN_ARGS=-Derrorprone=-XDignored "$work/clone/dev" package

step "Starting MariaDB"
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
connect=(--no-defaults -h 127.0.0.1 -P "$port" -u root)
as_me=(--no-defaults -u"$(id -un)" --datadir="$work/data")
quietly mariadb-install-db "${as_me[@]}" --auth-root-authentication-method=normal --skip-test-db
quietly openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
    -keyout "$work/key.pem" -out "$work/cert.pem"
mariadbd "${as_me[@]}" --socket="$work/socket" --bind-address=127.0.0.1 --port="$port" \
    --ssl-key="$work/key.pem" --ssl-cert="$work/cert.pem" 2>"$work/server.log" &
server=$!
until mariadb "${connect[@]}" -e 'DO 1' 2>/dev/null; do
    kill -0 "$server" 2>/dev/null || { cat "$work/server.log" >&2 && exit 1; }
    sleep 0.2
done
mariadb "${connect[@]}" --init-command='SET @scale=0.01' <integration-tests/src/test/resources/data/films.sql >/dev/null
fingerprint() { python3 integration-tests/fingerprint.py --client mariadb --port "$port" films; }
fingerprint >"$work/before"
[ -s "$work/before" ]

# TLS, zstd and age each need something of the runtime that jlink could have left out.
round_trip() {
    local folder recipient
    folder=$(mktemp -d "$work/trip.XXXXXX")
    recipient=$("$@" keygen --quiet --output "$folder/key" | grep -o 'age1[0-9a-z]*')
    "$@" backup --quiet "${connect[@]}" --ssl-ca "$work/cert.pem" -r "$folder/repo" --recipient "$recipient"
    mariadb "${connect[@]}" -e 'DROP DATABASE films'
    "$@" restore --quiet "${connect[@]}" --ssl-ca "$work/cert.pem" -r "$folder/repo" --identity "$folder/key" latest
    fingerprint | diff "$work/before" -
}

step "Backing up and restoring with the build"
round_trip "$work/clone/target/lifeboat/bin/lifeboat"

# The packages must need neither the checkout nor the machine's Java.
mkdir "$work/packages" "$work/no java"
mv "$work"/clone/target/lifeboat[-_]* "$work/packages"
rm -rf "$work/clone"
for program in dirname readlink; do ln -s "$(command -v "$program")" "$work/no java"; done
bare=(env -i PATH="$work/no java" LIFEBOAT_JAVA_OPTS=-XX:TieredStopAtLevel=1)

step "Backing up and restoring with the self-contained archive"
tar -C "$work" -xf "$work"/packages/lifeboat-*-"$(uname -m)".tar.gz
round_trip "${bare[@]}" "$work/lifeboat/bin/lifeboat"

if ! command -v dpkg >/dev/null; then
    step "Skipped the .deb, since there is no dpkg"
    exit 0
fi
step "Installing the .deb in a scratch root, then backing up and restoring with it"
root=$work/root
mkdir -p "$root"/var/lib/dpkg/{info,updates} "$root/etc"
touch "$root/var/lib/dpkg/status"
# The libraries that it depends on are the machine's, which the empty root's database does not know.
in_root=(fakeroot dpkg --root="$root" --log=/dev/null --force-script-chrootless --force-depends)
quietly "${in_root[@]}" --install "$work"/packages/*.deb
round_trip "${bare[@]}" "$root/usr/bin/lifeboat"
quietly "${bare[@]}" "$root/usr/bin/lifeboat-xbcloud" --help
[ -s "$root/usr/lib/lifeboat/lib/lifeboat.jsa" ]
[ ! -e "$root/usr/bin/xbcloud" ]
gzip -dc "$root/usr/share/man/man1/lifeboat-restore.1.gz" | grep -c overwrite >/dev/null
# shellcheck disable=SC2016 # The inner shell expands these.
bash -c '. "$1"; COMP_WORDS=(lifeboat rest) COMP_CWORD=1 COMP_LINE="lifeboat rest"
    _complete_lifeboat 2>/dev/null; [ "${COMPREPLY[*]}" = restore ]' bash "$root/usr/share/bash-completion/completions/lifeboat"
quietly "${in_root[@]}" --remove lifeboat
[ ! -e "$root/usr/lib/lifeboat" ]
step "The packages work"

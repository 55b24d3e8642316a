#!/usr/bin/env bash
# Builds the last commit as a stranger would, then backs up and restores with the build and with each package.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/throwaway.sh
. scripts/throwaway.sh

step() { echo "== $* (${SECONDS}s)"; }

step "Building and packaging a fresh clone"
git clone --quiet --depth 1 "file://$PWD" "$work/clone"
"$work/clone/dev" package

step "Starting MariaDB"
quietly openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
    -keyout "$work/key.pem" -out "$work/cert.pem"
start_with_films 0.01 --ssl-key="$work/key.pem" --ssl-cert="$work/cert.pem"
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

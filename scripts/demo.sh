#!/usr/bin/env bash
# Backs up a sample database, drops it, restores it, and lets an independent program compare the two.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/target/lifeboat/bin:$PATH
# shellcheck source=scripts/throwaway.sh
. scripts/throwaway.sh

step() { printf '\n== %s\n' "$*"; }
show() { echo "\$ $*" && "$@"; }

step "Starting a throw-away MariaDB in $work, and loading a sample database"
start_with_films 0.05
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

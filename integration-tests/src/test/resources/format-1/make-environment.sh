#!/usr/bin/env bash
# How 2.0.0-environment/ was made, with Lifeboat 2.0.0 and MariaDB 10.11. It is never made again.
set -euo pipefail
cd "$(dirname "$0")"
PATH=$PWD/../../../../../target/lifeboat/bin:$PATH:/usr/sbin
mkdir 2.0.0-environment

work=$(mktemp -d /tmp/format-1.XXXXXX)
connect=(--no-defaults --socket="$work/socket" --user=root)
small=(--no-defaults -u"$(id -un)" --datadir="$work/data" --tmpdir="$work" --innodb-log-file-size=4M)
mariadb-install-db "${small[@]}" --auth-root-authentication-method=normal --skip-test-db --cross-bootstrap >/dev/null
TZ=America/New_York mariadbd "${small[@]}" --socket="$work/socket" --skip-networking --innodb-ft-min-token-size=2 2>"$work/log" &
server=$!
trap 'kill $server; wait; rm -rf "$work"' EXIT
until mariadb "${connect[@]}" -e 'DO 1' 2>/dev/null; do kill -0 $server && sleep 0.2 || exit 1; done
mariadb-tzinfo-to-sql /usr/share/zoneinfo/Europe/Berlin Europe/Berlin | mariadb "${connect[@]}" mysql
mariadb "${connect[@]}" -e "CREATE DATABASE frozen; CREATE USER app IDENTIFIED BY 'protects nothing'"
lifeboat backup "${connect[@]}" -r 2.0.0-environment --name logical --series logical

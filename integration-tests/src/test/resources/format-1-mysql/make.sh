#!/usr/bin/env bash
# Usage: make.sh LIFEBOAT MYSQL_BIN FOLDER
# Freezes what a version of Lifeboat writes for MySQL 8.4. Each folder is named after its version, and never made again.
# A FOLDER whose name ends in -clone gets a physical backup instead.
set -euo pipefail
lifeboat=$1 bin=$2 repo=$3
cd "$(dirname "$0")"
mkdir "$repo"

work=$(mktemp -d /tmp/format-1.XXXXXX)
connect=(--no-defaults --socket="$work/socket" --user=root)
server=("$bin/mysqld" --no-defaults -u"$(id -un)" --datadir="$work/data")
"${server[@]}" --initialize-insecure 2>"$work/log"
"${server[@]}" --socket="$work/socket" --pid-file="$work/pid" --skip-networking --mysqlx=OFF \
    --gtid-mode=ON --enforce-gtid-consistency=ON --server-id=4002 2>"$work/log" &
pid=$!
trap 'kill $pid; wait; rm -rf "$work"' EXIT
sql() { "$bin/mysql" "${connect[@]}" "$@"; }
until sql -e 'DO 1' 2>/dev/null; do kill -0 $pid && sleep 0.2 || exit 1; done
sql <before.sql
sql -e 'RESET BINARY LOGS AND GTIDS'

if [[ $repo == *-clone ]]; then
    sql -e "INSTALL PLUGIN clone SONAME 'mysql_clone.so'"
    "$lifeboat" backup "${connect[@]}" -r "$repo" --name clone --series physical --physical --method clone --compress zstd:19
    sql <../format-1/after.sql
    "$lifeboat" binlog archive "${connect[@]}" -r "$repo"
    exit
fi

"$lifeboat" put stream -r "$repo" --series stream --chunk-size 1K <before.sql
for name in older newer; do
    "$lifeboat" backup "${connect[@]}" -r "$repo" --name $name --series logical --chunk-size 1K
done
"$lifeboat" verify older -r "$repo"
"$lifeboat" drill newer -r "$repo" --server-bin "$bin"
sql <../format-1/after.sql
"$lifeboat" binlog archive "${connect[@]}" -r "$repo"

#!/usr/bin/env bash
# How plain/ and encrypted/ were made, with Lifeboat 1.0.0 and MariaDB 10.11. They are never made again.
# Given the name of a later version, it freezes only physical backups, into a folder of that name.
# With "logical" after that name, it freezes a held logical increment and a filtered backup instead.
# identity.txt protects nothing but these files.
set -euo pipefail
cd "$(dirname "$0")"
PATH=$PWD/../../../../../target/lifeboat/bin:$PATH:/usr/sbin
if (($#)); then mkdir "$1"; else mkdir plain encrypted; fi

work=$(mktemp -d /tmp/format-1.XXXXXX)
connect=(--no-defaults --socket="$work/socket" --user=root)
small=(--no-defaults -u"$(id -un)" --datadir="$work/data" --innodb-log-file-size=4M)
mariadb-install-db "${small[@]}" --auth-root-authentication-method=normal --skip-test-db --cross-bootstrap >/dev/null
mariadbd "${small[@]}" --socket="$work/socket" --pid-file="$work/pid" --skip-networking \
    --log-bin=binlog --binlog-format=ROW --server-id=4001 2>"$work/log" &
server=$!
trap 'kill $server; wait; rm -rf "$work"' EXIT
sql() { mariadb "${connect[@]}" --default-character-set=utf8mb4 "$@"; }
until sql -e 'DO 1' 2>/dev/null; do kill -0 $server && sleep 0.2 || exit 1; done
sql mysql -e 'DROP DATABASE sys; TRUNCATE help_topic; TRUNCATE help_keyword; TRUNCATE help_relation; TRUNCATE proc'
sql <before.sql
sql -e 'RESET MASTER'

if [[ ${2:-} == logical ]]; then
    logical=(backup "${connect[@]}" -r "$1" --database frozen --chunk-size 1K --increment-key identity.txt)
    logical+=(--recipient "$(grep -o 'age1[0-9a-z]*' identity.txt)")
    lifeboat "${logical[@]}" --series logical --name full
    sql <after.sql
    lifeboat "${logical[@]}" --series logical --name increment --incremental
    lifeboat "${logical[@]}" --series filtered --name filtered --schema-only
    lifeboat hold -r "$1" increment --reason frozen
    exit
elif (($#)); then
    physical=(backup "${connect[@]}" -r "$1" --series physical --physical --compress zstd:9)
    lifeboat "${physical[@]}" --name full
    sql <after.sql
    lifeboat "${physical[@]}" --name increment --incremental
    exit
fi

recipient=$(lifeboat keygen --quiet --output identity.txt | grep -o 'age1[0-9a-z]*')
both() {
    lifeboat "$@" -r plain <before.sql
    lifeboat "$@" -r encrypted --recipient "$recipient" <before.sql
}
both put stream --chunk-size 1K
both backup "${connect[@]}" --name logical --series logical --chunk-size 1K
both backup "${connect[@]}" --name full --series physical --physical --compress zstd:9
sql <after.sql
both backup "${connect[@]}" --name increment --series physical --physical --incremental --compress zstd:9
both binlog archive "${connect[@]}"

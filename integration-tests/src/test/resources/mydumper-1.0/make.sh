#!/bin/sh
# How the archives here were made, from a server that had loaded source.sql. The arguments are mydumper's options to connect.
set -eu
for form in 'sql:--format=INSERT' 'load-data:--format=LOAD_DATA' 'csv:--format=CSV' \
    'views-as-tables:--views-as-tables' 'skip-constraints:--skip-constraints' 'skip-indexes:--skip-indexes'; do
    name=${form%%:*}
    mydumper "$@" --database library --triggers --routines --trx-tables=0 "${form#*:}" --outputdir "$name"
    tar --owner=0 --group=0 --sort=name -czf "$name.tar.gz" "$name"
    rm -r "$name"
done

#!/usr/bin/env bash
# Adds to what Maven laid out in target/lifeboat: the portable archive, and a quicker start.
set -euo pipefail
cd "$(dirname "$0")/.."
home=$PWD/target/lifeboat
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$java" -XX:TieredStopAtLevel=1 -cp cli/target/dependency/asm.jar scripts/StartupClasses.java "$home" "$scratch"

version=$("$home/bin/lifeboat" --version | cut -d ' ' -f 2)
# The jars are compressed already.
tar -C target -cf - lifeboat | gzip -1 >"target/lifeboat-$version.tar.gz"
"$home/libexec/speed-up-start" || echo "This Java could not archive the classes, so Lifeboat will start more slowly." >&2

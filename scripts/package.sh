#!/usr/bin/env bash
# Turns target/lifeboat into packages that bring their own Java runtime: a tar.gz and, on Debian's kin, a .deb.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022
jdk=${JAVA_HOME:+$JAVA_HOME/bin/}
version=$(target/lifeboat/bin/lifeboat --version | cut -d ' ' -f 2)
root=target/package
home=$root/usr/lib/lifeboat

rm -rf "$root"
mkdir -p "$root/usr/lib"
cp -R target/lifeboat "$home"
rm -f "$home/lib/lifeboat.jsa"

modules=java.desktop,java.management,java.naming,java.net.http,java.scripting,java.security.jgss,java.security.sasl
modules+=,java.sql,java.xml,jdk.charsets,jdk.crypto.ec,jdk.jfr,jdk.management,jdk.net,jdk.security.auth,jdk.unsupported,jdk.zipfs
"${jdk}jlink" --add-modules "$modules" --no-header-files --no-man-pages --strip-java-debug-attributes --output "$home/runtime"
"$home/runtime/bin/java" -Xshare:dump -XX:+UseSerialGC >/dev/null

pages=$(mktemp -d)
trap 'rm -rf "$pages"' EXIT
"${jdk}java" -XX:TieredStopAtLevel=1 -cp "cli/target/test-classes:cli/target/classes:$(cat cli/target/classpath)" \
    dev.lifeboat.cli.Reference "$pages"
asciidoctor --backend manpage --destination-dir "$home/share/man/man1" "$pages"/*.adoc
gzip -9n "$home"/share/man/man1/*
mkdir -p "$home/share/completion"
cp "$pages/lifeboat.bash" "$home/share/completion/lifeboat.bash"
cp "$pages/lifeboat.zsh" "$home/share/completion/_lifeboat"

archive=target/lifeboat-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m).tar.gz
tar -C "$root/usr/lib" -cf - lifeboat | gzip -1 >"$archive"
echo "Built $archive"
command -v dpkg-deb >/dev/null || exit 0

# Percona's package owns /usr/bin/xbcloud, so ours goes by another name there.
mkdir -p "$root/usr/bin" "$root/usr/share"
ln -s ../lib/lifeboat/bin/lifeboat "$root/usr/bin/lifeboat"
ln -s ../lib/lifeboat/bin/xbcloud "$root/usr/bin/lifeboat-xbcloud"
install -Dm644 "$home/share/completion/lifeboat.bash" "$root/usr/share/bash-completion/completions/lifeboat"
install -Dm644 "$home/share/completion/_lifeboat" "$root/usr/share/zsh/vendor-completions/_lifeboat"
mv "$home/share/man" "$home/share/doc" "$root/usr/share/"
rm -r "$home/share"
install -Dm644 -t "$root/usr/share/applications" src/desktop/lifeboat.desktop
install -Dm644 -t "$root/usr/share/icons/hicolor/scalable/apps" src/desktop/lifeboat.svg
install -Dm644 -t "$root/usr/lib/systemd/system" src/systemd/*.service src/systemd/*.timer
install -Dm644 -t "$root/usr/lib/sysusers.d" src/systemd/lifeboat.conf
install -Dm755 -t "$root/DEBIAN" src/deb/postinst src/deb/prerm

architecture=$(dpkg --print-architecture)
{
    # The runtime was linked against this machine's C library.
    sed "s/libc6/& (>= $(getconf GNU_LIBC_VERSION | cut -d ' ' -f 2))/" src/deb/control
    echo "Version: $version"
    echo "Architecture: $architecture"
    echo "Installed-Size: $(du -sk "$root" | cut -f 1)"
} >"$root/DEBIAN/control"
dpkg-deb --root-owner-group -Zgzip -z1 --build "$root" "target/lifeboat_${version}_$architecture.deb" >/dev/null
echo "Built target/lifeboat_${version}_$architecture.deb"

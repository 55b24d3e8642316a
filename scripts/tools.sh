#!/usr/bin/env bash
# Installs what ./dev needs, unless it is there: system packages with apt or Homebrew, the rest under LIFEBOAT_TOOLS.

export LIFEBOAT_TOOLS=${LIFEBOAT_TOOLS:-$HOME/.cache/lifeboat/tools}
export AWS_EC2_METADATA_DISABLED=true NO_GCE_CHECK=true MINIO_UPDATE=off
PATH=$PATH:/usr/sbin:$LIFEBOAT_TOOLS/bin
if [ "$(uname)" = Darwin ]; then
    command -v brew >/dev/null || { echo "./dev installs its tools with Homebrew. Get that from https://brew.sh first." >&2 && exit 1; }
    # Homebrew leaves versioned formulae off the path.
    PATH=$(brew --prefix)/opt/openjdk@17/bin:$(brew --prefix)/opt/mariadb@10.11/bin:$PATH
    export LC_ALL=en_US.UTF-8
else
    export LC_ALL=C.UTF-8
fi

# system_packages 'APT PACKAGES' 'HOMEBREW FORMULAE'
system_packages() {
    local name installed missing=()
    if [ "$(uname)" = Darwin ]; then
        for name in $2; do brew list "$name" >/dev/null 2>&1 || missing+=("$name"); done
        [ ${#missing[@]} -gt 0 ] || return 0
        echo "Installing with Homebrew, under $(brew --prefix): ${missing[*]}"
        brew install "${missing[@]}"
    elif command -v apt-get >/dev/null; then
        # A renamed package, such as libgtk-3-0t64, provides its old name.
        installed=$(dpkg-query -W -f '${Status} ${Package} ${Provides} \n' | grep 'ok installed' | tr , ' ')
        for name in $1; do grep -qF " $name " <<<"$installed" || missing+=("$name"); done
        [ ${#missing[@]} -gt 0 ] || return 0
        echo "Installing with apt, system-wide, which starts any service that comes with them: ${missing[*]}"
        apt_install "${missing[@]}"
    else
        echo "Found neither apt nor Homebrew. Going on, in the hope that you have the likes of: $1" >&2
    fi
}

apt_install() {
    local sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    # Without --no-remove, apt would make way for MariaDB by uninstalling the machine's MySQL.
    if ! { $sudo apt-get -qq update &&
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-remove --no-install-recommends "$@" >/dev/null; }; then
        echo "Could not install them. Have root install them, or use a machine with no MySQL packages, which conflict." >&2
        return 1
    fi
}

# conda_packages FOLDER PACKAGE...
conda_packages() {
    local prefix=$LIFEBOAT_TOOLS/$1
    shift
    [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ] || return 0
    need_micromamba
    echo "Installing from conda-forge, in $prefix: $*"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null
    echo "$*" >"$prefix/.packages"
}

# debian_mariadb FOLDER SUITE: the MariaDB of another Debian release, unpacked with that release's libraries.
debian_mariadb() {
    local prefix=$LIFEBOAT_TOOLS/$1 apt=$LIFEBOAT_TOOLS/$1/apt file program loader libraries
    [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$2" ] || return 0
    system_packages debian-archive-keyring ''
    echo "Unpacking from Debian $2, in $prefix: mariadb-server mariadb-client"
    rm -rf "$prefix"
    mkdir -p "$apt/lists/partial" "$apt/archives/partial"
    : >"$apt/status"
    local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State=$apt"
        -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1)
    # A release moves to the archive when its support ends.
    for file in deb.debian.org archive.debian.org; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://$file/debian $2 main" >"$apt/sources.list"
        ! apt-get "${options[@]}" update --error-on=any || break
    done
    apt-get "${options[@]}" install -y --download-only --no-install-recommends mariadb-server mariadb-client >/dev/null
    for file in "$apt"/archives/{lib,mariadb,zlib}*.deb; do dpkg -x "$file" "$prefix"; done
    rm -rf "$apt"
    loader=$(find "$prefix" -path '*-linux-gnu/ld-linux*' | head -n 1)
    libraries=$(find "$prefix" -type d -name '*-linux-gnu' -path '*/lib/*' -prune | paste -sd :)
    mkdir "$prefix/programs"
    for program in "$prefix"/usr/{sbin/mariadbd,bin/{mariadb,mariadb-binlog,mariadb-dump,my_print_defaults,resolveip}}; do
        mv "$program" "$prefix/programs/"
        printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' "$loader" "$libraries" "$prefix/programs/${program##*/}" >"$program"
        chmod +x "$program"
    done
    echo "$2" >"$prefix/.packages"
}

# The plugin alone: installing its package would have every MariaDB program on the machine load it.
debian_rocksdb() {
    local prefix=$LIFEBOAT_TOOLS/rocksdb version
    version=$(dpkg-query -W -f '${Version}' mariadb-server-core)
    [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$version" ] || return 0
    system_packages 'liblz4-1 libsnappy1v5 libzstd1' ''
    echo "Unpacking from Debian, in $prefix: mariadb-plugin-rocksdb"
    rm -rf "$prefix"
    mkdir -p "$prefix"
    (cd "$prefix" && apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "mariadb-plugin-rocksdb=$version" && dpkg -x ./*.deb . && rm ./*.deb)
    echo "$version" >"$prefix/.packages"
}

# go_program NAME PACKAGE@VERSION
go_program() {
    [ ! -x "$LIFEBOAT_TOOLS/bin/$1" ] || return 0
    local go=go built
    # From 1.21 on, Go fetches whichever newer compiler a module asks for.
    if ! go version 2>/dev/null | grep -Eq 'go1\.(2[1-9]|[3-9][0-9])'; then
        conda_packages go go-nocgo
        go=$LIFEBOAT_TOOLS/go/bin/go
    fi
    echo "Building with Go, in $LIFEBOAT_TOOLS/bin: $2"
    built=$(mktemp -d)
    CGO_ENABLED=0 GOBIN=$built "$go" install "$2" 2> >(grep -v '^go: downloading' >&2)
    mkdir -p "$LIFEBOAT_TOOLS/bin"
    mv "$built"/* "$LIFEBOAT_TOOLS/bin/$1"
    rmdir "$built"
}

# npm_package NAME@VERSION
npm_package() {
    local prefix=$LIFEBOAT_TOOLS/${1%@*}
    if ! node --version 2>/dev/null | grep -Eq '^v(1[89]|[2-9][0-9])' || ! command -v npm >/dev/null; then
        conda_packages node nodejs
        PATH=$LIFEBOAT_TOOLS/node/bin:$PATH
    fi
    [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$1" ] || return 0
    echo "Installing from npm, in $prefix: $1"
    rm -rf "$prefix"
    npm install --global --prefix "$prefix" --ignore-scripts --no-audit --no-fund --loglevel=error "$1" >/dev/null
    echo "$1" >"$prefix/.packages"
}

need_micromamba() {
    command -v micromamba >/dev/null && return 0
    system_packages 'curl ca-certificates' micromamba
    command -v micromamba >/dev/null && return 0
    echo "Installing micromamba from its makers, in $LIFEBOAT_TOOLS/bin"
    mkdir -p "$LIFEBOAT_TOOLS/bin"
    curl -fsSL -o "$LIFEBOAT_TOOLS/bin/micromamba" \
        "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-$(uname -m | sed s/x86_64/64/)"
    chmod +x "$LIFEBOAT_TOOLS/bin/micromamba"
}

need_java() {
    if ! "${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version 2>&1 | grep -Eq '^javac (1[7-9]|2[0-9])'; then
        unset JAVA_HOME
        # Debian 13 has no Java 17; its default is newer, and compiles for 17.
        if grep -qs '^VERSION_CODENAME=\(trixie\|forky\)' /etc/os-release; then
            system_packages 'default-jdk-headless default-jre' ''
        else
            system_packages 'openjdk-17-jdk-headless openjdk-17-jre' openjdk@17
        fi
    fi
    system_packages 'curl ca-certificates unzip' ''
    [ -d "$HOME/.m2/wrapper" ] || echo "Installing Maven and the Java libraries, in $HOME/.m2"
}

need_linters() {
    system_packages 'git shellcheck' shellcheck
    conda_packages linters ruff
}

# The core package has the server alone: it starts no system service.
need_demo_server() {
    system_packages 'mariadb-server-core mariadb-client python3' 'mariadb@10.11 python'
}

need_test_servers() {
    system_packages 'mariadb-server mariadb-client mariadb-backup python3 age zstd lz4 xz-utils bzip2 time prometheus mydumper
        xvfb xauth libgtk-3-0 libxtst6 fonts-dejavu-core
        systemd openssl fakeroot asciidoctor' \
        'mariadb@10.11 python age zstd lz4 xz coreutils gnu-time prometheus mydumper openssl asciidoctor'
    need_clickhouse
    conda_packages mysql-8.4 mysql-server=8.4 mysql-client=8.4
    conda_packages minio minio-server minio-client rclone
    npm_package azurite@3.35.0
    go_program fake-gcs-server github.com/fsouza/fake-gcs-server@v1.56.1
    go_program toxiproxy-server github.com/Shopify/toxiproxy/v2/cmd/server@v2.11.0
}

# Homebrew has no formula for it, and not every release of Debian has a package.
need_clickhouse() {
    command -v clickhouse-server >/dev/null || system_packages 'clickhouse-server clickhouse-client' '' || true
    command -v clickhouse-server >/dev/null ||
        echo "ExportIT will fail until you put clickhouse-server and clickhouse-client on the PATH." >&2
}

need_other_versions() {
    conda_packages mysql-5.7 mysql=5.7
    conda_packages mysql-8.0 mysql-server=8.0 mysql-client=8.0
    conda_packages mysql-9 mysql-server=9 mysql-client=9
    system_packages 'galera-4 socat lsof' ''
    if command -v apt-get >/dev/null; then
        debian_mariadb mariadb-10.5 bullseye
        debian_mariadb mariadb-11.8 trixie
        debian_rocksdb
    else
        echo "The tests of MariaDB 10.5 and 11.8 and of Galera and RocksDB will fail: their servers come from Debian's packages." >&2
    fi
    conda_packages seaweedfs seaweedfs
    [ "$(uname)" != Linux ] || conda_packages kubernetes kubernetes-server kubernetes-client etcd
}

need_peers() {
    conda_packages peers awscli
}

#!/usr/bin/env bash
# download.sh OUT: LibreOffice's Kazakh and Turkish message catalogues, without root.

set -euo pipefail
out=$PWD/$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Package lists of our own: the system's may be empty, and only root can update them.
mkdir -p lists/partial cache/archives/partial
apt=(apt-get -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache"
  -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
# One broken source must not stop us while another has the packages.
"${apt[@]}" update || true
"${apt[@]}" download libreoffice-l10n-kk libreoffice-l10n-tr

for package in ./*.deb; do dpkg-deb -x "$package" unpacked; done
mv unpacked/usr/lib/libreoffice/program/resource "$out"

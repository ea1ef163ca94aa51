#!/usr/bin/env bash
# Generated code is the same, byte for byte, under a Turkish and a German locale, in Java and in the environment.
# usage: locales.sh BUILD-TREE DEVICE
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

kernels() {
  "$1/bin/tornado" --device="$2" --printKernel -Dtornado.cache.dir= -Dtornado.recover.bailout=false "${@:3}" \
    -cp "$1/share/java/tornado-test/device-suite.jar" DoublePrecisionFunctions
}

LC_ALL=C kernels "$@" >"$work/expected"
[ "$(wc -l <"$work/expected")" -gt 20 ]
for locale in tr_TR de_DE; do
  localedef -i "$locale" -f ISO-8859-9 "$work/$locale"
  LOCPATH=$work LC_ALL=$locale kernels "$@" -Duser.language="${locale%_*}" -Duser.country="${locale#*_}" |
    diff "$work/expected" -
done

# shellcheck shell=bash disable=SC2154
# The steps with which a lab builds its Debian systems. The caller defines $dir, $enter and die.

# Runs a build step, unless it has already succeeded with the same code and input files.
step() { # FUNCTION [FILE...]
  local sum stamp=$dir/$1.done log=$dir/$1.log start=$SECONDS
  sum=$({ declare -f "$1"; cat /dev/null "${@:2}"; } | sha256sum)
  [[ -f $stamp && $(<"$stamp") == "$sum" ]] && return
  rm -f "$stamp"
  echo "${0##*/}: building $1" >&2
  # shellcheck disable=SC2064
  trap "tail ${log@Q} >&2" EXIT
  ("$1") &>"$log"
  trap - EXIT
  echo "$sum" >"$stamp"
  echo "${0##*/}: $1 took $((SECONDS - start)) s" >&2
}

base() {
  local mirror
  # shellcheck disable=SC2016
  mirror=${METAL_LAB_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  [[ $mirror ]] || die "no Debian mirror known: run 'apt-get update' or set METAL_LAB_MIRROR"
  rm -rf "${dir:?}/base"
  unshare --mount debootstrap --variant=minbase trixie "$dir/base" "$mirror"
  install /dev/stdin "$dir/base/usr/sbin/policy-rc.d" <<<$'#!/bin/sh\nexit 101' # start no daemons
  echo force-unsafe-io >"$dir/base/etc/dpkg/dpkg.cfg.d/lab"
}

packages() { # ROOT PACKAGE...
  [[ -d $1 ]] || { rm -rf "$1.new"; cp -a "$dir/base" "$1.new"; mv "$1.new" "$1"; }
  "${enter[@]}" "$1" apt-get -o Acquire::Check-Valid-Until=false update
  "${enter[@]}" "$1" apt-get install -y --no-install-recommends "${@:2}"
  "${enter[@]}" "$1" apt-get clean
}

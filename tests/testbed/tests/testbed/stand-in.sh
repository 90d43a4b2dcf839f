#!/bin/sh
# Prints its arguments, and waits for SIGTERM.
case "$*" in
*--fail*)
  echo "told to fail" >&2
  exit 3
  ;;
esac
trap 'exit 7' TERM
trap '' HUP
echo "started: $*"
sleep 600 &
wait

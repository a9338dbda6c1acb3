#!/usr/bin/env bash
# Builds the browser game, starts a server, and prints a room link with its QR code.
# Arguments go to carom-server.
set -euo pipefail
root=$(dirname "$0")/..

"$root/frontend-macroquad/web/build.sh"
exec cargo run --release --manifest-path "$root/Cargo.toml" -p carom-server -- \
  --web "$root/target/web" --invite "$@"

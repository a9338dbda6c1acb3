#!/usr/bin/env bash
# Builds the browser game, starts a server, and prints a room link with its QR code.
# Arguments go to carom-server. CAROM_HTTP sets the address to serve the page on.
set -euo pipefail
root=$(dirname "$0")/..

"$root/frontend-macroquad/web/build.sh"
exec cargo run --release --manifest-path "$root/Cargo.toml" -p carom-server -- \
  --http "${CAROM_HTTP:-0.0.0.0:8080}" --web "$root/target/web" --invite "$@"

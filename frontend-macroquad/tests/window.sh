#!/usr/bin/env bash
# Usage: xvfb-run tests/window.sh FOLDER_OF_PROGRAMS
#
# Goes through the menus into a private room, plays a bot there through a crash, and saves the replay.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
rules=$(realpath "$(dirname "$0")/corridor.toml")
work=$(mktemp -d)
cd "$work"
export XDG_DATA_HOME=$work
trap 'jobs -p | xargs -r kill 2>/dev/null; rm -rf "$work"' EXIT

fail() {
  echo "window test: $1" >&2
  tail ./*.log >&2
  exit 1
}

# await TEXT FILE
await() {
  for _ in $(seq 600); do
    grep -qs "$1" "$2" && return
    sleep 0.1
  done
  fail "\"$1\" never appeared in $2"
}

launch() {
  carom-play --window 360x660 --max-fps 30 >game.log 2>&1 &
  game=$!
}

focus() { xdotool search --name '^Carom$' windowmove 0 0 windowfocus --sync mousemove 180 100; }

keys() {
  for key; do xdotool key "$key" sleep 0.25; done
}

hold() { xdotool keydown "$1" sleep 0.6 keyup "$1"; }
click() { xdotool click 1 sleep 0.25; }
drag() { xdotool mousemove 180 330 mousedown 1 mousemove 180 "$1" sleep 0.6 mouseup 1; }

carom-server --listen 127.0.0.1:0 --drain 0 --rules "$rules" >server.log 2>&1 &
await "listening on udp" server.log
server=$(sed -n 's/^listening on udp //p' server.log)
carom bot --server "$server" --room friday --json >bot.json 2>bot.log &
bot=$!
launch
await name carom/settings.json
focus

xdotool key Up Up type Tester
xdotool key Down type "$server"
xdotool key Down Down Return type Friday
xdotool key Return
await Playing game.log

# Shots towards the bot, each way of firing and turning with its own count: 1 + 2 + 4 in all.
keys space
hold s
keys space space space

kill -KILL $game
wait $game 2>/dev/null || mv game.log crashed.log
launch
await Playing game.log
focus

drag 230
click; click
drag 430
click; click; click; click; click
hold Up
keys space space space space

await checksum game.log
wait $bot || fail "the bot had no result"
result=$(jq -r '"tick \(.ticks), health \(.health[0]):\(.health[1]), checksum \(.checksum)"' bot.json)
grep -qF "$result" game.log || fail "the bot's result is another: $result"
jq -e '.rival == "Tester" and .health[.seat] == 1000 - 7' bot.json >/dev/null ||
  fail "the keys and the pointer did not all arrive: $(cat bot.json)"

sleep 2
keys Down Right Return
await Saved game.log
[ "$(carom verify --json carom/*.carom | jq .checksum)" = "$(jq .checksum bot.json)" ] ||
  fail "the saved replay is not that match"
jq -e --arg server "$server" '.name == "Tester" and .server == $server' carom/settings.json >/dev/null ||
  fail "the name and the server were not remembered"
! ls carom/*.seat 2>/dev/null || fail "the ticket outlived its match"
kill -0 $game || fail "the game has stopped"
echo "window test: both sides report $result"

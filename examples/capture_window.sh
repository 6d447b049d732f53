#!/usr/bin/env bash
# Takes window.png again: xvfb-run -s "-screen 0 1024x768x24" examples/capture_window.sh
# Needs Debian's geany, openbox, imagemagick, xdotool and fonts-dejavu-core.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export HOME=$(mktemp -d)
trap 'kill $(jobs -p); wait; rm -rf "$HOME"' EXIT

cp "$here/screenshot.gt.txt" "$HOME/checksum.py"
mkdir "$HOME/settings"
cat > "$HOME/settings/geany.conf" <<SETTINGS
[geany]
editor_font=DejaVu Sans Mono 12
geometry=0;0;760;340;0;
msgwindow_visible=false
sidebar_visible=false
SETTINGS

openbox &
geany --new-instance --config "$HOME/settings" "$HOME/checksum.py" &
window=$(xdotool search --sync --onlyvisible --name "checksum.py")
sleep 2
xdotool set_window --name "checksum.py - Geany" "$window"
sleep 1
import -frame -window "$window" -strip "$here/window.png"

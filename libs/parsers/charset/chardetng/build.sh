#!/bin/sh
# Rebuilds guess.wasm. It needs Rust 1.96 with the target wasm32-unknown-unknown.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo vendor --locked --quiet "$work/crates" >/dev/null
RUSTFLAGS="--remap-path-prefix=$work=" cargo build --locked --release --target wasm32-unknown-unknown --target-dir "$work" \
	--config 'source.crates-io.replace-with="vendored"' --config "source.vendored.directory=\"$work/crates\""
install -m 644 "$work/wasm32-unknown-unknown/release/guess.wasm" .

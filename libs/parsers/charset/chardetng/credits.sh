#!/bin/sh
# Rewrites LICENSES.txt, which ships with the program, after a change to Cargo.lock.
set -eu
cd "$(dirname "$0")"
crates=$(mktemp -d)
trap 'rm -rf "$crates"' EXIT
cargo vendor --locked --quiet --versioned-dirs "$crates" >/dev/null
{
	echo "guess.wasm is built from the crates below, and from Rust's standard library (Copyright The Rust Project"
	echo "Contributors; MIT or Apache-2.0). Each is used under the MIT licence where it offers a choice."
	for file in "$crates"/*/COPY* "$crates"/*/LICENSE-MIT "$crates"/*/LICENSE-WHATWG; do
		printf '\n-------- %s\n\n' "${file#"$crates"/}"
		cat "$file"
	done
} >LICENSES.txt

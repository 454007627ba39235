// Package drivers holds the programs that put each peer behind the protocol of serve.py.
package drivers

import "embed"

// Files are the programs' sources.
//
//go:embed *.py *.java
var Files embed.FS

// Package proto holds docmesh's contracts. Their Go code is in docmesh/v1.
package proto

import _ "embed" // For the directive below.

// OpenAPI describes the HTTP API. It is generated with the Go code.
//
//go:embed docmesh.swagger.json
var OpenAPI string

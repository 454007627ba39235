module github.com/docmesh/docmesh/tests

go 1.26.0

require (
	github.com/jedib0t/go-pretty/v6 v6.9.2 // indirect
	github.com/stretchr/testify v1.12.1 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

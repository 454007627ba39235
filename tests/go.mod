module github.com/docmesh/docmesh/tests

go 1.26.0

module github.com/docmesh/docmesh/libs

go 1.26.0
